"""Text in, ids out. These files are copied into every checkpoint."""
