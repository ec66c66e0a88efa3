"""docs/reference/profiles.md must say what the library does."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from facegauge import Profile
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher, Strangers

PAGE = (Path(__file__).parents[2] / "docs/reference/profiles.md").read_text("utf-8")


def block(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.S))


def node(program):
    done = subprocess.run(["node"], input=program, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def library(profile, distance, people, spacing, photos, rate, share):
    strangers = Strangers(rate=rate, share=share)
    matcher = Matcher(profile=profile, people=people, spacing=spacing, strangers=strangers)
    read = matcher.read(distance, photos=photos)
    return [
        matcher.threshold,
        read.match,
        read.confidence,
        read.band,
        read.probability,
        read.verdict,
    ]


def test_the_vectors_are_the_librarys():
    lines = [
        line
        for line in PAGE.split("## Test vectors")[1].split("##")[0].splitlines()
        if line.startswith("|")
    ]
    assert len(lines) >= 10
    for line in lines[2:]:
        cells = json.loads(
            "["
            + re.sub("(red|yellow|green|known|unclear|stranger)", r'"\1"', line[1:-1]).replace(
                "|", ","
            )
            + "]"
        )
        assert library(Profile.parse(block("json")), *cells[:6]) == pytest.approx(
            cells[6:], abs=6e-5
        )


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("name", ["example", "sface", "djl", "dlib"])
def test_the_javascript_agrees_with_the_library(name):
    profile = Profile.parse(block("json")) if name == "example" else Profile.load(name)
    rng, cases = np.random.default_rng(0), []
    for people in rng.choice([1, 1, 2, 10, 500, 100_000], 300).tolist():
        gallery = people, rng.uniform(0.3, 1.1) if people > 1 else None, int(rng.integers(1, 4))
        cases.append(
            [rng.uniform(0, 1.2), *gallery, 10 ** rng.uniform(-5, -0.4), rng.uniform(0.1, 0.9)]
        )
    program = f"""{block("js")}
        const profile = {profile.model_dump_json()};
        const cases = {json.dumps(cases)};
        console.log(JSON.stringify(cases.map(([d, people, spacing, photos, rate, share]) =>
            Object.values(read(profile, d, {{ people, spacing, photos, rate, share }})))));"""
    for case, theirs in zip(cases, node(program), strict=True):
        assert theirs == pytest.approx(library(profile, *case), abs=1e-9)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_javascript_compares_embeddings_as_the_library_does():
    profile, rng = Profile.load("sface"), np.random.default_rng(0)
    cases, expected = [], []
    for _ in range(100):
        faces = rng.normal(size=128) + rng.uniform(0.5, 2.5) * rng.normal(size=(3, 128))
        *enrolled, face = profile.space.prepare(faces)
        theirs, ours, magnitude = *rng.uniform(-1, 1.5, 2).clip(0), rng.uniform(8, 14)
        matcher = Matcher(profile=profile).against("Ada", [Probe(e, theirs) for e in enrolled])
        match = matcher.match(Probe(face, ours, magnitude))
        expected.append([match.distance, match.confidence, match.probability, match.verdict])
        cases.append([[face.tolist(), ours, magnitude], [np.mean(enrolled, 0).tolist(), theirs]])
    program = f"""{block("js")}
        const profile = {profile.model_dump_json()};
        console.log(JSON.stringify({json.dumps(cases)}.map((pair) => {{
            const r = compare(profile, ...pair.map((f) => point(profile, ...f)), {{ photos: 2 }});
            return [r.distance, r.confidence, r.probability, r.verdict];
        }})));"""
    assert {each[3] for each in expected} == {"known", "unclear", "stranger"}
    for ours, theirs in zip(expected, node(program), strict=True):
        assert theirs == pytest.approx(ours, abs=1e-4)
