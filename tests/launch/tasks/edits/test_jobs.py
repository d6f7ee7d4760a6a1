"""Headers, columns and rows that are no data, where looks decide and nothing is searched."""

import csv
import re

import openpyxl
import pytest

from launch import UserError
from launch.tasks.edits.config import InferFlags
from launch.tasks.edits.jobs import read_jobs

HEADER = "name,amount,label\n"
BODY = "Ann Lee,12.50,LEE\nBo Diaz,300.25,DIAZ\nCy Wu,41.75,WU\nDi Ng,18.10,\nEd Ho,7.40,\n"


def no_search(*_, **__):
    raise AssertionError("the table's looks should have settled it")


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def run(text, **flags):
        path = tmp_path / f"table.{request.param}"
        if request.param == "csv":
            path.write_text(text, "utf-8")
        else:
            book = openpyxl.Workbook()
            for row in csv.reader(text.splitlines()):
                book.active.append([cell or None for cell in row])
            book.save(path)
        return read_jobs(path, InferFlags(**flags), no_search)[0]

    return run


def job(sheet):
    """The output's name, the examples' outputs, and the first cell of each row to fill in."""
    name = (*sheet.table.header, None)[sheet.output]
    outputs = [example.output for example in sheet.column.examples.values()]
    return name, outputs, [row[0] for row in sheet.column.unfilled.values()]


@pytest.mark.parametrize(
    ("text", "set_aside"),
    [
        (HEADER + BODY, []),
        ((HEADER + BODY).replace("\n", ",\n"), []),
        (HEADER.replace("\n", ",Checked by\n") + BODY.replace("\n", ",\n"), []),
        ("Staff report,,\n,,\n" + HEADER + BODY, []),
        ("# Exported: 2024-10-14\n# Source: here\n" + HEADER + BODY, []),
        ("Exported,2024-10-14\nSource,payroll\n" + HEADER + BODY, []),
        ("Exported,2024-10-14,by Ann\n\n" + HEADER + BODY, []),
        ("Details,Values,\n" + HEADER + BODY, []),
        ("```csv\n" + HEADER + BODY + "```\n", []),
        (HEADER + BODY.replace("\nDi", f"\n{HEADER}Di"), []),
        (HEADER + "Name,Betrag,Label\n" + BODY, ["a second header row"]),
        (HEADER + ",-,\n" + BODY, ["a row of units"]),
        (HEADER + ",$,\n" + BODY, ["a row of units"]),
        (HEADER + "(text),(EUR),(text)\n" + BODY, ["a row of units"]),
        ("name,label\n(text),(text)\n" + re.sub(r",[\d.]+", "", BODY), ["a row of units"]),
        (HEADER + BODY + "Total,380.00,\n", ["a total row"]),
        (HEADER + BODY + "Total,380.00,,before tax\n", ["a total row"]),
        (HEADER + BODY + "\nGrand total:,380.00,5\n", ["a total row"]),
        (HEADER + BODY + "Total pay,380,\nAverage,76,\n", ["a total row"] * 2),
        (HEADER + BODY + ",380.00,\n", ["a total row"]),
        (HEADER + BODY.replace("\nDi", "\nSubtotal,354.50,\nDi"), ["a total row"]),
    ],
)
def test_a_table_gives_the_same_job_whatever_surrounds_it(read, text, set_aside):
    sheet = read(text)
    assert job(sheet) == ("label", ["LEE", "DIAZ", "WU"], ["Di Ng", "Ed Ho"])
    assert list(sheet.set_aside.values()) == set_aside


@pytest.mark.parametrize(
    "text",
    [
        HEADER + BODY.replace("12.50", "n/a"),
        HEADER + BODY.replace("12.50", "free"),
        HEADER + BODY.replace("12.50", ""),
        HEADER + BODY.replace("Di Ng", "Total"),
        HEADER + BODY.replace("Ed Ho", "Total Recall"),
        HEADER + BODY.replace("Ed Ho", ""),
        "input,output\nname,Name\nemail,Email\nzip,Zip\ncity,\ntotal,\n",
    ],
)
def test_rows_of_data_are_not_set_aside(read, text):
    sheet = read(text, output=["output" if text.startswith("input") else "label"])
    assert (len(sheet.column.examples), len(sheet.column.unfilled)) == (3, 2)


@pytest.mark.parametrize("header", ["yes", "guess"])
@pytest.mark.parametrize("words", ["alpha beta input gamma", "output input alpha beta"])
def test_the_word_input_in_a_list_is_no_header(read, header, words):
    sheet = read("\n".join(["word", *words.split()]), header=header, description="the text")
    assert job(sheet) == (None, [], words.split())


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        (
            "name,surname\nAnn Lee\nBo Wu\n",
            {"description": "x"},
            ("surname", [], ["Ann Lee", "Bo Wu"]),
        ),
        ("name,\nAnn Lee,LEE\nBo Wu,\n", {}, ("", ["LEE"], ["Bo Wu"])),
        ("Ann Lee,LEE\nBo Wu\nCy Ng\n", {}, ("column 2", ["LEE"], ["Bo Wu", "Cy Ng"])),
        ("My list\n\ninput\nAnn\n", {"description": "x"}, (None, [], ["Ann"])),
        (
            "pin,mode,kind\nA1,input,input\nA2,input,output\n",
            {"description": "x"},
            (None, [], ["A1", "A2"]),
        ),
        ("By,Ann\nOn,Monday\ninput,output\na,A\nb,\n", {}, ("output", ["A"], ["b"])),
    ],
)
def test_short_rows_and_titles(read, text, flags, expected):
    assert job(read(text, **flags)) == expected


def test_commas_under_a_header_of_one_cell_are_text_or_are_named(tmp_path):
    def read(header, **flags):
        (tmp_path / "a.csv").write_text(f"{header}\nLee, Ann\nCher\nWu, Cy\n")
        return read_jobs(tmp_path / "a.csv", InferFlags(description="x", **flags), no_search)[0]

    expected = None, [], ["Lee, Ann", "Cher", "Wu, Cy"]
    assert job(read("name")) == job(read("Guests", input=["guests"])) == expected
    with pytest.raises(UserError, match=re.escape("a comma splits line 2")):
        read("Guests")


def test_which_sheet_and_columns_of_a_workbook_are_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in (
        ["name", "secret", "label", "check"],
        ["Ann", "a", "A", "=C2"],
        ["Bo", "b", None, "=C3"],
    ):
        sheet.append(row)
    sheet.column_dimensions["B"].hidden = True
    book.save(path := tmp_path / "a.xlsx")
    assert read_jobs(path, InferFlags(), no_search)[0].inputs == [0]
    assert read_jobs(path, InferFlags(input=["secret"]), no_search)[0].inputs == [1]
