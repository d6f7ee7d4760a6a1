"""A workbook's cells are computed on by value, and nothing of the user's is overwritten."""

import csv
import datetime

import openpyxl
import pytest
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table

PRODUCT = "--description=qty times price"


def workbook(rows, **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for column, code in formats.items():
        for cell in book.active[column][1:]:
            cell.number_format = code
    return book


@pytest.fixture
def fill(l3, tmp_path):
    """Gives the report, and the sheet that was written."""

    def run(book, *flags):
        book.save(tmp_path / "in.xlsx")
        words = "infer", "--model=edits", tmp_path / "in.xlsx", f"--out={tmp_path}/out.xlsx"
        report = l3(*words, "--header=yes", "--json", *flags).json
        return report, openpyxl.load_workbook(tmp_path / "out.xlsx").active

    return run


@pytest.mark.parametrize(
    ("price", "code", "total"),
    [
        (-7.25, "0.00;[Red]0.00", -580),
        (0.1449, "0.00", 11.592),
        (0.07549, "0.0%", 6.0392),
        (1234567, '0.0,,"M"', 98765360),
        (2.5, '0 "kg"', 200),
    ],
)
def test_a_product_uses_the_value_and_is_written_as_a_number(fill, price, code, total):
    _, sheet = fill(workbook([["qty", "price", "total"], [80, price]], B=code), PRODUCT)
    assert sheet["C2"].value == pytest.approx(total)


def test_a_search_uses_values_but_an_edit_of_text_uses_the_look(fill):
    rows = [["qty", "price", "total"], [3, 4.5, 13.5], [2, 19.99, 39.98], [11, 0.35, 3.85]]
    book = workbook([*rows, [2, -7.25]], B="0.00;[Red]0.00", C="0.00")
    assert fill(book)[1]["C5"].value == -14.5
    book = workbook([["price", "label"], [0.1449]], A="0.00")
    assert fill(book, '--description=price, then "!"')[1]["B2"].value == "0.14!"


def test_cells_that_only_look_alike_get_their_own_answers(fill):
    start, ends = datetime.datetime(2024, 1, 1, 9), [(1, 17), (3, 17)]
    rows = [["start", "end"], *([start, datetime.datetime(2024, 1, *end)] for end in ends)]
    _, sheet = fill(
        workbook(rows, A="hh:mm", B="hh:mm"), "--description=the hours from start to end"
    )
    assert [sheet["C2"].value, sheet["C3"].value] == [8, 56]


@pytest.mark.parametrize(("operation", "expected"), [("amount times ", 6200), ("", 0.0062)])
def test_a_lookup_gives_the_value(fill, tmp_path, operation, expected):
    workbook([["cur", "rate"], ["JPY", 0.0062]], B="0.00").save(tmp_path / "rates.xlsx")
    words = f'--description={operation}cur looked up in "rates.xlsx" from "cur" to "rate"'
    book = workbook([["cur", "amount"], ["JPY", 1_000_000]])
    report, _ = fill(book, words, f"--lookup={tmp_path}/rates.xlsx")
    assert float(report["predictions"][0]["output"]) == expected


def test_a_computed_date_is_a_date_and_a_columns_own_format_is_kept(fill):
    book = workbook([["start", "term"], [datetime.date(2024, 12, 25), 10]], A="d mmm")
    _, sheet = fill(book, "--description=start plus term days", "--output=end")
    assert sheet["C2"].value == datetime.datetime(2025, 1, 4)
    book = workbook([["qty", "price", "total"], [3, 4.5]])
    book.active.column_dimensions["C"].number_format = "0.00"
    cell = fill(book, PRODUCT)[1]["C2"]
    assert (cell.value, cell.number_format) == (13.5, "0.00")


def test_a_cell_that_cannot_be_written_is_not_counted_as_filled_in(fill):
    book = workbook([["qty", "price", "total"], [6, 1.15, 0], [7, 2.1]], C="0.00;-0.00;;@")
    report, sheet = fill(book, PRODUCT, "--output=total")
    assert [(row["output"], row["confidence"]) for row in report["predictions"]] == [
        ("", 0),
        ("14.7", 1),
    ]
    assert [sheet["C2"].value, sheet["D2"].value, sheet["C3"].value] == [0, 0, 14.7]


def test_all_of_an_array_formula_reads_the_output_and_is_no_input(fill):
    rows = [["name", "last", "letters"], ["Ann Lee", "Lee"], ["Bo Diaz", "Diaz", 4]]
    book = workbook([*rows, ["Cy Wu", None, 0]])
    book.active["C2"] = ArrayFormula("C2:C4", "=LEN(B2:B4)")
    report, sheet = fill(book, "--output=last")
    assert (report["input_columns"], sheet["B4"].value, sheet["C4"].value) == (["name"], "Wu", None)


def test_another_table_beside_ours_is_not_widened(fill):
    book = workbook([["qty", "price", "total", None, "k", "v"], [3, 4.5, None, None, "a", 1]])
    for name, cells in {"Ours": "A1:C2", "Other": "E1:F2"}.items():
        book.active.add_table(Table(displayName=name, ref=cells))
    _, sheet = fill(book, PRODUCT, "--input=qty", "--input=price", "--output=total")
    assert sheet.tables["Other"].ref == "E1:F2"


@pytest.mark.parametrize(
    "marks",
    [
        ["0.9,call back", "0.3,VIP"],
        ["0.8,", "0.3,"],
        ["0.968,", ",rush order"],
        ["0.5,check: the examples are too few to be sure. Bob agrees", ","],
    ],
)
def test_text_that_we_did_not_write_is_never_replaced(l3, tmp_path, marks):
    rows = ["name,big,confidence,note", f"ann,ANN,{marks[0]}", f"bo,,{marks[1]}"]
    (table := tmp_path / "0.csv").write_text("\n".join(rows))
    for run in 1, 2:  # the second replaces the columns that the first had to add
        flags = "--description=name in capitals", "--output=big", f"--out={tmp_path}/{run}.csv"
        assert l3("infer", "--model=edits", table, *flags).status == 0
        table = tmp_path / f"{run}.csv"
        header, *written = csv.reader(table.read_text().splitlines())
        assert header[2:] == ["confidence", "note", "confidence_2", "note_2"]
        assert [",".join(row[2:4]) for row in written] == marks
