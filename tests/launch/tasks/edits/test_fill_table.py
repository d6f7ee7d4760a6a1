import csv
import re
from pathlib import Path

import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName

ROOT = Path(__file__).parents[4]
DONE = "Ann Lee,LEE\nBo van Diaz,DIAZ\nCy Wu,WU\n"
WIDE = "id;First;Last;Login\n1;Ann;Lee;alee\n2;Bo;Diaz;bdiaz\n3;Cy;Wu;cwu\n4;Di;Ng;\n"


@pytest.fixture
def fill(l3, tmp_path):
    def run(text, *flags):
        (tmp_path / "table.csv").write_text(text, "utf-8")
        return l3("infer", "--model=edits", tmp_path / "table.csv", *flags)

    return run


def outputs(done):
    return [row["output"] for row in done.json["predictions"]]


def test_the_manuals_example_prints_what_it_shows(l3):
    page = (ROOT / "docs/l3/edits.md").read_text("utf-8")
    shown = re.search(r"```\n(Filling in .*?)```", page, re.S)
    printed = l3("infer", "--model=edits", ROOT / "examples/people.csv").out
    assert re.sub(r"\s+", " ", printed).startswith(re.sub(r"\s+", " ", shown[1]))


def test_the_json_has_the_fields_of_strings_and_its_english_can_be_reused(fill):
    report = fill(f"input,output\n{DONE}Di Ng,\n42,\n", "--json").json
    shared = {"description", "searched", "examples", "fitted", "missed", "alternatives"}
    assert report.keys() > {*shared, "predictions"}
    filled, empty = report["predictions"]
    assert (filled["input"], filled["output"], filled["line"]) == ("Di Ng", "NG", 5)
    assert 0.5 < filled["confidence"] <= 1
    assert empty["output"] in ("", "42") and empty["note"] and report["next_row"] == empty
    again = fill("input\nEd Ho\n", f"--description={report['description']}", "--json")
    assert (outputs(again), again.json["searched"]) == (["HO"], False)


@pytest.mark.parametrize(
    ("text", "flags", "examples", "inputs"),
    [
        (f"{DONE}Di Ng\n", (), 3, ["column 1"]),
        (f"Di Ng,\n{DONE}", (), 3, ["column 1"]),
        (f"Person,Shout\n{DONE}Di Ng,\n", (), 3, ["Person"]),
        (f"Staff list\n\nPerson,Shout\n{DONE}Di Ng,\n", (), 3, ["Person"]),
        (f"Values,\nKunde,Ruf\n{DONE}Di Ng,\n", (), 3, ["Kunde"]),
        (f"name,\n{DONE}Di Ng,\n", (), 3, ["name"]),
        (f"{DONE}Di Ng,\n", ("--header=yes",), 2, ["Ann Lee"]),
        (f"A,B\n{DONE}Di Ng,\n", ("--input=1", "--output=b"), 3, ["A"]),
        ("x,OUTPUT,Input\n1,LEE,Ann Lee\n2,DIAZ,Bo Diaz\n3,,Di Ng\n", (), 2, ["Input"]),
        ("Person\nDi Ng\n", ("--description=surname in capitals", "--input=person"), 0, ["Person"]),
        ("Full name\nDi Ng\n", ("--description=surname in capitals",), 0, ["Full name"]),
        ("Di Ng\n", ("--description=surname in capitals",), 0, ["column 1"]),
    ],
)
def test_columns_and_headers(fill, text, flags, examples, inputs):
    done = fill(text, *flags, "--json")
    assert outputs(done) == ["NG"]
    assert (done.json["examples"], done.json["input_columns"]) == (examples, inputs)


def test_several_columns_are_written_back_with_marks(fill, tmp_path):
    out = tmp_path / "filled.csv"
    done = fill(WIDE + "5;;;\n", "--input=first", "--input=3", f"--out={out}", "--json")
    assert done.json["predictions"][0]["input"] == ["Di", "Ng"]
    assert 'column "Last"' in done.json["description"]
    header, first, *_, filled, blank = csv.reader(out.read_text().splitlines(), delimiter=";")
    assert header == ["id", "First", "Last", "Login", "confidence", "note"]
    assert (first[3:], filled[3]) == (["alee", "", ""], "dng")
    assert blank[3:] == ["", "0.0", "the input is blank"]


def test_a_workbook_gets_a_new_column_that_stays_text(l3, tmp_path):
    book = openpyxl.Workbook()
    for row in ["Имя", "n"], ["Ян", 1.5]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    flags = '--description="=", then n times 2', "--output=sum", f"--out={tmp_path}/out.xlsx"
    assert l3("infer", "--model=edits", tmp_path / "in.xlsx", *flags).status == 0
    header, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active.rows
    assert [cell.value for cell in header] == ["Имя", "n", "sum", "confidence", "note"]
    assert ([cell.value for cell in row[:3]], row[2].data_type) == (["Ян", 1.5, "=3"], "s")


