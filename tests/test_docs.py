import importlib
import json
import re
import shlex
from pathlib import Path

import pytest

from launch import configs
from launch.settings.schema import flatten
from launch.tasks.registry import Registry
from launch.tasks.strings.task_files import parse_record
from tests.manual import DOCS, blocks


@pytest.mark.parametrize(
    "code",
    [
        code
        for page in ("reference/python.md", "guides/new-task.md", "trees/terms.md")
        for code in blocks(page, "python")
    ],
    ids=lambda code: code.split("\n")[0],
)
@pytest.mark.long
def test_python_examples_run_and_their_assertions_hold(code, monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    exec(code, {})


def test_the_readmes_python_prints_what_it_shows(capsys):
    for code in blocks("../README.md", "python"):
        exec(code, {})
        assert capsys.readouterr().out.strip() == code.rpartition("\n# ")[2].strip()


@pytest.mark.long
@pytest.mark.parametrize("page", ["l3/tutorial.md", "trees/tutorial.md"])
def test_a_tutorial_runs_from_its_data_to_an_exported_model(page, l3, tree, tmp_path, monkeypatch):
    """With two steps, so that the model learns next to nothing."""
    monkeypatch.chdir(tmp_path)
    text = (DOCS / page).read_text("utf-8")
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, {})
            continue
        for program, *words in map(shlex.split, code.splitlines()):
            shorter = ["--config.steps=2"] if words[0] == "train" else []
            done = {"l3": l3, "latent-tree": tree}[program](*words, *shorter)
            assert done.status == 0, done.err
    assert json.loads(Path("my_model/model.json").read_text("utf-8"))["step"] == 2


def test_the_index_lists_what_each_module_exports_and_all_that_the_manual_imports():
    index = (DOCS / "reference/python.md").read_text("utf-8").partition("## Index")[2]
    rows = [re.findall(r"`([\w.]+)`", line) for line in index.splitlines() if "`" in line]
    listed = {module: set(names) for module, *names in rows}
    for module, names in listed.items():
        imported = importlib.import_module(module)
        assert names == set(getattr(imported, "__all__", names)) <= set(dir(imported))
    pages = [*DOCS.rglob("*.md"), DOCS.parent / "README.md", *DOCS.parent.glob("examples/*.py")]
    text = "".join(page.read_text("utf-8") for page in pages)
    for module, names in re.findall(r"from ((?:launch|\w+_jax)\S*) import (.*)", text):
        for name in names.split(", "):
            assert name in listed.get(module, ()) or f"{module}.{name}" in listed, (module, name)


def test_every_link_has_its_file_and_heading():
    def headings(path):
        titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = []
    for page in [*DOCS.rglob("*.md"), *DOCS.parent.glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in headings(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_example_task_is_valid():
    split, task = parse_record(json.loads(blocks("reference/formats.md", "json")[0]))
    assert (split, len(task.pairs)) == ("train", 2)


@pytest.mark.parametrize("task", Registry().tasks)
def test_every_config_field_is_documented(task):
    sections = (DOCS / "reference/configs.md").read_text("utf-8").split("\n## ")
    titles = rf"All tasks\n|All tasks of `{Registry().tasks[task].program}`|.*\b{task}\b"
    text = "".join(section for section in sections if re.match(titles, section))
    fields = flatten(configs.load(f"{task}/smoke").to_dict()).keys() - {"task"}
    assert [name for name in fields if f"{name.split('.')[-1]}`" not in text] == []
