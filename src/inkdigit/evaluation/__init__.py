"""Figures, plots and reports about a model."""
