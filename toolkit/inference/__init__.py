"""Prediction, evaluation and extraction with saved models."""
