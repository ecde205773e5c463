import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from inkdigit import InkdigitError
from inkdigit.forms.filling import Filled
from inkdigit.forms.roster import Roster, load_roster
from inkdigit.forms.rules import checked
from inkdigit.forms.schema import FormField
from inkdigit.forms.sums import Term, weigh
from inkdigit.models.card import Trust
from inkdigit.reading.judging import Judge
from inkdigit.reading.recognising import Reading

JUDGE, BOX = Judge(Trust()), (0, 0, 9, 9)
MARK = {"kind": "mark", "min": 0, "max": 10, "step": 0.5}
IDS = ["1204", "1207", "1350"]
ROSTER = Roster([], {name: name for name in IDS}, {name: [] for name in IDS})


def term(texts, sign=1, **rules):
    field, filled = FormField(name="a", box=BOX, **rules), Filled(Reading(texts, BOX), [])
    return Term(field, filled, checked(field, filled, BOX, JUDGE, ROSTER), sign)


def summed(*readings):
    return weigh([*(term(texts, **MARK) for texts in readings[:-1]), term(readings[-1], -1)], JUDGE)


@pytest.mark.parametrize(
    ("texts", "rules", "reason", "suggestion"),
    [
        ({"17": 0.97, "7": 0.03}, MARK, "above 10", "7"),
        ({"-3": 0.98, "3": 0.02}, MARK, "below 0", "3"),
        ({"6.3": 0.96, "6.8": 0.03, "6.5": 0.01}, MARK, "not in steps of 0.5", "6.5"),
        ({"7/20": 1}, MARK, "not out of 10", None),
        ({"123": 0.99, "1123": 0.01}, {"digits": 4}, "not 4 digits", "1123"),
        ({"12.4": 1}, {"kind": "id"}, "an id has only digits", None),
        ({"": 1}, {"required": True}, "the field is empty", None),
        ({"1209": 0.999, "1204": 0.001}, {"roster": "r"}, "not on the roster", "1204"),
        ({"1204": 0.96, "1207": 0.04}, {"roster": "r"}, "close to another id on the roster", "1207"),
    ],
)
def test_a_broken_rule_flags_and_offers_but_keeps_what_was_written(texts, rules, reason, suggestion):
    number = term(texts, **rules).number
    assert (number.text, number.reasons, number.suggestion) == (next(iter(texts)), [reason], suggestion)


def test_a_mark_out_of_a_maximum_is_that_mark():
    number = term({"7/10": 1}, **MARK).number
    assert (number.text, number.value, number.needs_review) == ("7/10", 7, False)


def test_rules_that_only_one_reading_satisfies_clear_its_doubt():
    assert [term({"7.5": 0.8, "75": 0.2}, **rules).number.needs_review for rules in ({}, MARK)] == [True, False]


def test_the_roster_chooses_among_close_readings_and_says_so():
    number = term({"1850": 0.6, "1350": 0.4}, roster="r").number
    assert (number.text, number.needs_review, number.note) == ("1350", False, "chosen from the roster; read as 1850")


def test_a_sum_that_holds_clears_a_doubt():
    numbers = summed({"7": 0.8, "1": 0.2}, {"": 1}, {"-": 1}, {"4½": 1}, {"11.5": 1})
    assert (numbers[0].needs_review, numbers[0].note) == (False, "the sum holds")
    assert not any(number.needs_review for number in numbers if number)


def test_a_sum_does_not_clear_two_doubts_that_could_cancel():
    assert [n.needs_review for n in summed({"7": 0.6, "1": 0.4}, {"1": 0.6, "7": 0.4}, {"8": 1})] == [True, True, False]


def test_a_broken_sum_points_at_the_likeliest_misreading():
    numbers = summed({"1": 0.97, "7": 0.03}, {"4": 1}, {"11": 1})
    assert [(n.text, n.needs_review, n.suggestion) for n in numbers] == [
        ("1", True, "7"),
        ("4", False, None),
        ("11", True, "5"),
    ]


@given(st.lists(st.integers(0, 10), min_size=1, max_size=8), st.integers(0, 80), st.floats(0.51, 1))
def test_a_sum_never_changes_a_value_and_a_wrong_one_is_always_flagged(marks, total, sure):
    numbers = summed(
        *(
            {str(value): sure, str((value + 1) % 11): 1 - sure} if value != 0 else {"0": sure}
            for value in [*marks, total]
        )
    )
    assert [number.value for number in numbers] == [*marks, total]
    assert total == sum(marks) or numbers[-1].needs_review


def test_a_roster_is_the_same_as_a_workbook_or_as_csv(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("About").write(0, 0, "Spring term")
        sheet = book.add_worksheet()
        for row, cells in enumerate([["Class list"], [], [" Id", "Seat, row"], [42, 7], [], ["20270031", "B"]]):
            sheet.write_row(row, 1, cells)
    (tmp_path / "a.csv").write_text('\ufeffID,"Seat, row"\r\n42.0,7\r\n,\r\n 2027 0031,B\r\n', encoding="utf-8")
    expected = Roster(["Seat, row"], {"42": "42", "20270031": "20270031"}, {"42": ["7"], "20270031": ["B"]})
    assert load_roster(tmp_path / "a.xlsx", "id") == load_roster(tmp_path / "a.csv", "id") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("number\n1\n", "a column called id"),
        ("id\n2.03E+07\n", "line 2: id must be digits"),
        ("id,x\n07,a\n7,b\n", "twice"),
    ],
)
def test_an_unusable_roster_names_the_cause(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InkdigitError, match=message):
        load_roster(tmp_path / "a.csv", "id")
