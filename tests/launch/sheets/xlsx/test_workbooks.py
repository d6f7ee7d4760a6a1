import datetime
import re
import zipfile

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from launch import UserError
from launch.sheets.layouts import Layout
from launch.sheets.tables import read_whole_table
from launch.sheets.write_back import write_back

SHEET = "xl/worksheets/sheet1.xml"
COLUMNS = Layout(("input", "output"))


def book_of(*rows, **formats):
    """Formats are given by the column's letter."""
    book = openpyxl.Workbook()
    for row in ["input", "output"], *rows:
        book.active.append(row)
    for letter, code in formats.items():
        for cell in book.active[letter][1:]:
            cell.number_format = code
    return book


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


@pytest.fixture
def saved(tmp_path):
    """Saves a workbook, replaces patterns in all its parts, and reads it."""

    def save(book, *replacements, sheet=""):
        book.save(path := tmp_path / "in.xlsx")
        parts = parts_of(path)
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in parts.items():
                for pattern, replacement in replacements:
                    text = re.sub(pattern, replacement, text)
                archive.writestr(name, text)
        return read_whole_table(path, COLUMNS, sheet)

    return save


@pytest.fixture
def filled(tmp_path):
    """Fills in these lines of the output column, adds a column, and gives the new file."""

    def fill(table, cells, name="out.xlsx"):
        write_back(tmp_path / name, table, ["mark"], dict.fromkeys(cells, (0.5,)), {1: cells})
        return tmp_path / name

    return fill


def storing(value):
    return r"</f><v ?/>|</f><v></v>", f"</f><v>{value}</v>"


def inputs(table):
    return [row.cells[0] for row in table.selected()]


def test_cells_are_read_as_they_are_shown(saved):
    book = book_of([12345678], [45000], [45000], [45000.5], [10**18 + 1])
    for line, code in enumerate(["000-00-0000", "0.00", "mm-dd-yy", "m/d/yy h:mm"], 2):
        book.active.cell(line, 1).number_format = code
    table = saved(book, ('xf numFmtId="2"', 'xf numFmtId="31"'), (r"1e\+18", str(10**18 + 1)))
    shown = ["012-34-5678", "2023年3月15日", "2023-03-15", "2023-03-15 12:00", str(10**18 + 1)]
    assert inputs(table) == shown


def test_a_format_that_cannot_be_shown_is_refused_only_where_it_is_read(saved):
    assert inputs(saved(book_of(["a", "b", 45000], C="[$-411]ge.m.d"))) == ["a"]
    with pytest.raises(UserError, match=r"A2 has the number format \[\$-411\]ge.m.d"):
        inputs(saved(book_of([45000], A="[$-411]ge.m.d")))


def test_formulas_give_their_values_unless_they_were_never_calculated(saved, filled):
    book = book_of(["=B2*2", 1])
    assert inputs(saved(book, storing(2))) == ["2"]
    assert inputs(saved(book, storing(0), ('fullCalcOnLoad="1"', ""))) == ["0"]
    for replacements in [], [storing(0)]:
        with pytest.raises(UserError, match="A2 holds a formula that has not been calculated"):
            inputs(saved(book, *replacements))
    with pytest.raises(UserError, match="C2 holds a formula that has not been calculated"):
        filled(saved(book_of(["a", None, "=A2"]), storing(0)), {2: "b"}, "out.csv")


def test_a_cell_merged_over_several_rows_is_seen_in_each(saved):
    book = book_of(["North", "a"], [None, "b"], ["South", "c"])
    book.active.merge_cells("A2:A3")
    assert inputs(saved(book)) == ["North", "North", "South"]


def test_a_sheet_is_picked_by_name_or_number(saved):
    book = book_of(["first"])
    book.copy_worksheet(book.active).title = "Later"
    book["Later"]["A2"] = "second"
    assert [inputs(saved(book, sheet=name)) for name in ("", "LATER", "2")] == [
        *(["first"], ["second"], ["second"])
    ]
    with pytest.raises(UserError, match=r"Did you mean Later\?"):
        saved(book, sheet="Latter")


