"""The statistics behind `evaluate`, against scikit-learn and against known truths."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from benchmarks.evaluation import synthetic
from facegauge import Profile
from facegauge.evaluation import scores
from facegauge.evaluation.intervals import Estimate, share
from facegauge.evaluation.pairs import Pairs, all_pairs
from facegauge.evaluation.population import Population
from facegauge.evaluation.regression import logistic_regression
from facegauge.evaluation.roc import RocCurve, fold_accuracy
from facegauge.evaluation.trials import draw_trials
from facegauge.evaluation.verification import errors_at
from facegauge.matching.matcher import Matcher
from facegauge.matching.space import EmbeddingSpace


@pytest.fixture(params=range(3))
def scored(request):
    """Distances in order, with ties; whether each pair is one person; weights; probabilities."""
    rng = np.random.default_rng(request.param)
    same = rng.random(2000) < 0.2
    distances = rng.normal(np.where(same, 0.5, 0.9), 0.15).round(2)
    order = np.argsort(distances)
    distances, same = distances[order], same[order]
    return distances, same, rng.exponential(size=2000), 1 / (1 + np.exp(11 * (distances - 0.667)))


def test_the_tradeoff_is_the_roc_curve(scored):
    distances, same, weights, _ = scored
    curve = RocCurve.of(distances, same, weights)
    false, true, _ = metrics.roc_curve(
        same, -distances, sample_weight=weights, drop_intermediate=False
    )
    assert curve.false_matches == pytest.approx(false)
    assert curve.misses == pytest.approx(1 - true)
    assert curve.auc == pytest.approx(
        metrics.roc_auc_score(same, -distances, sample_weight=weights)
    )
    assert np.interp(curve.equal_error, false, 1 - true) == pytest.approx(curve.equal_error)
    assert curve.misses[curve.step_at(0.01)] == pytest.approx(1 - true[false <= 0.01].max())


def test_reliability_and_calibration_error(scored):
    _, same, _, stated = scored
    ones = np.ones(len(same))
    observed, said = calibration_curve(same, stated, n_bins=10)
    bins = scores.reliability(stated, same, ones)
    assert [each.observed for each in bins] == pytest.approx(observed)
    assert [each.stated for each in bins] == pytest.approx(said)
    counts = np.histogram(stated, 10, (0, 1))[0]
    expected = np.average(np.abs(observed - said), weights=counts[counts > 0])
    assert scores.calibration_error(stated, same, ones) == pytest.approx(expected)


def test_cllr_and_its_least_value(scored):
    distances, same, weights, stated = scored
    even = weights / np.where(same, weights[same].sum(), weights[~same].sum())
    best = IsotonicRegression(increasing=False).fit_transform(distances, same, sample_weight=even)
    for ours, probability in (
        (scores.cllr(stated, same, weights), stated),
        (scores.least_cllr(distances, same, weights), best),
    ):
        assert ours == pytest.approx(
            metrics.log_loss(same, probability, sample_weight=even) / np.log(2)
        )
    assert scores.cllr(np.full(len(same), 0.5), same, weights) == pytest.approx(1)


def test_logistic_regression_converges_from_a_bad_offset(scored):
    distances, same, weights, _ = scored
    theirs = LogisticRegression(C=1e9, tol=1e-9).fit(distances[:, None], same, weights)
    features = np.column_stack([np.ones(len(same)), distances])
    ours = logistic_regression(features, same * 1.0, weights / weights.sum(), offset=12.0)
    assert ours == pytest.approx([theirs.intercept_[0] - 12, theirs.coef_[0, 0]], rel=1e-3)


def test_each_fold_is_judged_at_the_other_folds_threshold():
    # Each fold alone separates perfectly, but at thresholds of 0.2 and 0.6.
    distances = np.array([0.1, 0.3, 0.5, 0.7])
    same, fold = np.array([True, False, True, False]), np.array([0, 0, 1, 1])
    assert fold_accuracy(distances, same, fold).folds == (0.5, 0.5)


def test_a_pair_without_a_face_counts_as_different_people():
    distances = np.array([0.1, 0.9, np.inf, np.inf, 0.1, 0.9, 0.1, 0.9])
    result = fold_accuracy(distances, np.tile([True, False], 4), np.repeat([0, 1], 4))
    assert (result.folds, result.without_face) == ((0.75, 1.0), 2)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
def test_sampled_pairs_keep_the_exact_tail_and_the_total(metric):
    space, (embeddings, labels) = EmbeddingSpace(metric), synthetic(600, 3)
    population = Population.of(space.prepare(embeddings), labels)
    pairs = all_pairs(population, space, np.random.default_rng(0), kept=10_000)
    upper = np.triu_indices(len(labels), 1)
    distances = metrics.pairwise_distances(embeddings, metric=metric)[upper]
    same = labels[upper[0]] == labels[upper[1]]
    strangers = pairs[~pairs.same]
    assert len(pairs.distance) < 25_000 < len(distances)
    assert pairs[pairs.same].distance == pytest.approx(np.sort(distances[same]), abs=1e-4)
    assert strangers.distance[:8000] == pytest.approx(np.sort(distances[~same])[:8000], abs=1e-4)
    assert strangers.count == (~same).sum()


def test_a_face_seen_from_the_side_is_never_a_template():
    embeddings, labels = synthetic(10, 3)
    side_view, rng = np.tile([False, True, True], 10), np.random.default_rng(0)
    side_view[:3] = True
    population = Population.of(embeddings, labels, side_view)
    matcher = Matcher(profile=Profile.load("dlib"))
    [trial] = draw_trials(population, matcher, rng, people=9, photos=2, probes=1)
    assert set(trial.probe) == set(np.flatnonzero(side_view))
    assert set(trial.photos) == {1}
    pairs = all_pairs(population, EmbeddingSpace("euclidean"), rng)
    assert not (side_view[pairs.first] & side_view[pairs.second]).any()


def test_intervals_cover_the_truth_when_errors_cluster_by_person():
    """One person in five is missed half the time. Resampling pairs would cover far less often."""
    rng, covered = np.random.default_rng(0), 0
    person = np.repeat(np.arange(40), 30)
    for _ in range(60):
        missed = (rng.random(40) < 0.2)[person] & (rng.random(len(person)) < 0.5)
        pairs = Pairs(person, person, missed * 1.0, np.ones(len(person)), person, person)
        found = errors_at(0.5, pairs, rng).missed
        covered += found.low <= 0.1 <= found.high
    assert covered >= 52


def test_no_error_in_few_cases_proves_little():
    assert Estimate(0, 0, 0).from_only(3).high == pytest.approx(0.632, abs=0.001)
    assert Estimate(0, 0, 0).from_only(3000).high == pytest.approx(3 / 3000, rel=0.01)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0%"), (1e-6, "0.0001%"), (0.0123, "1.2%"), (0.5, "50%"), (0.9999, ">99.9%"), (1, "100%")],
)
def test_shares_keep_two_digits(value, text):
    assert share(value) == text
