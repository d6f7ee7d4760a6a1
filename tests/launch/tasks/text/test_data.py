"""Labelled text, from every kind of source."""

import hashlib
import json
import zipfile

import pytest

from launch import UserError, configs
from launch.tasks.text import corpora, data
from launch.tasks.text.negation import negated_pairs
from tree_jax.tasks.text.examples import from_trees, labelled_phrases

EXPECTED = [((("Good", ",", "café"),), "null"), ((("007",),), "NA")]
TREES = "(4 (2 a) (4 gem))\n(2 (2 a) (2 film))\n(1 (1 dull) (2 -LRB-))\n"


def config_of(task, **data_fields):
    fields = {f"data.{name}": value for name, value in data_fields.items()}
    return configs.with_values(configs.load(f"{task}/smoke"), fields)


def read(path, text, task="text", **data_fields):
    path.write_bytes(text.encode())
    examples = data.load_split(str(path), config_of(task, **data_fields), "test")[1]
    return [example[:2] for example in examples]


@pytest.mark.parametrize(
    "text",
    [
        'text,label\n"Good, café",null\n007,NA\n',
        "\ufeffMy reviews\r\n\r\nID; Label; TEXT\r\n1; null; Good, cafe\u0301\r\n;;\r\n2; NA; 007",
        'text,label\n"Good,\ncafé",null\nunlabelled,\nunsure,-\n,NA\n007,NA\n',
        '```csv\ntext,label\n"Good, café",null\n007,NA\n```\n',
        "text\tlabel\nGood, café\tnull\n007\tNA\n",
        '{"Text": "Good, café", "label": "null", "id": [1]}\n\n{"text": "007", "label": "NA"}',
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path / "rows.txt", text) == EXPECTED


def test_stray_quotes_between_tabs_swallow_no_rows(tmp_path):
    found = read(tmp_path / "rows.tsv", 'text\tlabel\n"a\tx\nb"\ty\n')
    assert found == [((('"', "a"),), "x"), ((("b", '"'),), "y")]


def test_columns_can_be_named_and_may_be_a_pair(tmp_path):
    names = {"text_column": "Q", "second_text_column": "a", "label_column": "fits"}
    found = read(tmp_path / "rows.csv", "fits,a,q\nyes,so,why\n", **names)
    assert found == [((("why",), ("so",)), "yes")]


@pytest.mark.parametrize(
    ("task", "text", "message"),
    [
        (
            "text",
            "review,stars\ngood,5\n",
            "no header names the columns text and label.*text_column",
        ),
        ("text", r'{"text": "cut \ud83d", "label": "x"}', "half of a"),
        ("text", '{"review": "good"}', "line 1: there is no field text"),
        ("text", "text,label\ngood, really,yes\n", "line 2: more cells"),
        ("text", 'text,label\n"good,yes\nbad,no\n', "line 2: .*quote is not closed"),
        ("text", "text,label\n" + "!" * 65_537 + ",x", "line 2: .*limit of 65536"),
        ("text", "text,label,split\na,x,later\n", "line 2: split must be"),
        ("snli", "a\tb\t-\nc\td\t-1\n", "all 2 rows have no gold label"),
        ("snli", "a\tb\tmaybe\n", "line 1: the label must be one of entailment"),
        ("sst5", "(4 (2 a) (4 gem))\n(4 (2 a)\n", "line 2: .*never closed"),
        ("sst5", "(7 (2 a) (4 gem))\n", "from 0 to 4"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(tmp_path, task, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path / "rows.txt", text, task)


def test_a_made_validation_split_keeps_a_premises_rows_together(tmp_path):
    rows = [f"premise {n // 3}\tguess {n}\t{n % 3}\n" for n in range(60)] + ["a\tb\t-\n"]
    (tmp_path / "rows.tsv").write_text("".join(rows))
    splits, notes = data.training_splits(str(tmp_path / "rows.tsv"), None, config_of("snli"))
    train, val = ({example.texts[0] for example in splits[split]} for split in ("train", "val"))
    assert (len(train), len(val), train & val) == (18, 2, set())
    assert "left out 1 train rows that have no gold label" in notes


def test_a_split_column_is_obeyed(tmp_path):
    (tmp_path / "rows.csv").write_text("text,label,split\na,x,\nb,y,Dev\nc,x,test\nd,y,train\n")
    splits, _ = data.training_splits(str(tmp_path / "rows.csv"), None, config_of("text"))
    found = {
        split: "".join(example.texts[0][0] for example in rows) for split, rows in splits.items()
    }
    assert found == {"train": "ad", "val": "b", "test": "c"}


def test_sst_trains_on_phrases_and_tests_on_sentences(tmp_path):
    for name in "train", "dev", "test":
        (tmp_path / f"{name}.txt").write_text(TREES)
    two, five = (
        data.training_splits(str(tmp_path), None, config_of(t))[0] for t in ("sst2", "sst5")
    )
    polar = [((("a", "gem"),), "positive"), ((("dull", "("),), "negative")]
    assert [row[:2] for row in two["train"]] == [row[:2] for row in two["test"]] == polar
    assert len(five["train"]) == 9
    assert [example.label for example in five["test"]] == ["very positive", "neutral", "negative"]


def pairs(word):
    def row(label):
        return {
            "annotator_labels": [label],
            "gold_label": label,
            "sentence1": f"A {word} runs.",
            "sentence1_binary_parse": f"( ( A {word} ) ( runs . ) )",
            "sentence2": "Yes",
            "sentence2_binary_parse": "Yes",
        }

    return "".join(json.dumps(row(label)) + "\n" for label in ("neutral", "-"))


OFFICIAL = {
    "sst5": {f"trees/{name}.txt": TREES for name in ("train", "dev", "test")},
    "snli": {
        **{f"snli_1.0/snli_1.0_{name}.jsonl": pairs(name) for name in ("train", "dev", "test")},
        **{"snli_1.0/snli_1.0_test.txt": "the same as a table", "snli_1.0/README.txt": "notes"},
        "__MACOSX/snli_1.0/._snli_1.0_dev.jsonl": "\0",
    },
    "multinli": {
        f"multinli_1.0/multinli_1.0_{name}.jsonl": pairs(name)
        for name in ("train", "dev_matched", "dev_mismatched")
    },
}


@pytest.mark.parametrize(
    ("task", "name", "split", "words", "order"),
    [
        ("sst5", "sst_trees", "test", "a gem", (0,)),
        ("snli", "snli_pairs", "test", "A test runs .", (0, 2, 1)),
        ("multinli", "multinli_pairs", "test", "A dev_matched runs .", (0, 2, 1)),
        ("multinli", "multinli_pairs", "mismatched", "A dev_mismatched runs .", (0, 2, 1)),
    ],
)
def test_the_official_archives(loopback, monkeypatch, task, name, split, words, order):
    (folder, address), config = loopback, config_of(task)
    source = corpora.ARCHIVES[task]._replace(url=f"{address}/all.zip")
    monkeypatch.setitem(corpora.ARCHIVES, task, source)
    with pytest.raises(UserError, match=r"could not be downloaded.*pass it as --data=all\.zip"):
        data.load_split("paper", config, split)
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for member, text in OFFICIAL[task].items():
            archive.writestr(member, text)
    with pytest.raises(UserError, match="hash is wrong"):
        data.load_split("paper", config, split)
    digest = hashlib.new(source.algorithm, (folder / "all.zip").read_bytes()).hexdigest()
    monkeypatch.setitem(corpora.ARCHIVES, task, source._replace(digest=digest))
    for given in "paper", f"tfds:{name}", str(folder / "all.zip"):
        examples = data.load_split(given, config, split)[1]
        assert (" ".join(examples[0].texts[0]), examples[0].trees[0]) == (words, order)
        assert len(examples) == (3 if task == "sst5" else 1)


def test_a_data_set_that_the_user_prepared(loopback):
    import tensorflow_datasets as tfds

    class OwnPairs(tfds.core.GeneratorBasedBuilder):
        VERSION = tfds.core.Version("1.0.0")

        def _info(self):
            texts = {"premise": tfds.features.Text(), "hypothesis": tfds.features.Text()}
            label = tfds.features.ClassLabel(names=["contradiction", "entailment"])
            features = tfds.features.FeaturesDict({**texts, "label": label})
            return tfds.core.DatasetInfo(builder=self, features=features)

        def _split_generators(self, dl_manager):
            return {"validation": self._generate_examples(), "test": self._generate_examples()}

        def _generate_examples(self):
            for label in -1, 0:
                yield label, {"premise": "é", "hypothesis": "b", "label": label}

    settings = tfds.download.DownloadConfig(try_download_gcs=False)
    OwnPairs(file_format="array_record").download_and_prepare(download_config=settings)
    found = data.load_split("tfds:own_pairs", config_of("snli"), "test")[1]
    assert [row[:2] for row in found] == [((("é",), ("b",)), "contradiction")]


def test_the_authors_limit_is_on_both_texts_together_and_only_in_training(tmp_path):
    rows = "".join(f"{'a ' * 60}\t{'b ' * size}\tneutral\n" for size in (59, 60))
    for split in "train", "dev":
        (tmp_path / f"{split}.tsv").write_text("sentence1\tsentence2\tlabel\n" + rows)
    splits, notes = data.training_splits(str(tmp_path), None, configs.load("snli/paper"))
    assert (len(splits["train"]), len(splits["val"])) == (1, 2)
    assert "left out 1 train rows that have over 119 tokens in all" in notes
    assert (
        len(data.training_splits(str(tmp_path), None, configs.load("snli/quick"))[0]["train"]) == 2
    )


def test_a_predicate_or_a_noun_is_also_trained_on_in_a_plain_and_a_negated_sentence():
    trees = "(1 (2 is) (1 dull))", "(1 (2 has) (1 flaws))", "(1 (2 is) (1 (2 not) (3 fun)))"
    labels = {"1": "negative", "2": "", "3": "positive"}
    phrases = [
        phrase._replace(label=labels[phrase.label])
        for tree in trees
        for phrase in labelled_phrases(from_trees([tree], labelled=True))
    ]
    assert [(" ".join(row.texts[0]), row.label) for row in negated_pairs(phrases)] == [
        ("The story was dull .", "negative"),
        ("The story was n't dull at all .", "positive"),
        ("We saw flaws there .", "negative"),
        ("We saw no flaws at all .", "positive"),
    ]
