"""What the one reader makes of files that are easily misread, and whether its advice works."""

import gzip
import re

import openpyxl
import pytest

from launch import UserError, configs
from launch.tasks.text import data, files, labels
from launch.tasks.text.experiment import make_experiment
from launch.tasks.text.records import read_texts, reading_of
from launch.tasks.trees.flags import TrainingFlags
from tree_jax.tasks.text import tokenise

TEXTS = ["a fine film", "so dull"]
PAIRS = "index\tsentence1\tsentence2\tgold_label\n0\ta\tb\tneutral\n1\tc\td\tentailment\n"
ROWS = "text,label\n" + "".join(f"word {n},{n % 2}\n" for n in range(40))


def config_of(task="text", **fields):
    values = {f"data.{name}": value for name, value in fields.items()}
    return configs.with_values(configs.load(f"{task}/smoke"), values)


def saved(folder, **texts):
    """The last _ of a name stands for its dot. Gives the last file."""
    for name, text in texts.items():
        path = folder / ".".join(name.rsplit("_", 1))
        path.write_text(text, "utf-8")
    return path


def to_parse(path, task="text", **fields):
    reading = reading_of(config_of(task, **fields), ["pos", "neg"], raw=True)
    records = files.read_file(path, reading).records
    examples = [read_texts(row, reading.layout, tokenise) for row in records]
    return [" ".join(example.texts[0]) for example in examples]


def to_score(path, task="text", split="test", classes=(), **fields):
    _, examples = data.load_split(str(path), config_of(task, **fields), split, classes)
    return [(" ".join(example.texts[0]), example.label) for example in examples]


@pytest.mark.parametrize(
    ("task", "name", "text"),
    [
        ("text", "a_json", '{"text":"a fine film","label":1}\n{"text":"so dull"}'),
        ("text", "a_txt", "id\tText\n1\ta fine film\n2\tso dull\n"),
        ("text", "a_csv", '"a fine film"\n"so dull"\n'),
        ("text", "a_tsv", "a fine film\nso dull\n"),
        ("text", "a_txt", "__label__pos a fine film\nso dull __label__neg\n"),
        (
            "text",
            "a_mrg",
            "( (NP\n (DT a) (-NONE- *) (JJ fine) (NN film)))\n( (X (RB so) (JJ dull)))",
        ),
        ("sst2", "a_txt", "(4 (2 a) (4 (4 fine) (2 film)))\n(0 (2 so) (0 dull))\n"),
        ("sst2", "a_tsv", "a fine film\t1\nso dull\tNegative\n"),
    ],
)
def test_only_texts_become_words(tmp_path, task, name, text):
    assert to_parse(saved(tmp_path, **{name: text}), task) == TEXTS


@pytest.mark.parametrize("task", ["text", "sst2"])
@pytest.mark.parametrize(
    ("name", "text", "field", "value"),
    [
        ("a_tsv", "index\treview\n0\ta fine film\n1\tso dull\n", "text_column", "review"),
        ("a_tsv", "index\treview\n0\ta fine film\n1\tso dull\n", "text_column", "2"),
        ("a_txt", "a fine film\tA\nso dull\tB\n", "text_column", "1"),
        ("a_txt", "7,a fine film\n8,so dull\n", "text_column", "2"),
        ("a_csv", "Guest remarks\na fine film\nso dull\n", "text_column", "guest remarks"),
        ("a_csv", "a fine film\nso dull\n", "format", "lines"),
        ("a_txt", "1 a fine film\n0 so dull\n", "format", "label_first"),
    ],
)
def test_an_ambiguous_file_gets_advice_that_works(tmp_path, task, name, text, field, value):
    path = saved(tmp_path, **{name: text})
    with pytest.raises(UserError, match=f"--config.data.{field}"):
        to_parse(path, task)
    assert to_parse(path, task, **{field: value}) == TEXTS


def test_plain_lines_stay_whole(tmp_path):
    lines = ["( so ) good , really", "text", "10 of 10 , yes", "no ; never , ever"]
    path = saved(tmp_path, a_txt="\n".join(lines))
    assert to_parse(path) == to_parse(path, text_column="2", label_column="1") == lines


def test_a_row_with_no_text_keeps_its_place(tmp_path):
    for text in "id,text\n1,good\n2,\n3,bad\n", "text\ngood\n\nbad\n\n":
        assert to_parse(saved(tmp_path, a_csv=text)) == ["good", "", "bad"]


