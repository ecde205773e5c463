"""One loader per layout; `loading.load_dataset` picks among them."""