def test_entities_are_refused(saved):
    with pytest.raises(UserError, match="not plain XML"):
        saved(book_of(["a"]), ("<worksheet", '<!DOCTYPE a [<!ENTITY b "c">]><worksheet'))


STRICT = "http://schemas.openxmlformats.org/spreadsheetml/2006", "http://purl.oclc.org/ooxml/x"
PREFIXED = [
    (r"<worksheet xmlns=(\S+?\")", r"<worksheet xmlns:x=\1 xmlns=\1"),
    (r"<(/?)(row|c|is|t|v)\b", r"<\1x:\2"),
]


@pytest.mark.parametrize(
    "replacements",
    [
        [STRICT],
        PREFIXED,
        [(r' r="[A-Z]*\d+"', "")],
        [("<t>b</t>", "<t><![CDATA[b]]></t>"), ("</c>", "</c>\n<!-- </row><c/> -->")],
        [("<t>b</t>", '<r><t>b</t></r><rPh sb="0" eb="1"><t>reading</t></rPh>')],
    ],
)
def test_each_spelling_of_a_sheet_is_read_and_filled_in(saved, filled, replacements):
    table = saved(book_of(["a", "A"], ["b"]), *replacements)
    again = read_whole_table(filled(table, {3: "<B> & _x0041_\x1b"}), COLUMNS)
    assert again.header == ("input", "output", "mark")
    assert [row.cells for row in again.rows] == [("a", "A"), ("b", "<B> & _x0041_\x1b", "0.5")]


def test_all_but_the_new_cells_stays_as_it_was(saved, filled):
    book = book_of(["a", "A", "=LEN(A2)"], ["b", None, "=LEN(A3)"])
    sheet, chart = book.active, BarChart()
    chart.add_data(Reference(sheet, 3, 2, 3, 3))
    sheet.add_chart(chart)
    sheet.merge_cells("A6:B6")
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["D"].hidden = True
    book.create_sheet("Other")["A1"] = "kept"
    table = saved(book, storing(1))
    before, after = parts_of(table.original.path), parts_of(out := filled(table, {3: "B"}))
    assert [name for name in before if before[name] != after[name]] == [SHEET]
    without_new = re.sub(r'<c r="(B3|E1|E3)".*?</c>|<dimension.*?>', "", after[SHEET])
    assert without_new == re.sub("<dimension.*?>", "", before[SHEET])
    stored = openpyxl.load_workbook(out, read_only=True, data_only=True).active
    assert list(stored.values)[2] == ("b", "B", 1, None, 0.5)


@pytest.mark.parametrize(
    ("example", "code", "text", "value"),
    [
        (12.5, "#,##0.00", "1,800.50", 1800.5),
        (0.5, "0%", "7%", 0.07),
        (datetime.date(2021, 2, 4), "dd/mm/yyyy", "05/06/2021", datetime.datetime(2021, 6, 5)),
        (True, "General", "FALSE", False),
        (12, "General", "007", "007"),
        ("12", "@", "13", "13"),
        (None, "0.00", "1.50", 1.5),
        (None, "General", "=1+1", "=1+1"),
    ],
)
def test_new_cells_take_the_examples_type_and_format(saved, filled, example, code, text, value):
    book = book_of(["a", example], ["b"], B=code)
    if example is not None:
        book.active["B2"].font, book.active["B3"].style = Font(bold=True), "Normal"
    cell = openpyxl.load_workbook(filled(saved(book), {3: text})).active["B3"]
    assert (cell.value, type(cell.value), cell.number_format) == (value, type(value), code)
    assert cell.data_type != "f" and bool(cell.font.bold) == (example is not None)


