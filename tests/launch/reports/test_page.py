import html.parser
import json
import shutil
from pathlib import Path

import pytest

from launch.reports import markup, page
from launch.reports.page import _thinned

STORED = Path(__file__).parents[2] / "stored/v1"


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def count(self, name):
        return sum(name in (tag, *given.get("class", "").split()) for tag, given in self.tags)


@pytest.mark.long
def test_a_page_has_scores_curves_and_examples_and_loads_nothing(l3, tmp_path):
    strings = shutil.copytree(STORED / "workdir", tmp_path / "<script>")
    run = json.loads((strings / "run.json").read_text())
    (strings / "run.json").write_text(json.dumps({**run, "data": str(STORED / "tasks.jsonl")}))
    others = STORED / "shapes_workdir", STORED / "navigation_workdir"
    done = l3("report", strings, *others, f"--out={tmp_path}/page.html", "--examples=1")
    assert (done.status, "No examples" in done.err) == (0, False)
    page = Page(tmp_path / "page.html")
    assert any(text.endswith("/<script>") for text in page.texts)
    assert {"76%", "70%", "2.32", "train/loss", "b becomes y"} <= set(page.texts)
    assert any(text.startswith("accuracy 100.0% (") for text in page.texts)
    assert [page.count(name) for name in ("card", "img", "script", "link")] == [3, 5, 0, 0]
    assert all(given["src"].startswith("data:") for _, given in page.tags if "src" in given)
    assert page.texts.index("b becomes y") < page.texts.index("train/loss")


def test_runs_of_one_task_share_their_charts(tree, tmp_path):
    copy = shutil.copytree(STORED / "listops_workdir", tmp_path / "copy")
    flags = f"--out={tmp_path}/page.html", "--examples=0"
    assert tree("report", STORED / "listops_workdir", copy, *flags).status == 0
    page = Page(tmp_path / "page.html")
    assert page.count("polyline") == 2 * page.count("svg") > 0


def test_the_data_column_names_a_test_set_that_was_given_apart(tree, tmp_path):
    model = shutil.copytree(STORED / "listops_exported", tmp_path / "model")
    record = json.loads((model / "model.json").read_text())
    record["command"] += " --test_data 'my tests.tsv'"
    (model / "model.json").write_text(json.dumps(record))
    assert tree("report", model, f"--out={tmp_path}/page.html", "--examples=0").status == 0
    assert "Data: generated; tested on my tests.tsv" in Page(tmp_path / "page.html").texts


def test_data_that_has_moved_costs_only_the_examples(l3, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = l3("report", STORED / "workdir", "--out=page.html")
    assert (done.status, "No examples" in done.err) == (0, True)
    assert l3("report", STORED / "workdir", "--out=a.html", "--data=gone").is_refusal("gone")


def test_a_long_curve_is_averaged():
    assert _thinned([(step, step % 2) for step in range(1, 601)])[:2] == [(2, 0.5), (4, 0.5)]


@pytest.mark.parametrize(
    ("words", "phrase"),
    [("strings --out=a.txt", ".html file"), ("listops --out=a.html", "use `latent-tree`")],
)
def test_refusals(l3, words, phrase):
    assert l3("report", *words.split()).is_refusal(phrase)


def test_an_empty_answer_is_named_and_a_zero_is_not_empty():
    assert markup.verdict("", "Ada") == "<p>✗ (empty); the answer is Ada</p>"
    assert markup.verdict(0, 0) == "<p>✓ 0</p>"


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["runs/t/a/seed=0", "runs/t/b/seed=0"], ["a", "b"]),
        (["/runs/a", "/runs/a/b"], ["a", "a/b"]),
        (["runs/a"], ["a"]),
        (["listops", "runs/listops"], ["listops", "runs/listops"]),
    ],
)
def test_runs_are_named_by_what_sets_their_paths_apart(paths, names):
    assert page.short_names(paths) == names
