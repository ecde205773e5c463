import cv2
import numpy as np
import pytest

import inkdigit
from inkdigit.synthesis import entries
from inkdigit.synthesis.hands import Bank
from inkdigit.synthesis.sheets import Writer


def only(picture, **options):
    (number,) = inkdigit.read(picture, layout="number", **options)[0].numbers
    return number


@pytest.fixture
def field(writer, paper):
    def draw(entry, **habits):
        picture = paper(1200, 76)
        _, _, width, _ = writer.write(
            picture, writer.compose(entry, **habits) if isinstance(entry, str) else entry, 20, 18, 40
        )
        return picture[:, : int(width) + 40].copy()

    return draw


@pytest.mark.parametrize("layout", ["number", "page", "auto"])
def test_a_thin_lone_one_is_found(paper, layout):
    picture = paper(60, 60) if layout == "number" else paper(900, 700)
    cv2.line(picture, (32, 12), (29, 48), 40, 2, cv2.LINE_AA)
    assert [number.text for number in inkdigit.read(picture, layout=layout)[0].numbers] == ["1"]


def test_a_one_beside_a_rule_is_one_digit(paper):
    picture = cv2.line(paper(70, 60), (5, 0), (5, 60), 60, 2)
    assert only(cv2.line(picture, (20, 14), (17, 46), 40, 2, cv2.LINE_AA)).text == "1"


@pytest.mark.parametrize("text", ["11", "1000", "40799932", "1111111111", "00700", "12345678901234567890"])
def test_runs_of_equal_digits_keep_their_length(field, text):
    assert only(field(text, gap=0.06)).text == text


@pytest.mark.parametrize(
    ("text", "value"),
    [("-264.27", -264.27), ("264.27", 264.27), ("0,586", 0.586), ("6½", 6.5), ("½", 0.5), ("7/10", None), ("007", 7)],
)
@pytest.mark.parametrize("ruled", [False, True])
def test_signs_separators_and_halves_are_read(field, text, value, ruled):
    picture = field(text)
    if ruled:
        picture[[8, 59, 60]] = np.minimum(picture[[8, 59, 60]], 170)
    number = only(picture)
    assert (number.text.replace(",", "."), number.value) == (text.replace(",", "."), value)


def test_a_number_with_two_meanings_has_a_value_only_once_the_separator_is_named(field):
    picture = field("7,300")
    assert [only(picture, decimal=decimal).value for decimal in (None, "point", "comma")] == [None, 7300, 7.3]


@pytest.mark.parametrize("text", ["42", "00", "58"])
def test_overlapping_digits_are_read_or_flagged(field, text):
    numbers = [only(field(text, gap=-0.12, joins=0.5)) for _ in range(10)]
    assert all(number.text == text or number.needs_review for number in numbers)
    assert sum(number.text == text for number in numbers) >= 8


@pytest.mark.parametrize(("text", "y"), [("2", 58), ("7", 18)])
def test_a_digit_on_the_line_of_its_box_reads_as_without_it(field, text, y):
    picture = field(text)
    assert only(cv2.line(picture, (0, y), (200, y), 90, 2)).text == text


def test_what_is_no_number_is_not_accepted(field, writer, hand):
    bank = Bank([(1, [hand])])
    kinds = list(entries.NON_NUMBERS) * 30
    numbers = [only(field(entries.non_number(bank, writer.chance, writer.style, kind))) for kind in kinds]
    assert sum(not number.needs_review for number in numbers) <= 1


def test_a_barred_seven_is_a_seven_and_a_crossed_one_is_flagged(paper):
    def seven(*more):
        strokes = [[(18, 14), (44, 13), (28, 52)], [(25, 33), (46, 32)], *more]
        return only(cv2.polylines(paper(64, 64), list(map(np.array, strokes)), False, 40, 2, cv2.LINE_AA))

    assert (seven().text, seven().needs_review) == ("7", False)
    assert seven([(8, 10), (56, 54)], [(56, 10), (8, 54)]).needs_review


def test_a_correction_beside_a_struck_number_is_flagged(field):
    assert only(cv2.line(field("48125", gap=0.2), (12, 41), (105, 35), 50, 3, cv2.LINE_AA)).needs_review


def test_light_ink_on_dark_reads_the_same(field):
    picture = field("3094")
    assert only(255 - picture).text == only(picture).text == "3094"


def test_a_small_number_in_a_large_picture_is_found(writer, paper):
    picture = paper(1600, 1200)
    box = writer.write(picture, "358", 1100, 250, 40)
    number = only(picture)
    assert number.text == "358"
    assert number.box == pytest.approx(box, abs=12)


@pytest.mark.parametrize("zoom", [1, 3, 14])
def test_a_tight_crop_of_any_size_is_one_field(field, mnist, zoom):
    pictures = {"150": field("150", gap=0.5), str(mnist.y_test[2]): 255 - mnist.x_test[2]}
    for text, picture in pictures.items():
        (page,) = inkdigit.read(cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))
        assert [number.text for number in page.numbers] == [text]


def test_two_numbers_in_a_large_picture_are_not_taken_for_one_field(writer, paper):
    picture = paper(1000, 800)
    writer.write(picture, "35", 200, 150, 60)
    writer.write(picture, "82", 600, 550, 60)
    assert only(picture).needs_review


def test_a_smaller_error_flags_more(hand, writer, paper):
    pictures = []
    for _ in range(60):
        Writer.with_hand(hand, writer.chance).write(picture := paper(150, 64), "3858", 10, 12, 36)
        pictures.append(cv2.GaussianBlur(picture, (0, 0), writer.chance.uniform(0.5, 4)))
    flagged = [sum(only(picture, max_error=error).needs_review for picture in pictures) for error in (0, 0.01, 0.1)]
    assert 60 == flagged[0] > flagged[1] > flagged[2]
