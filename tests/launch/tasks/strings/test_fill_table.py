"""`l3 infer` with the shipped model."""

import gzip
from pathlib import Path

import openpyxl
import pytest

DEMO = Path(__file__).parents[4] / "examples/word_pairs.csv"


@pytest.fixture
def infer(l3, tmp_path):
    def run(table, *flags):
        (tmp_path / "table.csv").write_text(table, "utf-8")
        return l3("infer", "--model=strings", tmp_path / "table.csv", *flags)

    return run


def test_the_demo(l3):
    found = l3("infer", "--model=strings", DEMO, "--json").json
    assert (found["examples"], found["fitted"], len(found["alternatives"])) == (5, 5, 3)
    assert found["predictions"] == [
        {"input": "garden", "output": "sharden"},
        {"input": "orange", "output": "orange"},
        {"input": "river", "output": "shiver"},
    ]
    assert "s h" in found["description"]
    text = l3("infer", "--model=strings", DEMO).out
    assert all(
        part in text for part in (found["description"], "5 of 5", "-> shiver", "Alternatives")
    )
    assert "No description" not in text


def test_says_so_when_nothing_fits(infer):
    text = infer("cat,cxt\ncat,cut\nbat,bxt\nhat,\n").out
    assert "No description that was found reproduces every example" in text
    assert "2 of 3 examples" in text
    assert "cat gives cxt, not cut" in text


def test_the_users_own_wording(infer):
    found = infer(
        "cat,cxt\nbanana,\n", '--description=Replace every vowel with "ob".', "--json"
    ).json
    assert (found["fitted"], found["predictions"][0]["output"]) == (0, "bobnobnob")
    assert (found["alternatives"], found["unknown_words"]) == ([], [])


def test_unknown_words_are_named(infer):
    done = infer("banana,\n", "--description=kindly replace n with t")
    assert "does not know: kindly" in done.err
    assert "-> batata" in done.out


def test_out_keeps_the_tables_rows_and_columns_and_holds_no_formula(infer, tmp_path):
    table = "Note;Input;Output\n=1+1;banana;\n-5;cat;cot\nalone\n@é;=sun;\n"
    flags = "--description=replace every vowel with o", f"--out={tmp_path}/out.csv"
    assert "put a ' before 3 cell(s)" in infer(table, *flags).err
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines() == [
        *("Note,Input,Output", "'=1+1,banana,bonono", "-5,cat,cot"),
        *("alone,,", "@é,'=sun,'=son"),
    ]
    assert infer(table, f"--out={tmp_path}/table.csv").is_refusal("overwrite the input")
    assert infer(table, f"--out={tmp_path}/out.pdf").is_refusal(".csv or .tsv")


def test_a_first_row_that_alone_does_not_fit_may_be_a_header(infer):
    rows = "sing\tsings\nlook\tlooks\nbring\tbrings\nthink\t\n"
    done = infer("Verbs\nbase\tthird\n" + rows)
    assert ("may be a header" in done.out, "-> thinks" in done.out) == (True, True)
    for table in rows, rows + "base\tthird\n", "input\toutput\nbase\tthird\n" + rows:
        assert not infer(table, "--json").json["may_be_header"]


@pytest.mark.long
def test_a_header_does_not_spoil_the_search(infer):
    words = "kneeling", "abiding", "visitors", "swiftly"
    rows = "".join(f"{word},{word[:-1]}a{word[-1]}\n" for word in words)
    found = infer(f"singular,plural\n{rows}melt,\n", "--json").json
    assert (found["may_be_header"], found["predictions"][0]["output"]) == (True, "melat")


def test_a_table_gives_the_same_however_it_was_saved(l3, tmp_path):
    rows = [line.split(",") for line in DEMO.read_text().splitlines()[1:]]
    (tmp_path / "a.csv").write_text("sep=|\n" + "\n".join(map("|".join, rows)))
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(DEMO.read_bytes()))
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    expected = l3("infer", "--model=strings", DEMO, "--json").json
    for path in tmp_path.iterdir():
        assert l3("infer", "--model=strings", path, "--json").json == expected


def test_a_sheet_of_a_workbook_is_filled_in_where_it_stands(l3, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["input", "output"])
    mine = book.create_sheet("Mine")
    mine["A1"], mine["A2"] = "input", "cat"
    book.save(source := tmp_path / "a.xlsx")
    flags = "--description=replace a with o", "--sheet=mine", f"--out={tmp_path}/b.xlsx"
    assert l3("infer", "--model=strings", source, *flags).status == 0
    filled = openpyxl.load_workbook(tmp_path / "b.xlsx")
    assert filled.sheetnames == ["Sheet", "Mine"]
    assert list(filled["Mine"].values) == [("input", "output"), ("cat", "cot")]


def test_a_list_of_words_may_have_a_header(infer, tmp_path):
    infer("Input\ncat\n", "--description=replace a with o", f"--out={tmp_path}/out.csv")
    assert (tmp_path / "out.csv").read_text() == "Input,output\ncat,cot\n"


def test_cells_stay_empty_when_no_example_is_reproduced(infer, tmp_path):
    table, out = "input,output\nanna,Anna\nbob,Bob\ncarl,\n", tmp_path / "out.csv"
    done = infer(table, f"--out={out}")
    assert (done.status, out.read_text(), "left empty" in done.err) == (0, table, True)


def test_strict_fails_unless_every_example_is_reproduced(infer, tmp_path):
    flags = "--description=replace a with o", "--strict", f"--out={tmp_path}/out.csv"
    assert infer("cat,cot\nhat,\n", *flags).status == 0
    done = infer("cat,cot\nbat,bit\nhat,\n", *flags)
    assert (done.status, "only 1 of the 2" in done.err) == (1, True)
    assert "hat,hot" in (tmp_path / "out.csv").read_text()


def test_a_description_that_the_model_cannot_follow_gets_no_answer(infer):
    done = infer("talk,\n", '--description=add "ing" to the end', "--json")
    assert (done.json["unwritten"], "--model=edits" in done.err) == (["ing"], True)
    assert done.json["predictions"] == [{"input": "talk", "output": ""}]
    done = infer("talk,\n", "--description=add s to the end", "--json")
    assert (done.json["unwritten"], "no finished row checks" in done.err) == ([], True)
    assert infer("cat,cats\ntalk,\n", "--description=add s to the end").err == ""


@pytest.mark.parametrize(
    ("table", "phrase"),
    [
        ("", "empty"),
        ("input,output\n", "no finished row"),
        ("input,output\ncat,\n", "no finished row"),
        ("cat,cats\n,dogs\n", "line 2: the input is empty"),
        (f"cat,cats\n{'a' * 65},\n", "line 2: the input 'aaaaaaaaaaaaaaaaaaaa...' is too long"),
        ("cat,cats\n" * 21, "limit is 20"),
    ],
)
def test_refusals(infer, table, phrase):
    assert infer(table).is_refusal("table.csv", phrase)
