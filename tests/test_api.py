"""The public API is complete, documented, and shown as it is on its reference page."""

import dataclasses
import inspect
import re
import sys

from scripts import api_reference as api

PUBLIC = api.public_objects()
CLASSES = list(filter(inspect.isclass, PUBLIC))
METHODS = [each for cls in CLASSES for each, is_property in api.members_of(cls) if not is_property]
FUNCTIONS = [*filter(inspect.isfunction, PUBLIC), *METHODS]


def name_of(thing):
    return thing.__qualname__


def test_the_reference_page_is_current():
    assert api.OUT.read_text("utf-8") == api.page(), "run: python -m scripts.api_reference"


def test_documented_paths_work_after_a_plain_import(python):
    program = """if True:
        import sys, facegauge
        print("numpy" in sys.modules)
        facegauge.live.pick, facegauge.people.doctor.examine, facegauge.errors.UsageError
        facegauge.web.hosts.Hosts, facegauge.web.guards.Limits, facegauge.animals.Percentile
    """
    assert python(program) == "False\n"


def faults_of(function, documented):
    """What the docstring of `documented` leaves out about `function`."""
    sections = api.sections_of(documented)[1]
    explained = ", ".join(api.entries_of(sections.get("Args", ""))).replace("*", "").split(", ")
    yield from set(inspect.signature(function).parameters) - {"self", "cls", *explained}
    gives = function.__annotations__.get("return") and "Iterator[None]" not in str(
        function.__annotations__["return"]
    )
    if gives and not {"Returns", "Yields"} & set(sections):
        yield "Returns"


def test_functions_explain_their_arguments_and_results():
    built = filter(api.has_constructor, CLASSES)
    pairs = [*((each, each) for each in FUNCTIONS), *((cls.__init__, cls) for cls in built)]
    faults = {name_of(thing): list(faults_of(function, thing)) for function, thing in pairs}
    assert {name: found for name, found in faults.items() if found} == {}


def test_results_explain_their_fields():
    faults = {name_of(c): [name for name, _, text in api.fields_of(c) if not text] for c in CLASSES}
    assert {name: found for name, found in faults.items() if found} == {}


def test_every_result_type_is_exported():
    hints = [each.__annotations__.get("return") for each in FUNCTIONS]
    for cls in filter(dataclasses.is_dataclass, CLASSES):
        shown = [each for each in dataclasses.fields(cls) if each.repr]
        hints += [each.type for each in shown]
    named = set(re.findall(r"(facegauge[\w.]+)\.(\w+)", " ".join(map(repr, hints))))
    used = {getattr(sys.modules[module], name) for module, name in named}
    assert sorted(f"{each.__module__}.{name_of(each)}" for each in used - set(PUBLIC)) == []
