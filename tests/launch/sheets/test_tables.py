import datetime
import gzip

import openpyxl
import pytest

from launch import UserError
from launch.data import files
from launch.sheets.layouts import Layout
from launch.sheets.tables import read_whole_table

ROWS = [("null", "NA"), ("007", "čaj"), ("fill", "")]
CLEAN = "input,output\nnull,NA\n007,čaj\nfill,\n"


def read_table(path, columns):
    return read_whole_table(path, Layout(tuple(columns))).selected()


def read(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, ("input", "output"))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "; "),
        "sep=|\r\n" + CLEAN.replace(",", "|"),
        '"sep=;"\nnull;NA\n007;čaj\nfill;',
        'input,output,note\nnull,NA,"two\nlines"\n007,čaj,\nfill,,\n',
        "null,NA\n007,čaj\nfill",
        "null\tNA\t\n\n007\tčaj\n\t\nfill\n",
        'My words, 2nd try\n\n"Input"; "OUTPUT"\n"null"; "NA"\n;\n007;čaj\nfill;\n',
        "id,output,input\n1,NA,null\n2,čaj,007\n3,,fill\n4,,\n",
        "input,output\nnull,NA\ninput,output\n007,čaj\nfill,\n",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert [row.cells for row in read(tmp_path, content)] == ROWS


def test_rows_know_their_lines(tmp_path):
    assert [row.line for row in read(tmp_path, "\na,b\n\nc,d\n")] == [2, 4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "empty"),
        ("a,b\nc,d,e\n", "line 2: more than 2 cells"),
        ("input,output\nc,d,e\n", "line 2: more cells than the header"),
        ("input,output,output\n", "two columns are named output"),
        ('a,b\n"c,d\ne,f\n', "line 2: a quote is not closed"),
        ('a,b\nc,"d', "line 2: a quote is not closed"),
        ('input,output,note\na,b,"c\n', "line 2: a quote is not closed"),
        ('input,output,note\na,b,"c\nd,e,5"\n', "line 2: a quote is not closed until line 3"),
        ("a,b;c\n", "commas or semicolons"),
        ("a,b\ncafé,x\n".encode("cp1252"), "line 2: not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("a,b".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_another_kind_of_workbook_is_named(tmp_path):
    (path := tmp_path / "old.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(UserError, match=r"only \.xlsx is read"):
        read_table(path, ["input"])


def test_a_file_past_the_size_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(UserError, match="larger than the limit"):
        read(tmp_path, CLEAN)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def cells(path, *columns):
    return [row.cells for row in read_table(path, columns or ("input", "output"))]


def test_a_packed_table_is_read_up_to_the_limit_on_its_unpacked_size(tmp_path, monkeypatch):
    packed = gzip.compress(("\ufeff" + CLEAN + "\n" * 5000).replace("\n", "\r\n").encode())
    (path := tmp_path / "table.csv.GZ").write_bytes(packed)
    assert cells(path) == ROWS
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 5000)
    with pytest.raises(UserError, match="unpacked, the file is larger"):
        cells(path)
    path.write_bytes(packed[:30])
    with pytest.raises(UserError, match=r"not a whole \.gz"):
        cells(path)


def test_a_workbook_gives_the_sheet_with_the_header(tmp_path):
    rows = [
        ["Input", "Output"],
        [],
        [7.0, True],
        [datetime.date(2024, 2, 1), "=) nice"],
        ["a\nb", 0.5],
    ]
    path = workbook(tmp_path / "book.xlsx", notes=[["read me"]], words=rows)
    assert read_table(path, ("input", "output")) == [
        (3, ("7", "TRUE")),
        (4, ("2024-02-01", "=) nice")),
        (5, ("a\nb", "0.5")),
    ]


def test_workbooks_that_are_refused(tmp_path, monkeypatch):
    (tmp_path / "text.xlsx").write_text(CLEAN)
    with pytest.raises(UserError, match=r"not an \.xlsx workbook"):
        cells(tmp_path / "text.xlsx")
    path = workbook(tmp_path / "book.xlsx", words=[["a" * 30_000, "b"]])
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 2 * path.stat().st_size)
    with pytest.raises(UserError, match="unpacked, the file is larger"):
        cells(path)


@pytest.mark.parametrize(
    ("content", "columns", "expected"),
    [
        ('"2","a, b",x\n"1",c,y\n', ("2",), [("a, b",), ("c",)]),
        ("id,review,stars\n7,good,5\n", ("2", "stars"), [("good", "5")]),
        (",0,1,2\n0,a,b,c\n", ("1", "2"), [("b", "c")]),  # the names that pandas gives
    ],
)
def test_columns_by_number(tmp_path, content, columns, expected):
    (tmp_path / "table.csv").write_text(content)
    assert cells(tmp_path / "table.csv", *columns) == expected


@pytest.mark.parametrize("row", ["{label},{text}", "{text},{label}", "{number},{text},{label}"])
def test_stray_quotes_in_prose_swallow_no_rows(tmp_path, row):
    texts = ["text", "good", "bad", '"so good', "dull", 'a 12"', "fine", "poor"]
    labels = ["label", *"1010110"]
    lines = [row.format(number=n, text=text, label=labels[n]) for n, text in enumerate(texts)]
    (path := tmp_path / "table.csv").write_text("\n".join(lines))
    layout = Layout(("text", "label"), prose=True)
    with pytest.raises(UserError, match="line 4: a quote is not closed until line 6"):
        read_whole_table(path, layout)
    rows = read_whole_table(path, layout._replace(quotes="stray")).selected()
    assert [row.cells[0] for row in rows] == texts[1:]
    assert len(read_whole_table(path, layout._replace(quotes="trusted")).rows) == 5


def test_prose_with_commas_on_each_line_is_one_cell(tmp_path):
    (path := tmp_path / "table.csv").write_text('label,text\n1,a\n0,"Dear sir, no\nYours, Al"\n')
    assert len(read_whole_table(path, Layout(("text", "label"), prose=True)).rows) == 2
