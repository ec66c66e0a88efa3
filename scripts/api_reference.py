"""Rebuilds docs/reference/api.md from the docstrings: `python -m scripts.api_reference`."""

import ast
import dataclasses
import enum
import inspect
import re
import textwrap
from collections import Counter
from functools import cached_property
from importlib import import_module
from itertools import pairwise

from scripts.datasets import ROOT

OUT = ROOT / "docs/reference/api.md"
# Where users import from, and what; None means all that the module exports.
PUBLIC = {
    "facegauge": None,
    "facegauge.animals": None,
    "facegauge.live": None,
    "facegauge.live.mqtt": ["Publisher"],
    "facegauge.people.doctor": None,
    "facegauge.web.app": ["create_app"],
    "facegauge.web.guards": ["Limits"],
    "facegauge.web.hosts": ["Hosts"],
}
# Methods that the package's own layers call, and users have no need of.
INTERNAL = {
    "AuditPopulation": ("draw",),
    "Estimate": ("from_only",),
    "Frontality": ("of",),
    "Gallery": ("enroll_samples", "matcher"),
    "Labelled": ("population",),
    "ModelSpec": ("completed_by", "pinned", "signature"),
    "Photo": ("fitted", "of", "reduced", "refine", "warp"),
    "PhotoError": ("about",),
    "Quality": ("measure", "of"),
    "Rate": ("over",),
    "Watcher": ("observed",),
}
# Each object goes under the title with the longest prefix of its module.
CHAPTERS = {
    "Galleries and identifying": ("people",),
    "Distances and profiles": ("matching",),
    "Photos, faces and models": ("vision", "models"),
    "Cameras and video": ("live",),
    "The doctor": ("people.doctor",),
    "Calibrating and evaluating": ("evaluation", "reports.evaluation"),
    "Animals": ("animals", "reports"),
    "The server": ("web",),
    "Errors": (),
}
HEAD = """# The Python API

<!-- Built from the docstrings by `python -m scripts.api_reference`. Do not edit. -->

Import each name from `facegauge`, unless its entry shows another place. The
[glossary](glossary.md) explains the terms.

| Type in a signature | Accepts |
|---|---|
| `StrPath` | A string or a `Path` |
| `PhotoSource` | One photo: a path, bytes, a Pillow image or a `Photo` |
| `Photos` | One photo, a folder, or any iterable of those |
| `Floats` | A NumPy array of floats |
"""
_SECTION = re.compile(r"^(Args|Attributes|Returns|Yields|Raises|Examples?):\n", re.M)


def public_objects():
    """Each public function and class, with the module to import it from."""
    found = {}
    for home, names in PUBLIC.items():
        module = import_module(home)
        for each in (getattr(module, name) for name in names or module.__all__):
            if inspect.isclass(each) or inspect.isfunction(each):
                found.setdefault(each, home)
    return found


def members_of(cls):
    """The methods and properties that a class itself defines and documents, as functions."""
    for name, member in list(vars(cls).items()):
        is_property = isinstance(member, property | cached_property)
        for attribute in ("fget", "func", "__func__"):
            member = getattr(member, attribute, member)
        member = inspect.unwrap(member)
        ours = inspect.isfunction(member) and member.__module__.startswith("facegauge")
        hidden = name.startswith("_") or name in INTERNAL.get(cls.__name__, ())
        if ours and member.__doc__ and not hidden:
            yield member, is_property


def definition_of(function):
    return ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]


def signature(name, function, *, returns=True):
    """As the source has it, since `inspect` would spell out every type alias."""
    node = definition_of(function)
    arguments = node.args
    arguments.args = [each for each in arguments.args if each.arg not in ("self", "cls")]
    positional = [None] * (len(arguments.args) - len(arguments.defaults)) + arguments.defaults

    def parameter(argument, default, stars=""):
        text = f"{stars}{argument.arg}: {_type(argument.annotation)}"
        if isinstance(default, ast.Name):  # a number says more than the name of its constant
            value = function.__globals__.get(default.id)
            default = ast.Constant(value) if type(value) in (int, float, str) else default
        return f"{text} = {ast.unparse(default)}" if default else text

    parts = list(map(parameter, arguments.args, positional))
    if arguments.vararg or arguments.kwonlyargs:
        parts.append(parameter(arguments.vararg, None, "*") if arguments.vararg else "*")
    parts += map(parameter, arguments.kwonlyargs, arguments.kw_defaults)
    parts += [parameter(arguments.kwarg, None, "**")] if arguments.kwarg else []
    result = f" -> {_type(node.returns)}" if returns else ""
    line = f"{name}({', '.join(parts)}){result}"
    if len(line) > 96:
        line = f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){result}"
    return f"```text\n{line}\n```"


def _type(annotation):
    quoted = isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)
    return annotation.value if quoted else ast.unparse(annotation)


def sections_of(thing):
    """A docstring's description, and the text under each of its headings."""
    description, *rest = _SECTION.split(inspect.cleandoc(thing.__doc__ or ""))
    pairs = zip(rest[::2], rest[1::2], strict=True)
    return description.strip(), {title: textwrap.dedent(text).strip() for title, text in pairs}


