"""The likeliest texts behind the recogniser's frames, by prefix beam search."""

from collections import defaultdict
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

NEGLIGIBLE = 5e-4  # a character less probable than this in a frame is not followed
FAR_BEHIND = 1e-3  # nor is a text that has this share of the leader's probability
BEAM = 16


def likeliest(probabilities: NDArray[np.float32], alphabet: str) -> list[dict[str, float]]:
    """For each of (n, frames, blank and alphabet), its texts with their probabilities."""
    followed = probabilities > NEGLIGIBLE
    # Most frames hold nothing but a blank, and the second such frame in a row changes nothing.
    idle = followed[..., 1:].sum(2) == 0
    followed[:, 1:][idle[:, 1:] & idle[:, :-1]] = False
    items, frames, indices = np.nonzero(followed)
    values = probabilities[followed]
    order = np.lexsort((-values, frames, items))
    options: list[dict[int, list[tuple[str, float]]]] = [defaultdict(list) for _ in probabilities]
    characters = ["", *alphabet]
    for item, frame, index, value in zip(
        items.tolist(), frames.tolist(), indices[order].tolist(), values[order].tolist(), strict=True
    ):
        options[item][frame].append((characters[index], value))
    return [_search(list(frames.values())) for frames in options]


def _search(frames: list[list[tuple[str, float]]]) -> dict[str, float]:
    """Each frame's options come likeliest first."""
    # A state is a text and the last frame's character, since a repeat counts only after a blank.
    states = {("", ""): 1.0}
    for options in frames:
        least = FAR_BEHIND * max(states.values()) * options[0][1]
        after: dict[tuple[str, str], float] = defaultdict(float)
        for (text, last), so_far in states.items():
            for character, probability in options:
                if (weight := so_far * probability) < least:
                    break
                after[text if character == last else text + character, character] += weight
        states = after if len(after) <= BEAM else dict(sorted(after.items(), key=itemgetter(1))[-BEAM:])
    texts: dict[str, float] = defaultdict(float)
    for (text, _), weight in states.items():
        texts[text] += weight
    return texts
