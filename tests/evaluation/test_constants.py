"""From logged distances to constants, as docs/guide/constants.md tells it."""

import json
import re
import shlex

import numpy as np
import pytest

from facegauge import (
    DistanceLog,
    FacegaugeError,
    Labelled,
    Profile,
    calibrate,
    evaluate,
    evaluation_report,
    forecast,
    gauge,
)
from facegauge.arrays import unit
from facegauge.evaluation.distance_log import read_distance_log
from scripts.datasets import ROOT

GUIDE = (ROOT / "docs/guide/constants.md").read_text("utf-8")


def faces(people, seed=0):
    """Of shape (people, 3 photos, 128). Some people's photos vary more than others'."""
    rng = np.random.default_rng(seed)
    noise = rng.uniform(0.5, 1.0, (people, 1, 1)) * rng.normal(size=(people, 3, 128))
    return unit(rng.normal(size=(people, 1, 128)) + noise)


def log_text(people):
    """Each person's second photo against everyone's first."""
    distances = 1 - people[:, 1] @ people[:, 0].T
    rows = (f"{d:.4f},{int(a == b)},p{a},p{b}" for (a, b), d in np.ndenumerate(distances))
    return "\n".join(["distance,same,person,other", *rows])


def labelled(people):
    return Labelled.of(people.reshape(-1, 128), np.repeat(np.arange(len(people)), 3))


def test_the_guide_leads_from_logged_distances_to_constants_that_hold(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "distances.csv").write_text(log_text(faces(200)))
    calibrating, larger, reading = re.findall(r"^(?:\$ )?facegauge (.*)$", GUIDE, re.M)
    run = cli(*shlex.split(calibrating))
    assert run.code == 0
    assert "unproven" not in run.out
    app = {}
    exec(re.search(r"```python\n(.*?)```", GUIDE, re.S)[1], app)
    exec("\n".join(re.findall(r"[A-Z]+ = [\d.]+", run.out)), app)

    new = faces(3000, seed=1)
    nearest = (1 - new[1000:, 1] @ new[:1000, 0].T).reshape(2000, 20, 50).min(axis=2)
    assert 0 < np.mean([app["read"](d)[0] for d in nearest.ravel()]) <= 0.01
    own = [app["read"](d) for d in 1 - (new[:, 0] * new[:, 1]).sum(axis=1)]
    [line] = cli(*shlex.split(reading), "--json").lines
    missed = 1 - np.mean([match for match, _, _ in own])
    assert missed == pytest.approx(line["forecast"]["missed"], abs=0.02)
    assert missed <= line["forecast"]["missed_at_most"]
    assert all((colour == "red") != match for match, _, colour in own)
    assert line["threshold"] == pytest.approx(app["THRESHOLD"], abs=1e-4)
    assert line["band"] == app["read"](0.41)[2]

    beyond = cli(*shlex.split(larger))
    assert "unproven" in beyond.out
    assert "cannot support a gallery of 1,000" in beyond.err


def test_a_size_beyond_the_data_shows_its_true_misses():
    result = calibrate(labelled(faces(26)), people=1000)
    new = faces(3000, seed=1)
    missed = np.mean(1 - (new[:, 0] * new[:, 1]).sum(axis=1) > result.threshold)
    assert result.forecast.missed == pytest.approx(missed, abs=0.15)
    assert 0.03 < missed <= result.forecast.missed_at_most
    assert not result.forecast.supported
    assert "cannot support a gallery of 1,000" in result.advice[0]
    assert re.search(r"\n  10,000 +\S+ +\d\d% .* beyond the data", str(result))
    assert forecast(result.profile, people=1000, photos=2).missed < result.forecast.missed / 2


def test_the_gauge_gives_the_threshold_of_a_real_gallery(gallery):
    for number, own in enumerate(faces(30)):
        gallery.enroll_embeddings(f"p{number}", own, force=True)
    matcher, reading = gallery.matcher(), gauge(0.5, people=30, photos=3)
    assert reading.threshold == pytest.approx(matcher.threshold + matcher.margin)
    assert reading.probability == matcher.resized(30).read(0.5, photos=3).probability
    assert not forecast(people=30, stranger_rate=1e-5).supported
    published = forecast("djl", people=30)
    assert (published.constants.reject, published.missed, published.supported) == (
        0.65,
        None,
        False,
    )


def test_two_people_give_a_diagnosis_and_unproven_bands(cli, tmp_path):
    two = faces(2)
    (tmp_path / "two.json").write_text(json.dumps({"Ada": two[0].tolist(), "Bo": two[1].tolist()}))
    for _ in range(2):  # it may replace its own output
        run = cli("calibrate", tmp_path / "two.json", "--out", tmp_path / "p.json")
        assert run.code == 0
    assert "Diagnosis: healthy" in run.out
    assert "These bands are unproven" in run.err
    profile = Profile.load(tmp_path / "p.json")
    assert profile.measured_on.startswith("Unproven")
    assert gauge(1 - two[0, 0] @ two[0, 1], profile=profile)
    assert not gauge(1 - two[0, 0] @ two[1, 1], profile=profile)


