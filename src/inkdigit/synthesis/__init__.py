"""Draws pictures with known answers, for training and tests."""
