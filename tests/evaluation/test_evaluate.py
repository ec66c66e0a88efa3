import re

import numpy as np
import pytest
from sklearn.metrics import pairwise_distances

from benchmarks.evaluation import synthetic
from facegauge import FacegaugeError, Labelled, evaluate, evaluation_report
from facegauge.evaluation.intervals import share


@pytest.fixture(scope="module")
def faces():
    embeddings, labels = synthetic(30, 4)
    files = [f"{label}/{label}_{row % 4 + 1:04}.jpg" for row, label in enumerate(labels)]
    return Labelled.of(embeddings, labels, files=files)


def test_error_rates_are_those_of_all_pairs(faces):
    result = evaluate(faces, profile="djl", model="facenet")
    upper, labels = np.triu_indices(120, 1), np.array(faces.labels)
    distances = pairwise_distances(faces.embeddings, metric="cosine")[upper]
    same = labels[upper[0]] == labels[upper[1]]
    assert (result.own_pairs, result.stranger_pairs) == (same.sum(), (~same).sum())
    assert result.errors.missed.value == pytest.approx(np.mean(distances[same] > 0.6))
    assert result.errors.false_matches.value == pytest.approx(np.mean(distances[~same] <= 0.6))
    assert result.hardest_own[0].distance == pytest.approx(distances[same].max(), abs=1e-5)
    assert result.hardest_strangers[0].distance == pytest.approx(distances[~same].min(), abs=1e-5)
    # A fixed threshold names ever more strangers, and has no probability.
    named = [row.strangers_named.value for row in result.identification if row.photos == 1]
    assert named == sorted(named)
    assert named[-1] > 0.01
    assert "Too many strangers" in result.advice[0]
    assert result.probability is None
    page = evaluation_report(result)
    assert page.count("<svg") == 7
    # The verdicts are shown too.
    caught = share(min(row.strangers_called_stranger for row in result.identification))
    assert re.search(f"Strangers called stranger, at worst +{caught}", str(result))
    assert f"would catch at least <b>{caught}</b>" in page


def test_a_table_without_a_profile_is_still_measured(faces):
    result = evaluate(faces)
    assert (result.model, result.profile, result.gauge) == ("custom", None, None)
    assert result.separation.auc.value > 0.99
    assert "calibrate" in result.advice[0]
    assert evaluation_report(result).count("<svg") == 5


def test_a_group_that_fares_worse_is_named(faces):
    embeddings = faces.embeddings.copy()
    embeddings[:60] += np.random.default_rng(0).normal(0, 0.7, (60, 128))
    groups = {str(person): "noisy" if person < 15 else "clean" for person in range(29)}
    result = evaluate(Labelled.of(embeddings, faces.labels), profile="djl", groups=groups)
    sizes = {group.name: group.people for group in result.groups}
    assert sizes == {"noisy": 15, "clean": 14, "(none given)": 1}
    assert result.groups[2].errors.false_matches is None
    assert any("Misses are more common in the group noisy" in each for each in result.advice)


def test_a_list_of_pairs(faces, tmp_path):
    listed = tmp_path / "pairs.txt"
    listed.write_text("2\t1\n0\t1\t2\n0\t1\t1\t4\n2\t3\t4\n3\t2\t4\t1\n")
    result = evaluate(faces, pairs=listed, groups={"0": "a", "1": "a"})
    assert (result.own_pairs, result.stranger_pairs, result.ten_fold.pairs) == (2, 2, 4)
    expected = pairwise_distances(faces.embeddings[[0]], faces.embeddings[[7]], metric="cosine")
    found = next(pair for pair in result.hardest_strangers if pair.people == ("0", "1"))
    assert found.distance == pytest.approx(expected.item(), abs=1e-5)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "not a list of pairs"),
        ("2 1\n0 1 2\n", "promises 4 pairs, but it has 1"),
        ("2 1\n0 1 2\n0 1 one\n", "line 3: expected"),
        ("2 1\n0 1 2\n0 1 1 9\n2 3 4\n3 2 4 1\n", "line 3: there is no photo 9 of 1"),
        ("2 1\n0 1 2\n1 1 2\n2 3 4\n3 2 4\n", "pairs both of one person and of two"),
    ],
)
def test_a_bad_list_of_pairs(faces, tmp_path, text, problem):
    (tmp_path / "pairs.txt").write_text(text)
    with pytest.raises(FacegaugeError, match=problem):
        evaluate(faces, pairs=tmp_path / "pairs.txt")


def test_a_tiny_gallery_gets_an_honest_report(gallery, orl):
    for name, person in (("<script>x</script>", "s1"), ("$\\frac$", "s2"), ("Zoë", "s3")):
        gallery.enroll(name, [orl / person / f"{number}.pgm" for number in (1, 2, 3)])
    result = evaluate(gallery)
    assert result.errors.missed.value == 0
    assert result.errors.missed.high > 0.5
    assert "3 people cannot prove it" in result.advice[0]
    page = evaluation_report(result)
    assert "<script" not in page
    assert "&lt;script&gt;x" in page
    assert str(orl) not in page
    assert page.count('src="data:image/jpeg') == 12
    assert not re.search(r'(src|(?<!<a )href)="(?!data:|#)', page)  # it loads nothing
    assert "image/jpeg" not in evaluation_report(result, faces=False)


def test_too_small_a_gallery_says_what_is_needed(gallery, demo):
    for name in ("biden", "collins", "hopper"):
        with pytest.raises(FacegaugeError, match="at least two people, and two photos of one"):
            evaluate(gallery)
        gallery.enroll(name, demo[name])
    gallery.enroll("Obama", [demo["obama_1"], demo["obama_2"]])
    assert evaluate(gallery).own_pairs == 1