@pytest.mark.parametrize("profile", [None, "djl"])
@pytest.mark.parametrize(
    ("own", "others", "health"),
    [(0.35, 0.65, "healthy"), (0.55, 0.58, "loose"), (0.2, 0.25, "tight")],
)
def test_the_published_examples_get_their_diagnosis(own, others, health, profile):
    frames = np.random.default_rng(0).normal([own, others], 0.02, (150, 2))
    names = [("Ada", "Ada"), ("Ada", "Bo")] * 150
    result = calibrate(DistanceLog.of(frames, [1, 0] * 150, names=names), profile=profile)
    assert (result.diagnosis.health, result.unproven) == (health, True)
    assert own < result.threshold < others


def test_a_long_log_of_two_unnamed_people_keeps_clear_of_the_other_one():
    frames = np.random.default_rng(0).normal([0.3, 0.9], 0.01, (150, 2))
    result = calibrate(DistanceLog.of(frames, [1, 0] * 150))
    assert 0.4 < result.threshold < 0.62
    assert (result.diagnosis.health, result.forecast.supported) == ("healthy", False)


def test_a_log_never_loosens_a_measured_profile():
    rng, same = np.random.default_rng(0), np.arange(5200) < 200
    far, near = (
        calibrate(DistanceLog.of(rng.normal(np.where(same, 0.2, mean), 0.04), same), model="sface")
        for mean in (1.3, 0.55)
    )
    assert near.threshold < 0.46 < far.threshold == forecast("sface").threshold


def test_a_log_is_evaluated_as_plain_counting_would(tmp_path):
    (tmp_path / "log.csv").write_text(log_text(people := faces(40)))
    result = evaluate(tmp_path / "log.csv", profile="djl")
    own = 1 - (people[:, 0] * people[:, 1]).sum(axis=1)
    assert (result.people, result.own_pairs, result.stranger_pairs) == (40, 40, 1560)
    assert result.errors.missed.value == pytest.approx(np.mean(own > 0.6))
    assert result.hardest_own[0].people == (f"p{own.argmax()}",) * 2
    assert "1,600 distances of 40 people" in evaluation_report(result)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "distance,same\n0.25,1\n0.75,0"),
        ("a.csv", "0.25,true\n0.75,false"),
        ("a.csv", "\ufeffSame;Time;Distance\r\nWAHR;12:00;0,25\r\nFALSCH;12:01;0,75"),
        ("a.tsv", "name1\tname2\tdist\nAda\tada\t0.25\nAda\tBo\t0.75"),
        ("a.csv", "a,b,distance,label\n1.jpg,2.jpg,0.25,genuine\n1.jpg,3.jpg,0.75,impostor"),
        ("a.json", '[{"distance": 0.25, "same": true}, {"distance": 0.75, "same": 0}]'),
        ("a.jsonl", '{"distance": 0.25, "isSame": true}\n{"distance": 0.75, "isSame": false}'),
    ],
)
def test_every_form_of_log_reads_the_same(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    log = read_distance_log(tmp_path / name)
    assert (log.distance.tolist(), log.same.tolist()) == ([0.25, 0.75], [True, False])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("distance,same\n0.2,1\n0.7,maybe", "row 3: same is 'maybe'"),
        ("distance,same\n0.2,1\n-0.7,0", "row 3: the distance is -0.7"),
        ("distance,same", "holds no distances"),
        ("distance,same\n0.2,1\n0.3,1", "both of one person .* and of two"),
        ("distance,same\n0.9,1\n0.1,0", "no similarity was logged"),
        ("similarity,same\n0.9,1\n0.1,0", "add a column called distance"),
        ("name,distance\nAda,0.2", "add a column called same"),
    ],
)
def test_a_bad_log_names_the_cause(tmp_path, text, problem):
    (tmp_path / "log.csv").write_text(text)
    with pytest.raises(FacegaugeError, match=problem):
        calibrate(tmp_path / "log.csv")


@pytest.mark.parametrize(("people", "reach"), [(20, 0), (26, 1), (60, 5)])
def test_a_size_is_supported_only_as_far_as_the_advice_says(people, reach):
    result = calibrate(labelled(faces(people)), people=reach + 1)
    assert not result.forecast.supported
    assert forecast(result.profile).supported == (reach > 0)
    said = f"for galleries of up to {reach};" if reach else "too few to prove"
    assert any(said in sentence for sentence in result.advice)


@pytest.mark.parametrize("rows", ["[[0.25, true], [0.75, false]]", "[[0.25, 1], [0.75, 0]]"])
def test_a_log_may_be_a_json_array_of_rows(rows, tmp_path):
    (tmp_path / "log.json").write_text(rows)
    log = read_distance_log(tmp_path / "log.json")
    assert (log.distance.tolist(), log.same.tolist()) == ([0.25, 0.75], [True, False])
