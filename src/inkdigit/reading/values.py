"""From the text of a number to its value."""

import re
from functools import lru_cache
from typing import Literal

Decimal = Literal["point", "comma"]
Value = int | float | None

WHOLE = re.compile(r"\d+")
HALF = re.compile(r"(\d*)½")
FRACTIONAL = re.compile(r"(\d*)([.,])(\d+)")
# Groups of three, or India's groups of two before the last three; then perhaps the other separator, and decimals.
GROUPED = re.compile(r"([1-9]\d{0,2}([.,])(?:(?:\d{3}\2)*|(?:\d{2}\2)+)\d{3})(?:(?!\2)[.,](\d+))?")
# Sound as writing, but not one value: a mark out of a maximum, a date, a telephone number.
COMPOUND = re.compile(r"(\d+|\d*½|\d*[.,]\d+)(/\d+)+|\d+(-\d+)+|\d\d?\.\d\d?\.(\d\d){1,2}")


def value_of(text: str, decimal: Decimal | None = None) -> Value:
    """None for a text with no value, or with two and no `decimal` to choose between them."""
    values = _meanings(text.removeprefix("-"))
    if len(values) > 1 and decimal:
        values = values[:1] if ("." if decimal == "point" else ",") in text else values[1:]
    if len(values) != 1:
        return None
    return -values[0] if text.startswith("-") else values[0]


def covers(text: str, other: str, decimal: Decimal | None) -> bool:
    """Whether all that the other text can mean is among the meanings of this one."""
    own, others = _values(text, decimal), _values(other, decimal)
    return others <= own and (None not in own or text.replace(",", ".") == other.replace(",", "."))


@lru_cache(4096)
def _values(text: str, decimal: Decimal | None) -> frozenset[Value]:
    if decimal or len(_meanings(text.removeprefix("-"))) < 2:
        return frozenset([value_of(text, decimal)])
    return frozenset([value_of(text, "point"), value_of(text, "comma")])


def well_formed(text: str) -> bool:
    return bool(_meanings(text.removeprefix("-")) or COMPOUND.fullmatch(text))


def _meanings(text: str) -> list[int | float]:
    """As a decimal fraction first, and then as a number in groups."""
    if WHOLE.fullmatch(text):
        return [int(text)]
    if half := HALF.fullmatch(text):
        return [int(half[1] or 0) + 0.5]
    meanings: list[int | float] = []
    if FRACTIONAL.fullmatch(text):
        meanings.append(float(text.replace(",", ".")))
    if grouped := GROUPED.fullmatch(text):
        whole = grouped[1].replace(grouped[2], "")
        meanings.append(float(f"{whole}.{grouped[3]}") if grouped[3] else int(whole))
    return meanings
