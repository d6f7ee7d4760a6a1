"""The two cores import neither each other nor the shell, and nothing that has effects."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EFFECTS = {"absl", "argparse", "logging", "ml_collections", "orbax", "os", "pathlib", "requests"}


def imported_by(package):
    names = set()
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names.add(node.module or package)
    return {name.split(".")[0] for name in names}


@pytest.mark.parametrize("core", ["l3_jax", "tree_jax"])
def test_a_core_stands_alone(core):
    assert imported_by(core) & {"l3_jax", "tree_jax", "launch", "tests", *EFFECTS} == {core}


def test_the_shell_needs_no_tensorflow_and_no_pickle():
    assert imported_by("launch") & {"tensorflow", "pickle", "tests", "jax"} == {"jax"}
