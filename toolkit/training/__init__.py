"""Training runs: arguments, batches, metrics and what a run leaves behind."""
