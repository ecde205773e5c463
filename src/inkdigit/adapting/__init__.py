"""Fine-tunes the recogniser on a user's crops, pages and corrections."""