def entries_of(text):
    """From "name: meaning" lines, which go on in indented lines."""
    entries = (" ".join(entry.split()) for entry in re.split(r"\n(?=\S)", text) if entry)
    return dict(entry.partition(": ")[::2] for entry in entries)


def fields_of(cls):
    """Each field's name, type and meaning. Fields that its `repr` leaves out are not public."""
    sections = sections_of(cls)[1]
    entries = entries_of(sections.get("Attributes", "")).items()
    meanings = {name: meaning for names, meaning in entries for name in names.split(", ")}
    for node, after in pairwise([*definition_of(cls).body, None]):
        if isinstance(node, ast.AnnAssign) and not (name := node.target.id).startswith("_"):
            below = after.value.value if isinstance(after, ast.Expr) else ""
            meaning = meanings.get(name) or " ".join(below.split())
            if meaning or "repr=False" not in ast.unparse(node):
                plain = isinstance(node.value, ast.Constant) and meaning
                default = f" Default: `{ast.unparse(node.value)}`." if plain else ""
                yield name, _type(node.annotation), meaning + default


def prose(thing):
    description, sections = sections_of(thing)
    yield description
    if fields := list(fields_of(thing) if inspect.isclass(thing) else ()):
        sections.pop("Attributes", None)
        rows = ((f"`{name}`", f"`{kind}`".replace("|", r"\|"), text) for name, kind, text in fields)
        lines = (f"| {' | '.join(row)} |" for row in rows)
        yield "\n".join(["| Field | Type | Meaning |", "|---|---|---|", *lines])
    for title, text in sections.items():
        if title.startswith("Example"):
            yield f"```pycon\n{text}\n```"
        elif title in ("Returns", "Yields"):
            yield f"**{title}:** {' '.join(text.split())}"
        else:
            listed = (f"- `{name}`: {meaning}" for name, meaning in entries_of(text).items())
            yield f"**{'Arguments' if title == 'Args' else title}:**\n\n" + "\n".join(listed)


def entry(thing, home):
    name = thing.__name__
    yield f"### {name}"
    if home != "facegauge":
        yield f"`from {home} import {name}`"
    if inspect.isfunction(thing):
        yield signature(name, thing)
        yield from prose(thing)
        return
    if has_constructor(thing):
        yield signature(name, thing.__init__, returns=False)
    yield from prose(thing)
    for base in set(thing.__bases__) & set(public_objects()):
        yield f"It is a kind of [{base.__name__}](#{base.__name__.lower()})."
    if issubclass(thing, enum.Enum):
        remarks = dict(re.findall(r"^ +(\w+) = .*  # (.*)", inspect.getsource(thing), re.M))
        values = ((f"- `{each.value}`", remarks.get(each.name)) for each in thing)
        yield "**Values:**\n\n" + "\n".join(": ".join(filter(None, each)) for each in values)
    for member, is_property in members_of(thing):
        title = f"{name}.{member.__name__}"
        if is_property:
            yield f"#### {title}"
            yield f"A property of type `{_type(definition_of(member).returns)}`."
        else:
            yield from (f"#### {title}", signature(member.__name__, member))
        yield from prose(member)


def has_constructor(cls):
    """Whether users build it through an `__init__` of its own."""
    return "__init__" in vars(cls) and not is_result(cls) and not issubclass(cls, Exception)


def chapter_of(thing):
    if inspect.isclass(thing) and issubclass(thing, Exception):
        return "Errors"
    module = thing.__module__.removeprefix("facegauge.")
    prefixes = ((start, title) for title, starts in CHAPTERS.items() for start in starts)
    return max((len(start), title) for start, title in prefixes if module.startswith(start))[1]


def page():
    homes = public_objects()
    contents, body = ["| Topic | Names |", "|---|---|"], []
    anchors = Counter()

    def link_to(thing):
        """Markdown numbers the headings that differ only in case."""
        anchor = thing.__name__.lower()
        anchors[anchor] += 1
        number = f"-{anchors[anchor] - 1}" if anchors[anchor] > 1 else ""
        return f"[{thing.__name__}](#{anchor}{number})"

    for title in CHAPTERS:
        things = [thing for thing in homes if chapter_of(thing) == title]
        things.sort(key=lambda each: (is_result(each), each.__name__.lower()))
        links = ", ".join(map(link_to, things))
        contents.append(f"| {title} | {links} |")
        body += [f"## {title}", *(part for each in things for part in entry(each, homes[each]))]
    return "\n\n".join([HEAD.strip(), "\n".join(contents), *filter(None, body)]) + "\n"


def is_result(thing):
    """Whether it is a plain value, which is listed after the things that do the work."""
    plain = inspect.isclass(thing) and issubclass(thing, enum.Enum | tuple)
    return plain or dataclasses.is_dataclass(thing)


if __name__ == "__main__":
    OUT.write_text(page(), "utf-8", newline="\n")
    print(f"Wrote {OUT}")
