"""The rules of one field. A broken rule flags the value and offers a reading; it never changes what was written."""

import math
from dataclasses import replace

from inkdigit.forms.filling import Filled
from inkdigit.forms.roster import Roster, key
from inkdigit.forms.schema import FormField
from inkdigit.reading.judging import DASH, LOW_CONFIDENCE, Judge
from inkdigit.reading.page import Number, Rectangle
from inkdigit.reading.values import Value, value_of

PLAUSIBLE = 1e-3  # a less probable reading is not offered
CLOSE = 0.03  # the roster may choose a reading that is at least this share as probable as the likeliest
UNSEEN = 1e-4  # probability of a digit that the recogniser did not name for a box
ALONE = 0.97  # share of the roster's probability that an id needs to be accepted: a wrong id costs more than a mark
RULE_BREAKING = 0.1  # how much less often people write what breaks a rule
COVERED, REQUIRED, NOT_LISTED = "the field is covered or outside the picture", "the field is empty", "not on the roster"


def value_in(field: FormField, text: str, judge: Judge) -> Value:
    """A mark out of a maximum is that mark. Without --decimal, a mark's separator is decimal."""
    if field.kind != "mark":
        return value_of(text, judge.decimal)
    return value_of(text.partition("/")[0].replace(",", "."), "point") if text.count("/") < 2 else None


def broken(field: FormField, text: str, judge: Judge) -> list[str]:
    """The field's own rules that this text breaks."""
    value, (_, slash, out_of) = value_in(field, text, judge), text.partition("/")
    if field.kind == "id" and not text.isdigit():
        return ["an id has only digits"]
    reasons = [f"not {field.digits} digits"] * bool(field.digits and sum(map(str.isdigit, text)) != field.digits)
    if value is None:
        bounded = field.kind == "mark" or field.step or field.sum or field.min is not None or field.max is not None
        return reasons + ["it has no single value"] * bool(bounded)
    if field.min is not None and value < field.min:
        reasons.append(f"below {field.min:g}")
    if field.max is not None and value > field.max:
        reasons.append(f"above {field.max:g}")
    if field.kind == "mark" and slash and field.max is not None and value_of(out_of) != field.max:
        reasons.append(f"not out of {field.max:g}")
    if field.step and abs(math.remainder(value - (field.min or 0), field.step)) > 1e-6:
        reasons.append(f"not in steps of {field.step:g}")
    return reasons


def checked(
    field: FormField, filled: Filled | None, box: Rectangle, judge: Judge, roster: Roster | None
) -> Number | None:
    """None for a blank that is allowed."""
    number = filled and judge.number(filled.reading, box, filled.doubts)
    if not (filled and number):
        reason = COVERED if not filled else REQUIRED if field.required or field.roster else ""
        return Number("", None, 0, True, [reason], box, field=field.name) if reason else None
    number = replace(number, field=field.name, value=value_in(field, number.text, judge))
    if field.kind == "mark" and number.text == "-" and DASH in number.reasons:
        sure = number.confidence >= judge.accept_from
        return number.without(DASH).flagged(*[LOW_CONFIDENCE] * (not sure))
    if field.roster and roster and (listed := _from_roster(number, filled, judge, roster)):
        return listed
    if number.text and (reasons := broken(field, number.text, judge)):
        offers = (
            text
            for text, odds in judge.candidates(filled.reading)
            if odds > PLAUSIBLE and not broken(field, text, judge)
        )
        return replace(number.flagged(*reasons), suggestion=next(offers, None))
    if LOW_CONFIDENCE in number.reasons:
        excluded = sum(odds for text, odds in judge.candidates(filled.reading) if broken(field, text, judge))
        confidence = judge.confidence(
            number.text, judge.choice(filled.reading)[1] / (1 - (1 - RULE_BREAKING) * excluded)
        )
        if confidence >= judge.accept_from:
            return replace(
                number.without(LOW_CONFIDENCE, "other readings break the rules"), confidence=round(confidence, 4)
            )
    return number


def _from_roster(number: Number, filled: Filled, judge: Judge, roster: Roster) -> Number | None:
    """None for an id on the roster that stands as it was read."""
    candidates = judge.candidates(filled.reading)
    odds = dict.fromkeys(roster.ids, 0.0)
    spelt = {}
    if filled.boxes:
        for name in (name for name in odds if len(name) <= len(filled.boxes)):
            spelt[name] = name.zfill(len(filled.boxes))
            odds[name] = math.prod(max(box.get(c, 0), UNSEEN) for box, c in zip(filled.boxes, spelt[name], strict=True))
    for text, probability in candidates:
        if probability > odds.get(key(text), 1):
            odds[key(text)], spelt[key(text)] = probability, text
    best, as_read = max(odds, key=odds.__getitem__), key(number.text) in odds
    share, likeliest = odds[best] / (sum(odds.values()) or 1), max(filled.reading.texts.values())
    if odds[best] < CLOSE * likeliest or (filled.doubts and not as_read):
        near = odds[best] > UNSEEN**2 * likeliest and share > 0.5
        return replace(number.flagged(NOT_LISTED), suggestion=roster.ids[best] if near else None)
    if share < ALONE or odds[best] < CLOSE:
        rival = max(odds, key=lambda name: odds[name] * (name != key(number.text)))
        reason = "close to another id on the roster" if as_read else NOT_LISTED
        return replace(number.flagged(reason), suggestion=roster.ids[rival] if odds[rival] else None)
    if as_read:
        return (
            number.without(LOW_CONFIDENCE, "the roster has no other id like it")
            if LOW_CONFIDENCE in number.reasons
            else None
        )
    chosen = replace(number, text=spelt[best], value=int(best), confidence=round(share, 4))
    return chosen.without(LOW_CONFIDENCE, f"chosen from the roster; read as {number.text}")
