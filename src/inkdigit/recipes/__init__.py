"""Recipes: validated, immutable descriptions of a training run."""
