"""Programs written against the first release keep working. `stored/v1/api/` is as it was then."""

import importlib
import inspect
import json
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
API = ROOT / "tests/stored/v1/api"
SIGNATURES = json.loads((API / "signatures.json").read_text("utf-8"))


def python_blocks(path):
    return re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.DOTALL)


def test_the_first_releases_examples_run_unchanged(monkeypatch):
    """Those that the manual still has, word for word, are run by test_docs.py."""
    released = python_blocks(API / "examples.md")
    current = python_blocks(ROOT / "docs/python.md") + python_blocks(ROOT / "docs/new-task.md")
    assert len(released) == 8
    monkeypatch.chdir(ROOT)
    for code in released:
        if code not in current:
            exec(code, {})


@pytest.mark.parametrize("package", SIGNATURES)
def test_every_export_keeps_its_arguments(package):
    module = importlib.import_module(package)
    for name, released in SIGNATURES[package].items():
        export, _, method = name.partition(".")
        assert export in module.__all__
        found = getattr(getattr(module, export), method) if method else getattr(module, export)
        if released is not None:
            assert_accepts(name, released, arguments_of(found))


def arguments_of(function):
    """Each as its name, its kind, and its default if that is a plain value."""
    described = []
    for name, argument in inspect.signature(function).parameters.items():
        plain = isinstance(argument.default, bool | int | float | str | None)
        default = repr(argument.default) if plain else "other"
        if argument.default is argument.empty:
            default = "required"
        if name not in ("parent", "name") or default == "required":  # Flax's own come last
            described.append([name, argument.kind.name, default])
    return described


def assert_accepts(name, released, current):
    positional = [argument for argument in released if argument[1] != "KEYWORD_ONLY"]
    assert current[: len(positional)] == positional, name
    assert all(argument in current for argument in released), name
    added = [argument for argument in current if argument not in released]
    assert all(default != "required" for _, _, default in added), name
