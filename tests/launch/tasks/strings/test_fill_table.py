"""`l3 infer` with the shipped model."""

from pathlib import Path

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
    assert infer(table, *flags).status == 0
    assert (tmp_path / "out.csv").read_text("utf-8-sig").splitlines() == [
        *("Note,Input,Output", "'=1+1,banana,bonono", "-5,cat,cot"),
        *("alone,,", "'@é,'=sun,'=son"),
    ]
    assert infer(table, f"--out={tmp_path}/table.csv").is_refusal("overwrite the input")
    assert infer(table, f"--out={tmp_path}/out.pdf").is_refusal(".csv or .tsv")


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