def test_each_missed_example_is_marked_in_the_file(fill, tmp_path):
    rows = [f"order {n} sent,#{n}" for n in range(1000, 1050)]
    rows[7], rows[30] = "order 1007 sent,#1070", "order 1030 sent,later"
    fill("\n".join(["input,output", *rows, "order 2345 sent,"]), f"--out={tmp_path}/out.csv")
    lines = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert [line for line in lines if "check" in line] == [
        'order 1007 sent,#1070,,"check: a likely typo, as the rule gives #1007"',
        "order 1030 sent,later,,check: the rule gives #1030",
    ]


def test_a_typo_and_a_lookup_are_told_and_fail_when_strict(fill):
    typo = fill(f"input,output\n{DONE}Ed Jones,JONSE\nDi Ng,\n", "--strict")
    assert "line 5 is a likely typo: Ed Jones gives JONES, not JONSE" in typo.out
    lookup = "France,Paris\nSpain,Madrid\nJapan,Tokyo\nItaly,\n"
    assert "No rule fits the 3 examples, so the cells stay empty" in fill(lookup).out
    statuses = typo.status, fill(lookup).status, fill(lookup, "--strict").status
    assert (*statuses, fill(f"{DONE}Di Ng,\n", "--strict").status) == (1, 0, 1, 0)


@pytest.mark.parametrize(
    ("text", "flags", "phrase"),
    [
        ("input,output\nAnn,\n", (), "no finished row"),
        ("name,label\n", (), "no rows under its header"),
        ("Ann\nBo\n", (), "no finished row"),
        (f"input,output\nAnn,\n{'x' * 501},X\n", (), "line 3: the cell"),
        ("name\nLee, Ann\nWu, Cy\n", (), "took the commas as text"),
        (f"{DONE}Di Ng,\n", ("--sheet=2",), "--sheet is for .xlsx"),
        (",".join("abcdefghijk") + ",output\n" + "1," * 11 + "2\n", (), "11 input columns"),
        (WIDE, ("--input=Frist",), "Did you mean First?"),
        (WIDE, ("--input=Login", "--output=4"), "both input and output"),
        (WIDE, ("--description=the first word",), "say which column"),
        ("a,b,c\n1,2,3\n4,,\n", ("--header=yes",), "name the one to fill in with --output"),
        ("Ann\n", ("--description=the lsat word",), "nearest wording is: the last word"),
    ],
)
def test_refusals(fill, text, flags, phrase):
    assert fill(text, *flags).is_refusal(phrase)


def rows_of(path):
    return list(csv.reader(path.read_text("utf-8-sig").splitlines()))


def test_a_cell_past_the_limit_leaves_only_its_row_empty(fill, tmp_path):
    table, out = f"input,output\n{'y' * 501},Y\n{DONE}{'x' * 599},\nDi Ng,\n", tmp_path / "out.csv"
    done = fill(table, "--description=the last word in capitals", "--json", f"--out={out}")
    assert (outputs(done), done.json["examples"]) == (["", "NG"], 3)
    assert "599 characters" in done.json["predictions"][0]["note"]
    assert "line 2: not taken as an example" in done.err
    assert "599 characters" in rows_of(out)[5][3]
    assert fill(table, "--description=the last word in capitals", "--strict").status == 1


def test_a_description_counts_the_tables_columns(fill):
    flags = "--header=no", "--description=column 3 in capitals", "--json"
    assert outputs(fill("Ann,,Lee,York\nBo,,Diaz,Bath\n", *flags)) == ["LEE", "DIAZ"]


def test_a_description_writes_only_into_a_column_whose_cells_fit(fill, tmp_path):
    out, described = tmp_path / "out.csv", "--description=the last word in capitals"
    fill("name,email\nAnn Lee,ann@x.org\nBo Diaz,bo@y.org\nCy Wu,\n", described, f"--out={out}")
    assert [row[1:3] for row in rows_of(out)[::3]] == [["email", "output"], ["", "WU"]]
    fill(f"name,shout\n{DONE}Di Ng,\n", described, f"--out={out}")
    assert [row[:3] for row in rows_of(out)[::4]] == [
        ["name", "shout", "confidence"],
        ["Di Ng", "NG", "1.0"],
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Menge,Preis,Betrag\n3,4.50,13.50\n2,19.99,39.98\n7,2.10,\n",
        "animal,sound\ndog,bark\ncat,meow\nduck,\n",
    ],
)
def test_a_header_stays_one_when_no_rule_fits(fill, tmp_path, text):
    fill(text, f"--out={tmp_path}/out.csv")
    header, *rows = rows_of(tmp_path / "out.csv")
    assert (header, len(rows)) == ([*text.split()[0].split(","), "confidence", "note"], 3)


