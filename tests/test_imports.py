"""Who may import whom: the cores stand alone, and folders are layers."""

import ast
import graphlib
from pathlib import Path

import pytest

from launch.tasks.registry import Registry

ROOT = Path(__file__).parent.parent
PACKAGES = ("launch", "l3_jax", "tree_jax", "pretrained_jax")
EFFECTS = {"absl", "argparse", "logging", "ml_collections", "orbax", "os", "pathlib", "requests"}
# In each package, a folder may import only those after it. Loose modules may import any.
LAYERS = {
    "launch": (
        *("cli", "tasks", "reports", "training", "storage", "settings"),
        *("pretrained", "sheets", "data", "runtime"),
    ),
    "l3_jax.edits": ("tables", "training", "meta", "confidence", "search", "english", "language"),
}
PATHS = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in PACKAGES
    for path in sorted((ROOT / package).rglob("*.py"))
}


def imported_by(module):
    """The modules that it imports, at once or later."""
    names = set()
    for node in ast.walk(ast.parse(PATHS[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            inner = (f"{node.module}.{alias.name}" for alias in node.names)
            names |= {name if name in PATHS else node.module for name in inner}
    return names


GRAPH = {module: imported_by(module) for module in PATHS}


def packages_imported_by(package):
    inside = (module for module in GRAPH if f"{module}.".startswith(f"{package}."))
    return {name.split(".")[0] for module in inside for name in GRAPH[module]}


def test_these_are_all_the_packages():
    assert {path.parent.name for path in ROOT.glob("*/__init__.py")} == set(PACKAGES)


@pytest.mark.parametrize("package", ["l3_jax", "tree_jax", "pretrained_jax"])
def test_a_pure_package_has_no_effects_and_needs_only_the_pretrained_towers(package):
    others = {*PACKAGES, "tests", *EFFECTS} - {package, "pretrained_jax"}
    assert packages_imported_by(package) & others == set()


def test_the_shell_needs_no_tensorflow_and_no_pickle():
    assert packages_imported_by("launch") & {"tensorflow", "pickle", "tests", "jax"} == {"jax"}


def test_no_modules_import_each_other_in_a_circle():
    graphlib.TopologicalSorter(GRAPH).prepare()


@pytest.mark.parametrize("package", LAYERS)
def test_each_folder_imports_only_those_below_it(package):
    layers, folder = LAYERS[package], ROOT / package.replace(".", "/")
    assert {path.parent.name for path in folder.glob("*/__init__.py")} == set(layers)
    depth = {
        module: number
        for number, layer in enumerate(layers)
        for module in GRAPH
        if f"{module}.".startswith(f"{package}.{layer}.")
    }
    pairs = ((module, name) for module in depth for name in GRAPH[module] if name in depth)
    assert [(module, name) for module, name in pairs if depth[name] < depth[module]] == []


def test_the_shells_folders_import_none_of_its_loose_modules():
    loose = {"launch", *(f"launch.{path.stem}" for path in ROOT.glob("launch/*.py"))}
    assert [module for module in GRAPH.keys() - loose if GRAPH[module] & loose] == []


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("launch.sheets.guessing, launch.sheets.records, launch.sheets.write_back", "jax"),
        ("launch.tasks.listops.answers, launch.tasks.grammar.answers", "l3_jax"),
    ],
)
def test_sheets_load_no_jax_and_the_tree_tasks_nothing_of_l3(python, modules, unwanted):
    assert (
        python("-c", f"import sys, {modules}; print({unwanted!r} in sys.modules)").out == "False\n"
    )


def test_only_the_registry_the_migration_and_a_tasks_own_folder_know_of_it():
    folders = {path.parent.name for path in ROOT.glob("launch/tasks/*/task.py")}
    names = set(Registry().tasks) - {"text"}  # an ordinary word
    strays = []
    for module, imported in GRAPH.items():
        if not module.startswith("launch.") or module == "launch.storage.migration":
            continue
        home = set(module.split(".")[2:3]) & folders if module.startswith("launch.tasks") else set()
        if module != "launch.tasks.registry":
            home |= {"text"} if "grammar" in home else set()  # whose files and models it reads
            used = {name.split(".")[2] for name in imported if name.startswith("launch.tasks.")}
            strays += [(module, name) for name in used & folders - home]
        if not home:
            tree = ast.parse(PATHS[module].read_text("utf-8"))
            constants = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
            strays += [(module, text) for text in constants if str(text).split("/")[0] in names]
    assert strays == []


def test_only_the_parser_sees_argparse():
    assert [module for module in GRAPH if "argparse" in GRAPH[module]] == ["launch.cli.parsing"]
