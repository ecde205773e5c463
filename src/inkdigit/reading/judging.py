"""From a reading to a number: its text, how sure that is, and the reasons for a person to look."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inkdigit.models.card import Trust
from inkdigit.models.outputs import UNREADABLE
from inkdigit.reading.page import Number, Rectangle
from inkdigit.reading.recognising import Reading
from inkdigit.reading.values import Decimal, covers, value_of, well_formed

MAX_ERROR = 0.015
WORTH_OFFERING = 0.02  # a number this probable is offered, flagged, in place of "not a number"
NO_NUMBER = 2.5  # times the error to accept: how probable it may be that the ink is no number
LENGTH = 0.4  # the network's small doubts about each character add up faster than its errors do
SURELY_BLANK = 0.9
LOW_CONFIDENCE, NOT_A_NUMBER, MALFORMED = "low confidence", "not a number", "not a well-formed number"
MIXED, FAINT, DASH = "something besides a number is written here", "the field may be blank", "only a dash"


@dataclass(frozen=True)
class Judge:
    trust: Trust
    max_error: float = MAX_ERROR
    decimal: Decimal | None = None

    @cached_property
    def accept_from(self) -> float:
        errors, confidences = np.array(self.trust.thresholds).T
        return float(np.interp(self.max_error, errors, confidences))

    def number(self, reading: Reading, box: Rectangle, doubts: Iterable[str] = ()) -> Number | None:
        """None for a blank."""
        if reading.texts.get("", 0) > SURELY_BLANK:
            return None
        text, probability = self.choice(reading)
        confidence = self.confidence(text, probability) if text else 0.0
        if UNREADABLE in reading.text:
            reasons = [NOT_A_NUMBER if reading.text == UNREADABLE else MIXED]
        elif not reading.text:
            reasons = [FAINT]
        elif not well_formed(text):
            reasons = [DASH if text == "-" else MALFORMED]
        else:
            # Real fields nearly all hold numbers, so calibrating on them says little about this doubt.
            otherwise = sum(odds for other, odds in reading.texts.items() if UNREADABLE in other)
            reasons = [LOW_CONFIDENCE] * (confidence < self.accept_from or otherwise > NO_NUMBER * self.max_error)
        reasons += doubts
        return Number(text, value_of(text, self.decimal), round(confidence, 4), bool(reasons), reasons, box)

    def choice(self, reading: Reading) -> tuple[str, float]:
        """The text to show, with its probability."""
        ranked = self.candidates(reading)
        if not ranked or (ranked[0][1] < WORTH_OFFERING and UNREADABLE in reading.text):
            return max(reading.text.split(UNREADABLE), key=len).strip(".,/"), 0
        return next((pair for pair in ranked if well_formed(pair[0]) and pair[1] > ranked[0][1] / 20), ranked[0])

    def candidates(self, reading: Reading) -> list[tuple[str, float]]:
        """Texts with their probabilities, likeliest first. One that differs from a likelier one only in separators,
        and could mean nothing else, counts towards it: 6,5 towards 6.5, and 7300 towards 7,300 but not the reverse."""
        groups: dict[str, dict[str, float]] = defaultdict(dict)
        for text, probability in sorted(reading.texts.items(), key=lambda item: -item[1]):
            if text and UNREADABLE not in text:
                group = groups[text.replace(",", "").replace(".", "")]
                shown = next((other for other in group if covers(other, text, self.decimal)), text)
                group[shown] = group.get(shown, 0) + probability
        return sorted((pair for group in groups.values() for pair in group.items()), key=lambda pair: -pair[1])

    def confidence(self, text: str, probability: float) -> float:
        return 1 / (1 + math.exp(-self.trust.slope * log_odds(text, probability) - self.trust.shift))


def log_odds(text: str, probability: float) -> float:
    return math.log(max(probability, 1e-6) / max(1 - probability, 1e-5) * max(len(text), 1) ** LENGTH)
