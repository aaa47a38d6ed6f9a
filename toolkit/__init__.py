"""Relation extraction, Chinese first, as native Hugging Face models."""
