"""Who may import whom: the cores stand alone, and the shell's folders are layers."""

import ast
import graphlib
from pathlib import Path

import pytest

from launch.tasks.registry import Registry

ROOT = Path(__file__).parent.parent
SHELL = sorted((ROOT / "launch").rglob("*.py"))
EFFECTS = {"absl", "argparse", "logging", "ml_collections", "orbax", "os", "pathlib", "requests"}


def imported_by_file(path):
    names = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names.add(node.module)
    return {name.split(".")[0] for name in names}


def imported_by(package):
    return set().union(*map(imported_by_file, (ROOT / package).rglob("*.py")))


@pytest.mark.parametrize("core", ["l3_jax", "tree_jax"])
def test_a_core_stands_alone(core):
    assert imported_by(core) & {"l3_jax", "tree_jax", "launch", "tests", *EFFECTS} == {core}


def test_the_layers_that_the_cores_share_need_neither():
    assert not imported_by("pretrained_jax") & {"l3_jax", "tree_jax", "launch", *EFFECTS}


def test_the_shell_needs_no_tensorflow_and_no_pickle():
    assert imported_by("launch") & {"tensorflow", "pickle", "tests", "jax"} == {"jax"}


# Each may import only those after it.
LAYERS = ("cli", "tasks", "reports", "training", "storage", "settings", "data", "runtime")


def shell_imports():
    """For each module of the shell, those that it imports, at once or later."""
    paths = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in SHELL}
    graph = {}
    for module, path in paths.items():
        names = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        graph[module] = {name for name in names if name in paths or name == "launch"}
    return graph


def test_each_folder_of_the_shell_imports_only_those_below_it():
    def depth(module):
        folder = [*module.split("."), ""][1]
        return LAYERS.index(folder) if folder in LAYERS else -1

    assert {path.parent.name for path in ROOT.glob("launch/*/*.py")} == set(LAYERS)
    assert len(list(ROOT.glob("launch/*.py"))) <= 8
    graph = shell_imports()
    upwards = [(a, b) for a in graph for b in graph[a] if depth(b) < depth(a)]
    assert upwards == []
    graphlib.TopologicalSorter(graph).prepare()  # raises if there is a circle


def test_only_the_registry_and_a_tasks_own_folder_know_of_it():
    folders = {path.parent.name for path in ROOT.glob("launch/tasks/*/task.py")}
    names = set(Registry().tasks) - {"text"}  # an ordinary word
    strays = []
    for module, imported in shell_imports().items():
        home = set(module.split(".")[2:3]) & folders if module.startswith("launch.tasks") else set()
        if module != "launch.tasks.registry":
            home |= {"text"} if "grammar" in home else set()  # whose files and models it reads
            used = {name.split(".")[2] for name in imported if name.startswith("launch.tasks.")}
            strays += [(module, name) for name in used & folders - home]
        if not home:
            tree = ast.parse((ROOT / f"{module.replace('.', '/')}.py").read_text("utf-8"))
            constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
            strays += [(module, text) for text in constants if str(text).split("/")[0] in names]
    assert strays == []


def test_only_the_parser_sees_argparse():
    assert [path.name for path in SHELL if "argparse" in imported_by_file(path)] == ["parsing.py"]
