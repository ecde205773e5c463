"""The likeliest texts behind the recogniser's frames, by prefix beam search."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

BEAM = 8
NEGLIGIBLE = 3e-4  # a character less probable than this in a frame, or such a text, is not followed


def likeliest(probabilities: NDArray[np.float32], alphabet: str) -> list[dict[str, float]]:
    """For each of (n, frames, blank and alphabet), its texts with their probabilities."""
    places = np.argwhere(probabilities > NEGLIGIBLE)
    options: list[dict[int, list[tuple[str, float]]]] = [defaultdict(list) for _ in probabilities]
    characters = ["", *alphabet]
    for (item, frame, index), probability in zip(places.tolist(), probabilities[tuple(places.T)].tolist(), strict=True):
        options[item][frame].append((characters[index], probability))
    return [_search(list(frames.values())) for frames in options]


def _search(frames: list[list[tuple[str, float]]]) -> dict[str, float]:
    # A state is a text and the last frame's character, since a repeat counts only after a blank.
    states = {("", ""): 1.0}
    idle = False
    for options in frames:
        only_blank = len(options) == 1 and not options[0][0]
        if idle and only_blank:
            continue
        idle = only_blank
        after: dict[tuple[str, str], float] = defaultdict(float)
        for (text, last), so_far in states.items():
            for character, probability in options:
                after[text if character == last else text + character, character] += so_far * probability
        states = after
        if len(states) > BEAM:
            ranked = sorted(states.items(), key=lambda state: -state[1])[: 2 * BEAM]
            states = {state: weight for state, weight in ranked if weight > NEGLIGIBLE * ranked[0][1]}
    texts: dict[str, float] = defaultdict(float)
    for (text, _), weight in states.items():
        texts[text] += weight
    return texts