def test_a_year_of_two_digits_keeps_its_century(saved, filled):
    born, due = datetime.datetime(1935, 7, 4), datetime.datetime(2035, 7, 4)
    table = saved(book_of([due, due], [born], ["1935"], A="d-mmm-yy", B="d-mmm-yy"))
    assert inputs(table) == ["4-Jul-35", "4-Jul-1935", "1935"]
    sheet = openpyxl.load_workbook(filled(table, {3: "4-Jul-35", 4: "4-Jul-35"})).active
    assert (sheet["B3"].value, sheet["B4"].value) == (born, due)


def test_cells_that_only_look_empty_are_not_overwritten(saved, filled):
    book = book_of(["a", '=""'], ["b", 0], ["c"], ["d"], B="0;-0;;@")
    book.active.merge_cells("A4:B4")
    table = saved(book, ('<c r="B2"', '<c r="B2" t="str"'))
    sheet = openpyxl.load_workbook(filled(table, dict.fromkeys(range(2, 6), "new"))).active
    assert [cell.value for cell in sheet["B"][1:]] == ['=""', 0, None, "new"]


def test_only_formulas_that_read_the_new_cells_lose_their_old_values(saved, filled):
    book = book_of(["a", 1], ["b"], ["c"])
    book.active.title = "Pay's"
    book.active.add_table(Table(displayName="Pay", ref="A1:B4"))
    book.defined_names["paid"] = DefinedName("paid", attr_text="'Pay''s'!$B$2:$B$9")
    stale = ["=A2*2", "=SUM('Pay''s'!B:B)", "=SUM(paid)", "=SUM(Pay[output])", "=A1+1"]
    fresh = ["='Pay''s'!B2", "=B3", "=COUNTA(Pay[input])", "=\"'Pay''s'!B3\"", "=LOG10(5)"]
    other = book.create_sheet("Other")
    for formula in stale + fresh:
        other.append([formula])
    out = filled(saved(book, storing(7), ("<calcPr[^>]*>", "")), {3: "2", 4: "3"})
    values = [value for (value,) in openpyxl.load_workbook(out, data_only=True)["Other"].values]
    assert values == [None] * len(stale) + [7] * len(fresh)
    again = openpyxl.load_workbook(out)
    assert [formula for (formula,) in again["Other"].values] == stale + fresh
    assert '</definedNames><calcPr fullCalcOnLoad="1"/>' in parts_of(out)["xl/workbook.xml"]


def test_a_shared_formula_is_followed_into_each_of_its_cells(saved, filled):
    book = book_of(["a", 1, "=B2*2"], ["b", None, "=B3*2"])
    first = r"<f>B2\*2", '<f t="shared" si="0" ref="C2:C3">B2*2'
    table = saved(book, storing(2), first, (r"<f>B3\*2</f>", '<f t="shared" si="0"/>'))
    sheet = openpyxl.load_workbook(filled(table, {3: "5"}), data_only=True).active
    assert sheet["C3"].value is None


def test_a_table_and_its_filter_take_in_the_new_column(saved, filled):
    book = book_of(["a", "A"], ["b"])
    book.active.add_table(Table(displayName="Words", ref="A1:B3"))
    table = openpyxl.load_workbook(filled(saved(book), {3: "B"})).active.tables["Words"]
    assert (table.ref, table.autoFilter.ref) == ("A1:C3", "A1:C3")
    assert table.column_names == ["input", "output", "mark"]


def test_a_formatted_cell_in_the_last_row_adds_no_rows(saved, filled):
    book = book_of(["a", "A"], ["b"])
    book.active.cell(2**20, 1).number_format = "0.00"
    table = saved(book)
    assert len(table.original.rows) == 3
    assert filled(table, {3: "B"}, "out.csv").read_text() == "input,output,mark\na,A,\nb,B,0.5\n"
    assert '<row r="1048576">' in parts_of(filled(table, {3: "B"}))[SHEET]