@pytest.mark.parametrize(
    ("name", "text", "fields"),
    [
        ("a_csv", '"1","a fine film"\n"0","so dull"\n', {"text_column": "2", "label_column": "1"}),
        ("a_txt", "1 a fine film\n0 so dull\n", {"format": "label_first"}),
    ],
)
def test_labelled_files_with_no_header(tmp_path, name, text, fields):
    path = saved(tmp_path, **{name: text})
    with pytest.raises(UserError, match=f"--config.data.{next(iter(fields))}"):
        to_score(path)
    assert to_score(path, **fields) == list(zip(TEXTS, "10", strict=True))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,good\n0,bad\n1,long, dull\n", "line 3: more cells than the 2"),
        ("text,label\ngood,1\n", "this header has a column text"),
        ("good\nbad\n", "there is no column 2"),
    ],
)
def test_columns_by_number_cut_and_swap_nothing(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        to_parse(saved(tmp_path, a_csv=text), text_column="2", label_column="1")


def test_stray_quotes_get_advice_that_works(tmp_path):
    path = saved(tmp_path, a_csv=ROWS.replace("word 5", '"word 5').replace("d 30", 'd 30"'))
    with pytest.raises(UserError, match=r"line 7: .*until line 32.*quotes=stray.*quotes=trusted"):
        to_score(path)
    assert [len(to_score(path, quotes=quotes)) for quotes in ("stray", "trusted")] == [40, 15]


def test_packed_files_and_workbooks_in_a_folder(tmp_path):
    (tmp_path / "train.csv.gz").write_bytes(gzip.compress(ROWS.encode()))
    book = openpyxl.Workbook()
    for row in ["text", "label"], ["good", 1.0]:
        book.active.append(row)
    book.save(tmp_path / "test.xlsx")
    assert (to_score(tmp_path), len(to_score(tmp_path, split="train"))) == ([("good", "1")], 36)


def test_two_files_of_one_split_must_agree(tmp_path):
    saved(tmp_path, test_csv=ROWS, test_tsv=ROWS.replace(",", "\t"))
    assert len(to_score(tmp_path)) == 40
    saved(tmp_path, test_csv=ROWS + "more,1\n")
    with pytest.raises(UserError, match=r"both test\.tsv and test\.csv"):
        to_score(tmp_path)


@pytest.mark.parametrize("task", ["text", "sst2"])
@pytest.mark.parametrize("test", ["index,text\n0,good\n", "text,label\ngood,-1\nbad,-1.0\n"])
def test_a_test_file_with_no_labels_gives_no_score(tmp_path, task, test):
    saved(tmp_path, train_csv=ROWS, test_csv=test)
    splits, notes = data.training_splits(str(tmp_path), None, config_of(task))
    assert (set(splits), "no test score" in str(notes)) == ({"train", "val"}, True)


def test_glues_multinli_is_tested_on_its_development_sets(tmp_path):
    secret = "index\tsentence1\tsentence2\n0\tx\ty\n"
    saved(tmp_path, train_tsv=PAIRS, test_matched_tsv=secret, test_mismatched_tsv=secret)
    saved(tmp_path, dev_matched_tsv=PAIRS.replace("\ta\t", "\tsame\t"))
    saved(tmp_path, dev_mismatched_tsv=PAIRS.replace("\ta\t", "\tother\t"))
    splits, _ = data.training_splits(str(tmp_path), None, config_of("multinli"))
    assert splits["test"][0].texts[0] == ("same",)
    assert to_score(tmp_path, "multinli", "mismatched")[0] == ("other", "neutral")


def test_the_gold_label_is_a_ragged_rows_last_cell(tmp_path):
    text = "sentence1\tsentence2\tlabel1\tlabel2\tgold_label\n"
    text += "a\tb\t0\tcontradictory\nc\td\t0\t0\t0\t0\tneutral\t\ne\tf\t1\t1\tentailment\n"
    found = to_score(saved(tmp_path, a_tsv=text), "snli")
    assert [label for _, label in found] == ["contradiction", "neutral", "entailment"]


def trained_on(tmp_path, text, name="a_csv", **fields):
    experiment = make_experiment(
        config_of(**fields), TrainingFlags(data=str(saved(tmp_path, **{name: text})))
    )
    return experiment.vocabulary["labels"], "\n".join(experiment.notes)


def test_one_value_is_one_class_however_it_is_spelt(tmp_path):
    classes, notes = trained_on(tmp_path, ROWS.replace("3,1", "3,1.0").replace("4,0", "4,0.00"))
    counts = re.search(r"classes of the training rows: 0 \((\d+)\), 1 \((\d+)\)$", notes, re.M)
    assert (classes, sum(map(int, counts.groups()))) == (["0", "1"], 36)
    path = saved(tmp_path, b_csv="text,label\na,1.0\nb,TRUE\nc,007\nd,-1\n")
    assert to_score(path, classes=["1", "true", "7"]) == [("a", "1"), ("b", "true"), ("c", "007")]


def test_a_lone_spelling_stays_as_stored_runs_have_it_and_nan_is_no_label(tmp_path):
    rows = [f'{{"text": "w {n}", "label": {["0.0", "1.0", "NaN"][n % 3]}}}\n' for n in range(30)]
    classes, notes = trained_on(tmp_path, "".join(rows), "a_jsonl")
    assert (classes, "left out 10 train rows" in notes) == (["0.0", "1.0"], True)


def test_doubtful_classes_are_named_with_their_lines(tmp_path):
    text = ROWS + "long, dull film\n" + "".join(f"unsure {n},NA\n" for n in range(9))
    _, notes = trained_on(tmp_path, text)
    assert "line 42: the class 'dull film' is rare" in notes
    advised = re.search(r"line 43: the class 'NA' looks like a missing.*no_label='(.*)'", notes)
    assert "NA" not in trained_on(tmp_path, text, no_label=advised[1])[0]
    assert "warning" not in trained_on(tmp_path, ROWS)[1]


def test_scores_are_not_classes_unless_the_user_says_so(tmp_path):
    text = "text,label\n" + "".join(f"w {n},{n / 7:.2f}\n" for n in range(30))
    with pytest.raises(UserError, match=r"different numbers.*numbers_are_classes=true"):
        trained_on(tmp_path, text)
    assert len(trained_on(tmp_path, text, numbers_are_classes=True)[0]) == 27
    stars = "text,label\n" + "".join(f"w {n},{n % 10 / 2}\n" for n in range(50))
    assert len(trained_on(tmp_path, stars)[0]) == 10


def test_spellings_that_mean_the_same():
    assert list(map(labels.meaning, ["0.50", "１", "1.00E+00", "01"])) == [0.5, 1, 1, "01"]


def test_a_header_alone_is_named_as_such(tmp_path):
    with pytest.raises(UserError, match="no rows under the header"):
        to_score(saved(tmp_path, a_csv="text,label\n"))
