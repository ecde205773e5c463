"""What the reader's two networks are shown: a field as a strip of fixed height, and a page with its light evened."""

import cv2
import numpy as np

from inkdigit.images.pixels import Pixels

HEIGHT = 32
WIDTH_STEP = 16  # strips are stretched to a multiple of this, so that equal widths batch without padding
WIDEST = 768
PAPER = 64  # the level of bare paper in a strip; the darkest ink is about 255
FAINTEST = 20  # grey levels; a field with less contrast is not amplified further, or grain would look like ink
MARGINS = (0.55, 0.22)  # around a framed entry, in its heights: wide enough for a sign that its box missed
LIGHT_WINDOW = 41  # pixels over which a page's light is averaged


def strip(grey: Pixels, stretch: float = 1) -> Pixels:
    """(HEIGHT, width) with bright ink, whatever the field's polarity and contrast."""
    rows, columns = grey.shape
    # One step more than its shape asks for gives the cramped digits of a square cell room.
    width = min(WIDEST, WIDTH_STEP * max(2, round(stretch * HEIGHT * columns / rows / WIDTH_STEP) + 1))
    if rows > HEIGHT:
        grey = np.asarray(cv2.resize(grey, (min(width, columns), HEIGHT), interpolation=cv2.INTER_AREA))
    small = np.asarray(cv2.resize(grey, (width, HEIGHT), interpolation=cv2.INTER_CUBIC))
    coarse = small[1::2, 1::2]
    detail = np.sort(coarse - cv2.medianBlur(coarse, 15).astype(np.float32), axis=None)
    paper = float(np.partition(coarse, coarse.size // 2, axis=None)[coarse.size // 2])
    few = len(detail) // 100
    dark_ink = float(detail @ np.abs(detail)) <= 0  # ink is whichever tone strays further from its surroundings
    contrast = max(FAINTEST, float(-detail[few] if dark_ink else detail[-1 - few]))
    gain = (-160 if dark_ink else 160) / contrast
    return np.asarray(cv2.addWeighted(small, gain, small, 0, PAPER - gain * paper))


def framed(
    grey: Pixels, box: tuple[float, ...], margins: tuple[float, float] = MARGINS
) -> tuple[Pixels, tuple[int, int]]:
    """The entry in `box` with the same margins whatever its field had, and the x and y of that crop's corner."""
    rows, columns = grey.shape
    height = max(box[3] - box[1], rows / 4, 2)  # a dash has next to none
    across, down = margins[0] * height, margins[1] * height + (height - box[3] + box[1]) / 2
    # Past the picture's side there is no sign to be found, and a narrower margin will do.
    left, right = (
        round(max(box[0] - across, min(box[0] - down, 0))),
        round(min(box[2] + across, max(box[2] + down, columns))),
    )
    top, bottom = round(box[1] - down), round(box[3] + down)
    inside = grey[min(max(top, 0), rows - 1) : max(bottom, 1), min(max(left, 0), columns - 1) : max(right, 1)]
    missing = (max(-top, 0), max(bottom - rows, 0), max(-left, 0), max(right - columns, 0))
    paper = float(np.partition(inside[::2, ::2], inside[::2, ::2].size // 2, axis=None)[inside[::2, ::2].size // 2])
    return np.asarray(cv2.copyMakeBorder(inside, *missing, cv2.BORDER_CONSTANT, value=paper)), (left, top)


def even_light(grey: Pixels, multiple: int) -> Pixels:
    """Each pixel over the mean around it, as 128 for equal: shade dims paper and ink alike. Padded to a multiple."""
    around = cv2.blur(grey, (LIGHT_WINDOW, LIGHT_WINDOW), borderType=cv2.BORDER_REPLICATE)
    # The offset stops the noise of a dark desk from growing.
    lifted = [cv2.convertScaleAbs(image, alpha=0.9, beta=24) for image in (grey, around)]
    below, beside = (-side % multiple for side in grey.shape)
    even = cv2.divide(lifted[0], lifted[1], scale=128)
    return np.asarray(cv2.copyMakeBorder(even, 0, below, 0, beside, cv2.BORDER_CONSTANT, value=128))
