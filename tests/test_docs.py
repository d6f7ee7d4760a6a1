import json
import re

import pytest

from launch import configs
from launch.settings.schema import flatten
from launch.tasks.registry import Registry
from launch.tasks.strings.task_files import parse_record
from tests.manual import DOCS, blocks


@pytest.mark.parametrize(
    "code",
    blocks("python.md", "python") + blocks("new-task.md", "python"),
    ids=lambda code: code.split("\n")[0],
)
@pytest.mark.long
def test_python_examples_run_and_their_assertions_hold(code, monkeypatch):
    monkeypatch.chdir(DOCS.parent)
    exec(code, {})


def test_every_link_has_its_file_and_heading():
    def headings(path):
        titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}

    broken = []
    for page in [*DOCS.glob("*.md"), *DOCS.parent.glob("[RB]*.md")]:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in headings(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_the_example_task_is_valid():
    split, task = parse_record(json.loads(blocks("formats.md", "json")[0]))
    assert (split, len(task.pairs)) == ("train", 2)


@pytest.mark.parametrize("task", Registry().tasks)
def test_every_config_field_is_documented(task):
    sections = (DOCS / "configs.md").read_text("utf-8").split("\n## ")
    titles = rf"All tasks\n|All tasks of `{Registry().tasks[task].program}`|.*\b{task}\b"
    text = "".join(section for section in sections if re.match(titles, section))
    fields = flatten(configs.load(f"{task}/smoke").to_dict()).keys() - {"task"}
    assert [name for name in fields if f"{name.split('.')[-1]}`" not in text] == []
