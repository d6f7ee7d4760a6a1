import gzip
import json
from pathlib import Path

import openpyxl
import pytest

from launch import UserError
from launch.data import outputs
from launch.data.tables import Layout, read_whole_table

TEXT = Layout(("text",), prose=True)


def scored(source, out):
    """Adds each text's length."""
    table = read_whole_table(source, TEXT)
    lengths = {line: [len(text)] for line, (text,) in table.selected()}
    outputs.write_back(out, table, ["size"], lengths)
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
    outputs.write_json_back(tmp_path / "a.jsonl", objects, ["size"], {1: [1]})
    expected = '{"n":1.10, "text":"é", "size": 1}\n{"size": null}\n'
    assert (tmp_path / "a.jsonl").read_text("utf-8") == expected
    outputs.write_json_back(tmp_path / "a.csv", objects, ["size"], {1: [1]})
    assert (tmp_path / "a.csv").read_text("utf-8-sig") == "n,text,size\n1.1,é,1\n,,\n"


def test_a_fresh_table(tmp_path):
    rows = [{"text": "@a", "p": -1e-09}, {"text": ["b"], "p": float("nan")}]
    outputs.write_rows(tmp_path / "a.tsv", rows)
    assert (tmp_path / "a.tsv").read_text() == 'text\tp\n\'@a\t-1e-09\n"[""b""]"\t\n'
    outputs.write_rows(tmp_path / "a.jsonl.gz", rows)
    lines = gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).splitlines()
    assert list(map(json.loads, lines)) == [rows[0], {"text": ["b"], "p": None}]


def test_an_interrupted_write_leaves_the_old_file_alone(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (tmp_path / "a.csv").write_text("old")
    monkeypatch.setattr(Path, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt):
        outputs.write_rows(tmp_path / "a.csv", [{"a": 1}])
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_cell_too_long_for_excel_is_not_cut(tmp_path):
    with pytest.raises(UserError, match="32,767 characters"):
        outputs.write_rows(tmp_path / "a.xlsx", [{"a": "x" * 40_000}])
