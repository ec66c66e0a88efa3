"""Prints pip constraints that hold each dependency at the lowest version in pyproject.toml."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
for requirement in project["dependencies"] + extras["mqtt"] + extras["cluster"]:
    print(re.sub(r"\[.*\]", "", requirement).replace(">=", "=="))
