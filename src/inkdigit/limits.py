"""What inkdigit takes at most. Each is far above real use, and is checked before the memory for it is asked for."""

FILE_BYTES = 2 << 30  # a picture, PDF, model or batch of images
TEXT_BYTES = 16 << 20  # a recipe, a form file, one line of a table
PIXELS = 150_000_000  # in one picture; A4 at 1,200 dpi has 139 million
PAGES = 10_000  # in one file
ARRAY_BYTES = 8 << 30  # an array, once it is unzipped or made dense
FEATURES = 1_000_000  # in one row
CLASSES = 10_000  # a confusion matrix grows with its square
WORKBOOK_BYTES = 256 << 20  # a roster's workbook, unzipped
WORKBOOK_CELLS = 20_000_000  # from its first cell to its last, empty ones included


def spelt(size: int) -> str:
    return f"{size >> 30} GiB" if size >= 1 << 30 else f"{size >> 20} MiB"
