"""Read the numbers on a sheet."""

import re
from collections.abc import Iterator
from dataclasses import replace

from inkdigit.models.outputs import UNREADABLE, Role
from inkdigit.models.readers import ReaderModel
from inkdigit.reading.cuttings import Pictures, cutting, wants_picture
from inkdigit.reading.doubts import FAINT, against_coarseness, against_columns, doubts_about, plain_digits
from inkdigit.reading.grouping import Entry
from inkdigit.reading.judging import Judge
from inkdigit.reading.layout import Layout
from inkdigit.reading.page import Number, Page
from inkdigit.reading.recognising import Box, Reading, recognise
from inkdigit.reading.regrouping import regrouped
from inkdigit.reading.scans import Scan
from inkdigit.reading.straighten import Sheet

PLAIN_WORD = 0.93  # a loose entry this much like a word, and several letters long, is not shown to the recogniser
TWO_NUMBERS = re.compile(r"[^-]*\d-\d[^-]*")


def read_sheet(scan: Scan, sheet: Sheet, layout: Layout, model: ReaderModel, judge: Judge, pictures: Pictures) -> Page:
    lines = regrouped(layout.lines, sheet, model)
    wanted = [(line, entry) for line, entries in enumerate(lines) for entry in entries if _worth_a_look(entry, sheet)]
    found, line_numbers = list[tuple[Number, Entry]](), dict[int, int]()
    for line, entry, whole in _readings(wanted, sheet, model):
        for reading, box in _numbers_in(entry, whole, sheet):
            doubts = doubts_about(entry, reading.text, whole.text, sheet)
            if number := judge.number(reading, scan.picture.rectangle(sheet.in_picture(box)), doubts):
                table, row, column = entry.place or (None, None, None)
                line_number = line_numbers.setdefault(line, len(line_numbers))
                number = replace(number, line=line_number, table=table, row=row, column=column)
                found.append((against_coarseness(number) if scan.picture.coarse else number, entry))
    numbers = [
        replace(number, picture=cutting(sheet.crop(entry.window, entry.rise)))
        if wants_picture(number, pictures)
        else number
        for number, (_, entry) in zip(against_columns([number for number, _ in found]), found, strict=True)
    ]
    filled = {(number.table, number.row, number.column) for number in numbers}
    words = [
        (entry.place, cutting(sheet.crop(_with_margin(entry))))
        for line in lines for entry in line
        if pictures and entry.place and entry.place not in filled and entry.share(Role.WORD) > 0.5
    ]  # fmt: skip
    entries = (entry for line in lines for entry in line if pictures)
    cells = [(e.place, scan.picture.rectangle(sheet.in_picture(e.window))) for e in entries if e.place]
    return Page(scan.source, scan.page, layout.tables, numbers, words=words, cells=cells)


def _readings(
    wanted: list[tuple[int, Entry]], sheet: Sheet, model: ReaderModel
) -> Iterator[tuple[int, Entry, Reading]]:
    """A cell's parts are read in its place, unless they are a whole number and the two storeys of a half."""
    readings = recognise([sheet.crop(entry.window, entry.rise) for _, entry in wanted], model)
    parted = [
        entry.parts if "½" not in reading.text else [] for (_, entry), reading in zip(wanted, readings, strict=True)
    ]
    of_parts = iter(recognise([sheet.crop(part.window, part.rise) for parts in parted for part in parts], model))
    for (line, entry), reading, parts in zip(wanted, readings, parted, strict=True):
        yield from [(line, part, next(of_parts)) for part in parts] or [(line, entry, reading)]


def _with_margin(entry: Entry) -> Box:
    (left, top, right, bottom), margin = entry.box, entry.blots[0].size / 4
    return left - margin, top - margin, right + margin, bottom + margin


def _worth_a_look(entry: Entry, sheet: Sheet) -> bool:
    left, top, right, bottom = entry.box
    if entry.blots:
        return bool(entry.place) or entry.share(Role.WORD) < PLAIN_WORD or right - left < 2.5 * entry.blots[0].size
    return (
        right - left > (bottom - top) / 3 and _inked_width(entry, sheet) > 0
    )  # a cell in which the finder saw nothing


def _inked_width(entry: Entry, sheet: Sheet) -> float:
    """Of a cell's middle, in cell heights."""
    left, top, right, bottom = entry.box
    across, down = (bottom - top) / 6, (bottom - top) / 4
    middle = sheet.crop((left + across, top + down, right - across, bottom - down))
    return float((middle.min(0) < 0.85 * middle.mean()).sum() / (bottom - top))


def _numbers_in(entry: Entry, reading: Reading, sheet: Sheet) -> Iterator[tuple[Reading, Box]]:
    """Nothing for a word or for dirt. Outside tables, one dash between digits parts two numbers."""
    left, top, right, bottom = entry.box
    unreadable = reading.text in (UNREADABLE, "")
    if unreadable and (entry.share(Role.WORD) > 0.5 or max((blot.score for blot in entry.blots), default=0) < FAINT):
        return
    if not entry.blots and reading.text == "1" and _inked_width(entry, sheet) > 0.35:
        return  # the cell is struck out from corner to corner
    if not reading.text and plain_digits(entry):
        reading = Reading({UNREADABLE: 1}, reading.box)  # what the finder is sure of must not vanish
    if entry.place or not TWO_NUMBERS.fullmatch(reading.text):
        yield reading, entry.box
        return
    dash = left + (right - left) * (reading.text.index("-") + 0.5) / len(reading.text)
    for side, box in enumerate([(left, top, dash, bottom), (dash, top, right, bottom)]):
        texts: dict[str, float] = {}
        for text, probability in reading.texts.items():
            if text.count("-") == 1:
                part = text.split("-")[side]
                texts[part] = texts.get(part, 0) + probability
        yield Reading(texts, box), box
