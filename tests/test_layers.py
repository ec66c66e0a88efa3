"""Imports point down, as docs/reference/code.md draws them."""

import ast
from collections import Counter
from graphlib import TopologicalSorter

import pytest

from scripts.datasets import ROOT

SOURCE = ROOT / "src" / "facegauge"
LAYERS = [
    {"models"},
    {"vision", "matching"},
    {"people", "animals"},
    {"evaluation"},
    {"live"},
    {"reports"},
    {"web"},
    {"cli"},
]


def nodes_in(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            yield path.relative_to(SOURCE), node


def imported_by(package):
    for _, node in nodes_in(SOURCE / package):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("facegauge."):
            yield node.module.split(".")[1]


@pytest.mark.parametrize("package", sorted(set().union(*LAYERS)))
def test_a_package_imports_nothing_beside_or_above_it(package):
    level = next(number for number, layer in enumerate(LAYERS) if package in layer)
    forbidden = set().union(*LAYERS[level:]) - {package}
    assert set(imported_by(package)) & forbidden == set()


def test_no_modules_import_each_other_in_a_circle():
    imports = {}
    for path, node in nodes_in(SOURCE):
        if isinstance(node, ast.ImportFrom) and path.name != "__init__.py":
            module = ".".join(("facegauge", *path.with_suffix("").parts))
            names = (f"{node.module}.{each.name}" for each in node.names)
            imports.setdefault(module, set()).update([node.module, *names])
    TopologicalSorter(imports).prepare()  # raises CycleError, which names the circle


def test_nothing_outside_people_reaches_into_the_store():
    hidden = {f"facegauge.people.{name}" for name in ("store", "database", "model", "migrations")}
    reaching = [
        f"{path}:{node.lineno}"
        for path, node in nodes_in(SOURCE)
        if path.parts[0] != "people"
        and (
            (isinstance(node, ast.ImportFrom) and node.module in hidden)
            or (isinstance(node, ast.Attribute) and node.attr == "_store")
        )
    ]
    assert reaching == []


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes_in(SOURCE) if isinstance(node, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1] == []
