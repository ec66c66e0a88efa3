"""Imports point down, as docs/reference/code.md draws them."""

import ast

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


def imported_by(package):
    for path in (SOURCE / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("facegauge."):
                yield node.module.split(".")[1]


@pytest.mark.parametrize("package", sorted(set().union(*LAYERS)))
def test_a_package_imports_nothing_beside_or_above_it(package):
    level = next(number for number, layer in enumerate(LAYERS) if package in layer)
    forbidden = set().union(*LAYERS[level:]) - {package}
    assert set(imported_by(package)) & forbidden == set()
