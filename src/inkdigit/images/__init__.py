"""Decoding pictures, and turning them into what a network sees."""
