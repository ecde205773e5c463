"""What the channels of the reader's two networks mean. Training and reading both go by this."""

from enum import IntEnum


class Role(IntEnum):
    DIGIT = 0
    MARK = 1  # a point, comma, sign or slash
    WORD = 2
    OTHER = 3  # a scribble, a tick, something crossed out
    EXTRA = 4  # not to be found, as it adds nothing: a ring, a link between digits, a closing dash


UNREADABLE = "?"  # stands for any ink that is no part of a number: a word, a scribble, something crossed out
ALPHABET = "0123456789.,-/½" + UNREADABLE
LONGEST = 24  # characters in a text that the recogniser learns from
STRIDE = 4  # pixels of input for each output, in both networks

# The recogniser gives these for each frame along a strip.
CHARACTERS = slice(0, 17)  # logits of CTC's blank, and then of the alphabet
COVERED = 17  # logit of the share of the frame that lies within the entry's box
EDGES = slice(18, 20)  # the entry's top and bottom, as shares of the height, less a half
RECOGNISER_CHANNELS = 20

# The finder gives these for each cell of a page. All but the first and the rules describe the glyph at that cell.
GLYPH = 0  # logit that the cell is at the middle of a glyph
ROLES = slice(1, 5)  # logits, in the order of Role
OFFSET = slice(5, 7)  # from the cell's centre to the glyph's, in SIZE_UNITs
EXTENT = slice(7, 9)  # log of width and height along the slope, in SIZE_UNITs
SIZE = 9  # log of the height of the digits that it is written among, in SIZE_UNITs
SLOPE = 10  # of its line, in radians clockwise, within 45 degrees
TURNS = slice(11, 15)  # logits of how many quarter turns anticlockwise the page has been given
RULES = slice(15, 17)  # logits of a level rule and of an upright one
FINDER_CHANNELS = 17
SIZE_UNIT = 16  # pixels
SMALLEST, LARGEST = 7, 60  # digit heights in pixels that the finder answers to
