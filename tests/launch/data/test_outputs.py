import csv
import gzip
import json
import signal
import types
from pathlib import Path

import openpyxl
import pytest

from launch import UserError
from launch.sheets import writing
from launch.sheets.layouts import Layout
from launch.sheets.tables import read_whole_table
from launch.sheets.write_back import OwnColumns, write_back, write_json_back

TEXT = Layout(("text",), prose=True)
OWN = OwnColumns(
    ("size", "share"), "part_.*", lambda name, cell: name != "share" or cell[0].isdigit()
)


def scored(source, out):
    """Adds each text's length."""
    table = read_whole_table(source, TEXT)
    lengths = {line: [len(text)] for line, (text,) in table.selected()}
    write_back(out, table, ["size"], lengths)
    return out


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        (
            "a.csv",
            'Mine\nid;Text\n007; é \n8;\n\n=1+1;"a;\nb"\n-5\n\n',
            '\ufeffMine;;\nid;Text;size\n007; é ;1\n8;;\n\n\'=1+1;"a;\nb";4\n-5;;\n',
        ),
        ("a.csv", "sep=|\ntext|size\nab|x\n", "sep=|\ntext|size|size_2\nab|x|2\n"),
        ("a.csv", 'text\n"a, b"\ntext\n', 'text,size\n"a, b",4\ntext,4\n'),
        ("a.tsv", 'text\tid\n"a\t1\nb"\t2\n', 'text\tid\tsize\n"a\t1\t2\nb"\t2\t2\n'),
    ],
)
def test_a_table_comes_back_as_it_was(tmp_path, name, given, expected):
    (tmp_path / name).write_text(given, "utf-8")
    assert scored(tmp_path / name, tmp_path / f"out_{name}").read_text("utf-8") == expected


def test_a_workbook_keeps_its_types_and_gets_no_formula(tmp_path):
    book = openpyxl.Workbook()
    for row in ["id", "text"], ["007", "=1+1"], [7, "a_x001B_"]:
        book.active.append(row)
    book.active["B2"].data_type, book.active["A3"].number_format = "s", "000"
    book.save(source := tmp_path / "a.xlsx")
    sheet = openpyxl.load_workbook(scored(source, tmp_path / "out.xlsx")).active
    assert list(sheet.values) == [("id", "text", "size"), ("007", "=1+1", 4), (7, "a_x001B_", 2)]
    assert (sheet["B2"].data_type, sheet["A3"].number_format) == ("s", "000")
    lines = scored(source, tmp_path / "out.csv").read_text().splitlines()
    assert lines == ["id,text,size", "007,'=1+1,4", "007,a\x1b,2"]


def test_json_lines_keep_their_spelling(tmp_path):
    objects = {1: '{"n":1.10, "text":"é"} ', 3: "{}"}
    write_json_back(tmp_path / "a.jsonl", objects, ["size"], {1: [1]}, OWN)
    expected = '{"n":1.10, "text":"é", "size": 1}\n{"size": null}\n'
    assert (tmp_path / "a.jsonl").read_text("utf-8") == expected
    write_json_back(tmp_path / "a.csv", objects, ["size"], {1: [1]}, OWN)
    assert (tmp_path / "a.csv").read_text("utf-8-sig") == "n,text,size\n1.1,é,1\n,,\n"


def test_a_fresh_table(tmp_path):
    rows = [{"text": "@a(", "p": -1e-09}, {"text": ["b"], "p": float("nan")}]
    writing.write_rows(tmp_path / "a.tsv", rows)
    assert (tmp_path / "a.tsv").read_text() == 'text\tp\n\'@a(\t-1e-09\n"[""b""]"\t\n'
    writing.write_rows(tmp_path / "a.jsonl.gz", rows)
    lines = gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines()
    assert list(map(json.loads, lines)) == [rows[0], {"text": ["b"], "p": None}]


