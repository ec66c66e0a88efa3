"""docs/reference/profiles.md must say what the library does."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from facegauge import DistanceLog, Profile, calibrate
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher, Strangers
from facegauge.matching.schema import SHIPPED

PAGE = (Path(__file__).parents[2] / "docs/reference/profiles.md").read_text("utf-8")

# Where Debian's libjackson2-databind-java puts them.
JACKSON = [
    Path(f"/usr/share/java/jackson-{part}.jar") for part in ("databind", "core", "annotations")
]
KOTLIN_MAIN = """
fun main(files: Array<String>) {
    val json = ObjectMapper()
    val cases = json.readTree(System.`in`)
    println(json.writeValueAsString(files.map { file ->
        val profile = load(java.io.File(file).readText())
        cases.map { c ->
            val spacing = if (c[2].isNull) null else c[2].asDouble()
            val r = read(profile, c[0].asDouble(), c[1].asInt(), spacing, c[3].asInt(),
                         c[4].asDouble(), c[5].asDouble())
            listOf(r.threshold, r.match, r.confidence, r.band, r.probability, r.verdict)
        }
    }))
}
"""


def block(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGE, re.S))


def run(*line, given=""):
    done = subprocess.run(line, input=given, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


def node(program):
    return json.loads(run("node", given=program))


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


def vectors():
    """The rows of the page's table: six arguments, then the answer."""
    rows = re.findall(r"^\| (\d.*) \|$", PAGE.split("## Test vectors")[1].split("##")[0], re.M)
    quoted = (re.sub("(red|yellow|green|known|unclear|stranger)", r'"\1"', row) for row in rows)
    return [json.loads(f"[{row.replace('|', ',')}]") for row in quoted]


def random_cases():
    rng, cases = np.random.default_rng(0), []
    for people in rng.choice([1, 1, 2, 10, 500, 100_000], 300).tolist():
        gallery = people, rng.uniform(0.3, 1.1) if people > 1 else None, int(rng.integers(1, 4))
        cases.append(
            [rng.uniform(0, 1.2), *gallery, 10 ** rng.uniform(-5, -0.4), rng.uniform(0.1, 0.9)]
        )
    return cases


def test_the_vectors_are_the_librarys():
    assert len(vectors()) >= 10
    for row in vectors():
        assert library(Profile.parse(block("json")), *row[:6]) == pytest.approx(row[6:], abs=6e-5)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
@pytest.mark.parametrize("name", ["example", "sface", "djl", "dlib"])
def test_the_javascript_agrees_with_the_library(name):
    profile = Profile.parse(block("json")) if name == "example" else Profile.load(name)
    cases = random_cases()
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


@pytest.mark.skipif(
    not (shutil.which("kotlinc") and all(map(Path.exists, JACKSON))),
    reason="needs Kotlin and Jackson: apt install kotlin libjackson2-databind-java",
)
def test_the_kotlin_loads_real_profiles_and_gives_the_vectors(tmp_path):
    files = [tmp_path / name for name in ("example.json", "measured.json", "unproven.json")]
    files[0].write_text(block("json"))
    for file, rows in zip(files[1:], (200, 3), strict=True):
        distances = np.random.default_rng(0).normal([0.35, 0.9], 0.08, (rows, 2))
        calibrate(DistanceLog.of(distances, [1, 0] * rows)).profile.save(file)
    files += SHIPPED.values()
    source, jar = tmp_path / "Gauge.kt", tmp_path / "gauge.jar"
    source.write_text(block("kotlin") + KOTLIN_MAIN)
    libraries = os.pathsep.join(map(str, JACKSON))
    quick = "-J-XX:TieredStopAtLevel=1"  # suits so short a run
    run("kotlinc", quick, source, "-cp", libraries, "-include-runtime", "-d", jar)

    cases = [row[:6] for row in vectors()] + random_cases()
    java = "java", "-cp", f"{jar}{os.pathsep}{libraries}", "GaugeKt"
    answers = json.loads(run(*java, *files, given=json.dumps(cases)))
    for row, theirs in zip(vectors(), answers[0], strict=False):
        assert theirs == pytest.approx(row[6:], abs=6e-5)
    for profile, readings in zip(map(Profile.load, files), answers, strict=True):
        for case, theirs in zip(cases, readings, strict=True):
            assert theirs == pytest.approx(library(profile, *case), abs=1e-9)
