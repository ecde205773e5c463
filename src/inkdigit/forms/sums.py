"""A total as evidence about its terms."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from inkdigit.forms.filling import Filled
from inkdigit.forms.rules import PLAUSIBLE, value_in
from inkdigit.forms.schema import FormField
from inkdigit.reading.judging import LOW_CONFIDENCE, Judge
from inkdigit.reading.page import Number

ADDS_UP = 0.9  # how often people add correctly
BY_CHANCE = 0.04  # how often a wrong total, or a reading that nobody thought of, is just what the sum needs
PLACES = 6  # decimals to which values are compared
Odds = dict[float, float]


@dataclass(frozen=True)
class Term:
    """A total is a term with the opposite sign, so that all terms of a sum that holds add up to zero."""

    field: FormField
    filled: Filled | None
    number: Number | None
    sign: int

    @property
    def value(self) -> float | None:
        """A blank or a dash adds nothing."""
        return 0 if self.number is None or self.number.text == "-" else self.number.value

    def options(self, judge: Judge) -> dict[float, tuple[str, float]]:
        """Its possible signed values, each with its likeliest text and its probability."""
        found: dict[float, tuple[str, float]] = {}
        for text, probability in (
            sorted(self.filled.reading.texts.items(), key=lambda item: -item[1]) if self.filled else ()
        ):
            if (value := 0 if text in ("", "-") else value_in(self.field, text, judge)) is not None:
                shown, so_far = found.get(signed := round(self.sign * value, PLACES), (text, 0))
                found[signed] = shown, so_far + probability
        return found


def weigh(terms: Sequence[Term], judge: Judge) -> list[Number | None]:
    """The terms' numbers, the total's last: with doubts cleared if the sum holds, and flagged if it does not."""
    numbers, total = [term.number for term in terms], terms[-1]
    values = [term.value for term in terms if term.value is not None]
    if total.number is None:
        return numbers
    if len(values) < len(terms):
        return [*numbers[:-1], total.number.flagged("its sum could not be checked")]
    holds = round(sum(values[:-1]) - values[-1], PLACES) == 0
    options = [term.options(judge) for term in terms]
    for index, (term, number) in enumerate(zip(terms, numbers, strict=True)):
        if number is None or (holds and LOW_CONFIDENCE not in number.reasons):
            continue
        own = round(term.sign * values[index], PLACES)
        odds = _given_the_rest(options[index], options[:index] + options[index + 1 :])
        confidence = judge.confidence(number.text, odds.get(own, 0))
        if holds and confidence >= judge.accept_from:
            numbers[index] = replace(number.without(LOW_CONFIDENCE, "the sum holds"), confidence=round(confidence, 4))
        elif not holds:
            rest = round(own - sum(t.sign * v for t, v in zip(terms, values, strict=True)), PLACES)
            text, probability = options[index].get(rest, ("", 0))
            if term is total:
                added = f"{-rest + 0:.{PLACES}f}".rstrip("0").rstrip(".")
                numbers[index] = replace(number.flagged(f"the terms add up to {added}"), suggestion=text or added)
            elif probability > PLAUSIBLE or confidence < judge.accept_from:
                flagged = number.flagged(f"{total.field.name} does not add up")
                numbers[index] = replace(flagged, suggestion=text or number.suggestion)
    return numbers


def _given_the_rest(own: dict[float, tuple[str, float]], others: list[dict[float, tuple[str, float]]]) -> Odds:
    """A term's probabilities once the other terms have been heard."""
    sums: Odds = {0: 1}
    for options in others:
        longer: Odds = defaultdict(float)
        for so_far, weight in sums.items():
            for value, (_, probability) in options.items():
                longer[round(so_far + value, PLACES)] += weight * probability
        sums = {value: weight for value, weight in longer.items() if weight > 1e-7}
    accident = BY_CHANCE * (1 - ADDS_UP * sum(sums.values()))
    odds = {value: probability * (ADDS_UP * sums.get(-value, 0) + accident) for value, (_, probability) in own.items()}
    unknown = BY_CHANCE * max(1 - sum(probability for _, probability in own.values()), 0)
    return {value: weight / (sum(odds.values()) + unknown) for value, weight in odds.items()}