def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        writing.write_rows(tmp_path / "a.csv", [{"a": 1}])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_cell_too_long_for_excel_is_not_cut(tmp_path):
    with pytest.raises(UserError, match="32,767 characters"):
        writing.write_rows(tmp_path / "a.xlsx", [{"a": "x" * 40_000}])


HARMLESS = [
    *("+44 20 7946 0958", "+1-202-555-0143", "+1 (202) 555-0143 x12", "+49 (0)30/123456"),
    *("-3.5%", "-1,234.50", "-1 234,50 €", "-$20", "-R$ 20", "-USD 5", "-.5", "+2 kg", "-4 °C"),
    *("-1e-09", "-05:00", "@ada", "@ada_l.1", "-", "--", "+", "=", "+/-", " - "),
    *("+/-5", "-5 km/h", "-45.10 US$", "-½", "+1-800-FLOWERS", "+1 555 #12", "+1 555; +1 556"),
]
FORMULAS = [
    *("=1+1", "=A1", "+1+1", "-2*3", "-A1", "@SUM(A1)", "+SUM(1)", " =1", '"=1', "＝1"),
    *("-2+3+cmd|' /C calc'!A0", "-1-NOW()", "-USD(1)", "+5 (NOW())", "-1 x(2)", "@a|b!c"),
]


def test_only_cells_that_could_run_get_an_apostrophe(tmp_path):
    writing.write_rows(out := tmp_path / "a.csv", [{"a": cell} for cell in HARMLESS + FORMULAS])
    _, *cells = (cell for (cell,) in csv.reader(out.read_text("utf-8-sig").splitlines()))
    assert cells == HARMLESS + ["'" + cell for cell in FORMULAS]


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("text,size,share,id\nab,9,0.1,x\n,9,1,y\n", "text,size,share,id\nab,2,0.5,x\n,,,y\n"),
        ("text,size,size_2,share\nab,L,9,0.1\n", "text,size,size_2,share\nab,L,2,0.5\n"),
        ("text,size,share,part_a\nab,9,0.1,7\n", "text,size,share,part_a\nab,2,0.5,\n"),
        ("text,size,share\nab,L,half\n", "text,size,share,size_2,share_2\nab,L,half,2,0.5\n"),
    ],
)
def test_an_earlier_runs_columns_are_replaced_and_the_users_are_not(tmp_path, given, expected):
    (source := tmp_path / "a.csv").write_text(given)
    table = read_whole_table(source, TEXT)
    write_back(out := tmp_path / "b.csv", table, OWN.pair, {2: [2, 0.5]}, None, OWN.in_table(table))
    assert out.read_text() == expected


def test_an_earlier_runs_fields_are_replaced(tmp_path):
    objects = {1: '{"n":1.10, "size": 9, "share": 0.1, "part_a": 7}'}
    write_json_back(out := tmp_path / "a.jsonl", objects, OWN.pair, {1: [2, 0.5]}, OWN)
    assert out.read_text() == '{"n":1.10, "size": 2, "share": 0.5}\n'


@pytest.mark.skipif(not hasattr(signal, "SIGHUP"), reason="Windows ends a process with no signal")
def test_sigterm_during_a_write_leaves_a_whole_file_and_nothing_else(tmp_path, python):
    program = f"""
import pathlib, signal
from launch.data.files import write_whole
write = pathlib.Path.write_bytes
pathlib.Path.write_bytes = lambda *given: (write(*given), signal.raise_signal(signal.SIGTERM))
write_whole(pathlib.Path({str(tmp_path / "a.csv")!r}), b"new")
"""
    assert python("-c", program).status == -signal.SIGTERM
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.csv", "new")]


@pytest.mark.parametrize(("flags", "cause"), [(1, "Read-only file system"), (0, "Permission")])
def test_an_output_that_cannot_be_written_names_the_cause(l3, tmp_path, monkeypatch, flags, cause):
    monkeypatch.setattr("os.access", lambda *_: False)
    monkeypatch.setattr("os.statvfs", lambda _: types.SimpleNamespace(f_flag=flags))
    assert l3("report", "strings", f"--out={tmp_path}/page.html").is_refusal(cause)
