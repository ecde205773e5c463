"""From a picture to the numbers on it."""