def test_a_sheet_with_no_header_remembers_which_columns_were_added(l3, tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Ann's"
    book.defined_names["first"] = DefinedName("first", attr_text="'Ann''s'!$A$1")
    for line in f"{DONE}Di Ng".splitlines():
        book.active.append(line.split(","))
    book.save(first := tmp_path / "0.xlsx")
    l3("infer", "--model=edits", first, f"--out={tmp_path}/1.xlsx")
    book = openpyxl.load_workbook(tmp_path / "1.xlsx")
    book.active.append(["Ed Ho"])
    book.save(first)
    done = l3("infer", "--model=edits", first, f"--out={tmp_path}/2.xlsx", "--json")
    assert (done.json["input_columns"], outputs(done)) == (["column 1"], ["HO"])
    book = openpyxl.load_workbook(tmp_path / "2.xlsx")
    assert book.active["C5"].value > 0 and book.active.max_column <= 4
    assert list(book.defined_names) == ["first"]


def test_a_second_run_replaces_its_columns_and_keeps_what_is_still_to_check(fill, tmp_path):
    earlier = "name,shout,confidence,note\n" + DONE.replace("\n", ",,\n")
    why = "check: the examples are too few to be sure"
    earlier += f"Ed Ho,HO,0.5,{why}\nFlo Po,PO,0.0,cannot find the third word\n"
    earlier += "Di Ng,,0.0,no rule fits the examples\n"
    done = fill(earlier, "--description=the last word in capitals", f"--out={tmp_path}/out.csv")
    header, *_, doubtful, by_hand, new = rows_of(tmp_path / "out.csv")
    assert "from 'name'." in done.out and header == ["name", "shout", "confidence", "note"]
    assert (doubtful[2:], by_hand[2:]) == (["0.5", why], ["", ""])
    assert new == ["Di Ng", "NG", "1.0", ""]


def test_a_total_is_named_and_left_alone(fill, tmp_path):
    table = "name,pay,shout\nAnn Lee,5,\nBo Diaz,7,\nTotal,12,\n"
    done = fill(table, "--description=name in capitals", "--json", f"--out={tmp_path}/out.csv")
    assert "line 4: taken for a total row" in done.err
    assert done.json["set_aside"] == [{"line": 4, "note": "a total row"}]
    assert rows_of(tmp_path / "out.csv")[-1] == ["Total", "12", "", "", ""]


def test_several_columns_are_filled_in_and_none_is_read_for_another(fill, tmp_path):
    text = "name,first,last\nMira Holt,Mira,Holt\nJon Pell,Jon,Pell\nAl Wu,Al,Wu\nUlf Kern,,\n7,,\n"
    flags = "--output=first", "--output=3"
    columns = fill(text, *flags, f"--out={tmp_path}/out.csv", "--json").json["columns"]
    assert [report["input_columns"] for report in columns] == [["name"], ["name"]]
    *_, kern, odd = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert kern[:3] == ["Ulf Kern", "Ulf", "Kern"] and "first: " in odd[4] and "; last: " in odd[4]
    assert float(kern[3]) == min(report["predictions"][0]["confidence"] for report in columns)
    assert fill(text, *flags, "--description=the text").is_refusal("only once")
    assert fill(text, "--output=last", "--output=3").is_refusal("'last' twice")


def test_a_row_that_only_the_second_column_leaves_out_is_named(fill):
    text = f"name,first,last\nMira Holt,Mira,Holt\nJon Pell,Jon,Pell\n{'y' * 501},,Y\nUlf Kern,,\n"
    done = fill(text, "--output=first", "--output=last")
    assert done.err.count("line 4: not taken as an example") == 1


def test_a_rule_looks_in_the_users_table_and_names_it(fill, tmp_path):
    (teams := tmp_path / "teams.csv").write_text("Staff list\n\nid;team\nk1;Red\nk2;Blue\nk3;Ops\n")
    text = "input,output\nK1,Red\nk2,Blue\nk3,\nk4,\n"
    done = fill(text, f"--lookup={teams}", "--json")
    assert outputs(done) == ["Ops", ""] and '"teams.csv" from "id"' in done.json["description"]
    again = f"--description={done.json['description']}"
    assert outputs(fill(text, again, f"--lookup={teams}", "--json")) == ["Ops", ""]
    assert fill(text, again).is_refusal("give it with --lookup")
    assert fill(text, f"--lookup={teams}", f"--out={teams}").is_refusal("would overwrite")
    teams.write_text("id\nk1\n")
    assert fill(text, f"--lookup={teams}").is_refusal("teams.csv: has 1 column")
