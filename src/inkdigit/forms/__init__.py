"""Stacks of one form: its file, finding it in a photo, its fields and their rules."""
