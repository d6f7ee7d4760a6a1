import hashlib
import logging

import pytest

from launch import UserError, configs
from launch.tasks.listops import data, standard_set
from launch.tasks.listops.files import STANDARD_FILES, read_examples, read_file
from tree_jax import trees
from tree_jax.tasks.listops import Example, read_expression
from tree_jax.tasks.listops.expressions import gold_order, value, words

CONFIG = configs.load("listops/smoke")
CLEAN = "4\t[MIN 4 7 ]\n7\t7\n"
EXPECTED = [Example(bytes([10, 4, 7, 14]), 4), Example(bytes([7]), 7)]


def written(path, examples):
    path.write_text("".join(f"{label}\t{' '.join(words(tokens))}\n" for tokens, label in examples))
    return str(path)


def expressions(path):
    return [record.fields["expression"] for record in read_file(path).records]


def inputs(examples):
    return {tokens for tokens, _ in examples}


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "4\t( ( ( [MIN 4 ) 7 ) ] )\n7\t7",
        '\ufeffExpression,Label\r\n"[min 4, 7]",4\r\n\r\n7,7\r\n',
        "4.0\t[MIN 4 7 ]\n7.00E+00\t7\n-1.0\t2\n",
        "-1\t[MAX 1 2 ]\n" + CLEAN + "-\t3\n",
    ],
)
def test_files_as_users_save_them(tmp_path, text):
    (tmp_path / "rows.tsv").write_bytes(text.encode())
    assert read_examples(tmp_path / "rows.tsv") == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "2\t[MAX 1 x ]", "line 3: character 8: 'x'"),
        ("[MIN 4 7 ]\n", "line 1: the label must be a digit"),
        ("4.5\t7\n", "line 1: the label must be a digit"),
        ("4\t\n", "line 1: the expression is empty"),
        ("-\t3\n", "no row has a label"),
    ],
)
def test_refusals_name_the_line(tmp_path, text, message):
    (tmp_path / "rows.tsv").write_text(text)
    with pytest.raises(UserError, match=message):
        read_examples(tmp_path / "rows.tsv")


def test_odd_labels_are_counted(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("launch"), "handlers", [caplog.handler])
    caplog.set_level(logging.INFO, "launch")
    (tmp_path / "rows.tsv").write_text("-\t3\n5\t[MIN 4 7 ]\n")
    assert read_examples(tmp_path / "rows.tsv")[0].label == 5
    assert "left out 1 rows" in caplog.text
    assert "1 labels are not their expression's value (first: line 2)" in caplog.text


def test_lines_to_parse_may_carry_labels(tmp_path):
    (tmp_path / "lines").write_text("4\t[MIN 4 7 ]\n\n7\t\n[MAX\t1 2]\n")
    assert expressions(tmp_path / "lines") == ["[MIN 4 7 ]", "7", "[MAX\t1 2]"]


@pytest.mark.parametrize(
    "text", ["Sums\nID;Expression\n1; [MIN 4 7 ]\n;\n2;7", '4,"[MIN 4 7 ]"\n7,7\n']
)
def test_inputs_to_parse_may_be_a_table(tmp_path, text):
    (tmp_path / "rows.csv").write_text(text)
    assert expressions(tmp_path / "rows.csv") == ["[MIN 4 7 ]", "7"]


def test_no_input_is_in_two_splits_even_with_an_outside_test_set(tmp_path):
    config = configs.with_values(CONFIG, {"data.extra_train_size": 500})
    plain, _ = data.training_splits("generated", None, config)
    assert len(set().union(*map(inputs, plain.values()))) == sum(map(len, plain.values())) > 700
    test = plain["train"][::7] + plain["val"][:2]
    splits, notes = data.training_splits("generated", written(tmp_path / "test", test), config)
    assert splits["test"] == test
    assert inputs(splits["train"] + splits["val"]) == inputs(
        plain["train"] + plain["val"]
    ) - inputs(test)
    assert "left out 100 train inputs that occur in a held-out split" in notes
    assert not inputs(data.examples_of_lengths(config, [(4, 5)], 1000)) & inputs(plain["train"])


def test_a_files_repeated_rows_do_not_leak_into_validation(tmp_path):
    rows = data.load_split("generated", CONFIG, "train")[1]
    splits, _ = data.training_splits(written(tmp_path / "rows", rows * 2), None, CONFIG)
    assert set(splits) == {"train", "val"}
    assert not inputs(splits["train"]) & inputs(splits["val"])


def test_the_standard_test_set_is_read_whole_and_its_brackets_are_our_gold_trees(listops_test):
    examples = read_examples(listops_test)
    assert (len(examples), max(len(tokens) for tokens, _ in examples)) == (10_000, 939)
    for (tokens, label), line in zip(examples, listops_test.read_text().splitlines(), strict=True):
        starts, spans, position = [], set(), 0
        for piece in line.split()[1:]:
            if piece == "(":
                starts.append(position)
            elif piece == ")":
                spans.add((starts.pop(), position - 1))
            else:
                position += 1
        assert (value(tokens), trees.spans(gold_order(tokens), len(tokens))) == (label, spans)


def test_the_standard_files_through_tfds_and_from_a_folder(loopback, monkeypatch):
    folder, address = loopback
    monkeypatch.setattr(standard_set, "URL", address)
    with pytest.raises(UserError, match=r"could not be downloaded.*their folder as --data"):
        data.load_split("paper", CONFIG, "test")
    contents = {"train": CLEAN, "test": "2\t( ( ( [MAX 1 ) 2 ) ] )\n"}
    for split, text in contents.items():
        (folder / STANDARD_FILES[split]).write_text(text)
    with pytest.raises(UserError, match="hash is wrong"):
        data.load_split("paper", CONFIG, "test")
    for split, text in contents.items():
        blob = f"blob {len(text)}\0{text}".encode()
        monkeypatch.setitem(standard_set.GIT_HASHES, split, hashlib.sha1(blob).hexdigest())
    for source in "paper", "tfds:listops_standard", str(folder):
        assert data.load_splits(source, CONFIG, ["train", "test"]) == {
            "train": EXPECTED,
            "test": [Example(read_expression("[MAX 1 2]"), 2)],
        }


def test_long_range_arenas_files(tmp_path):
    for name, digit in ("train", 4), ("val", 5), ("test", 6):
        text = f"Source\tTarget\r\n( ( ( [MAX 2 ) {digit} ) ] )\t{digit}\r\n"
        (tmp_path / f"basic_{name}.tsv").write_text(text)
    splits, _ = data.training_splits(str(tmp_path), None, CONFIG)
    assert {name: rows[0].label for name, rows in splits.items()} == {
        "train": 4,
        "val": 5,
        "test": 6,
    }
    assert read_examples(tmp_path / "basic_test.tsv") == splits["test"]
    assert expressions(tmp_path / "basic_test.tsv") == ["( ( ( [MAX 2 ) 6 ) ] )"]


@pytest.mark.parametrize(
    "text", ['"[MIN 4, 7]"\n"7"\n', '{"expression": "[MIN 4, 7]"}\n{"expression": 7}']
)
def test_expressions_in_quotes_or_in_json(tmp_path, text):
    (tmp_path / "rows.csv").write_text(text)
    assert expressions(tmp_path / "rows.csv") == ["[MIN 4, 7]", "7"]
