"""Configs, models and pipelines. These files are copied into every checkpoint."""
