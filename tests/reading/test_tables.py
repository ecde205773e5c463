import cv2
import numpy as np
import pytest

import inkdigit
from inkdigit.synthesis.chance import Chance
from inkdigit.synthesis.sheets import askew

ROWS = [
    ["12", "7", "", "305", "4"],
    ["", "68", "", "2", "91"],
    ["5", "", "", "40", ""],
    ["3½", "26", "", "", "8"],
    ["70", "9", "", "13", "55"],
]
CELL = (150, 76)


def grids(picture, **options):
    (page,) = inkdigit.read(picture, **options)
    tables = [[[""] * table["columns"] for _ in range(table["rows"])] for table in page.tables]
    assert all(number.needs_review for number in page.numbers if number.table is None)
    for number in (number for number in page.numbers if number.table is not None):
        tables[number.table][number.row][number.column] += number.text or "?"
    return tables


@pytest.fixture
def table(writer, paper):
    writer.table(page := paper(900, 520), ROWS, 70, 70, CELL)
    return page


@pytest.mark.parametrize("seed", range(4))
def test_a_photographed_table_is_found_unasked_and_blanks_shift_nothing(table, seed):
    assert grids(askew(table, Chance(seed), turn=25)) == [ROWS]


def test_a_curled_and_turned_table_keeps_its_cells(table):
    y, x = np.mgrid[:520, :900].astype(np.float32)
    curled = cv2.remap(table, x, y + 22 * np.sin(x / 290) - 10, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    assert grids(np.rot90(curled)) == [ROWS]


def test_no_lone_digit_in_a_column_goes_missing(writer, paper):
    rows = [[str(number), "250"] for number in range(1, 14)]
    writer.table(page := paper(500, 950), rows, 60, 50, (130, 64))
    assert grids(page) == [rows]


def test_a_value_does_not_spread_across_faded_rules(writer, paper):
    rows = [["3", "8", "25", "6"], ["47", "", "", ""], ["9", "2", "4", "70"]]
    writer.table(page := paper(760, 380), rows, 70, 70, CELL)
    page[150:219, 200:650] = np.maximum(page[150:219, 200:650], 228)
    assert grids(page) == [rows]


def test_several_tables_come_in_order(writer, paper):
    page, parts = paper(1000, 700), [[["3", "8"], ["25", "6"]], [["47", "2"], ["9", "30"]], [["5", "64"], ["7", "8"]]]
    for rows, (x, y) in zip(parts, [(60, 70), (560, 60), (60, 400)], strict=True):
        writer.table(page, rows, x, y, CELL)
    assert grids(page) == parts


def test_a_number_in_merged_cells_stays_whole(writer, paper):
    writer.table(
        page := paper(760, 380), [["", "", "", "4"], ["3", "8", "25", "6"], ["9", "2", "4", "70"]], 70, 70, CELL
    )
    page[73:144, 215:226] = 238
    writer.write(page, "20375", 150, 88, 40)
    assert grids(page)[0][0] == ["20375", "", "", "4"]


def test_a_digit_across_a_rule_stays_in_its_cell(writer, paper):
    writer.table(page := paper(620, 380), [["3", "8", "25"], ["47", "", ""], ["9", "", "4"]], 70, 70, CELL)
    writer.write(page, "63", 270, 188, 46)
    numbers = {(number.row, number.column): number for number in inkdigit.read(page)[0].numbers}
    assert set(numbers) == {(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (2, 0), (2, 2)}
    assert numbers[1, 1].text == "63" or numbers[1, 1].needs_review


def test_rows_need_no_rule_between_them(table):
    for y in (222, 298, 374):
        table[y - 3 : y + 4] = table[y - 4]
    assert grids(table) == [ROWS]


def test_a_table_needs_no_outer_border(table):
    table[:, :74] = table[:, 817:] = table[:74] = table[447:] = 238
    assert grids(table) == [ROWS]


def test_a_cell_struck_from_corner_to_corner_is_no_one_but_a_thin_stroke_is(table):
    cv2.line(table, (370, 146), (520, 70), 70, 2, cv2.LINE_AA)
    cv2.line(table, (398, 162), (397, 206), 90, 1, cv2.LINE_AA)
    assert [row[2] for row in grids(table)[0]] == ["", "1", "", "", ""]


def test_a_double_rule_makes_no_row(table):
    assert grids(np.vstack([table[:226], np.full((12, 900), 238, np.uint8), table[219:]])) == [ROWS]


def test_a_number_that_lacks_its_columns_point_is_flagged(writer, paper):
    writer.table(
        page := paper(500, 700),
        [["3", text] for text in ("4.72", "6.25", "3.08", "452", "8.30", "2.64", "7")],
        60,
        50,
        (190, 80),
    )
    flagged = [n.text for n in inkdigit.read(page)[0].numbers if "the rest of its column has decimals" in n.reasons]
    assert flagged == ["452"]


def test_the_page_layout_parts_numbers_at_rules_and_names_no_table(table):
    (page,) = inkdigit.read(table, layout="page")
    assert (page.tables, [number.text for number in page.numbers]) == (
        [],
        [text for row in ROWS for text in row if text],
    )
