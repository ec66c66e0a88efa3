"""Strangers named, people missed and calibration, on people and sets left out of the fit.

LFW is split in two by person; London and ORL are each left out in turn.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest import mock

import numpy as np
from facegauge.evaluation.fitting import matcher_of

from benchmarks.measure import heading, row
from benchmarks.opencv_peer import OpenCV
from facegauge import Profile
from facegauge.evaluation.population import Population
from facegauge.evaluation.scores import calibration_error, log_loss
from facegauge.evaluation.trials import draw_trial
from facegauge.matching.space import EmbeddingSpace
from facegauge.vision import Face, FaceFinder
from scripts import datasets
from scripts.fit_profile import fit, population

OPENCV_THRESHOLD = 0.363  # the cosine similarity that its documentation gives for SFace


def trial_row(name, cases, size, photos, rng):
    """One line of the table, pooled over (profile, held-out people) cases."""
    parts = []
    for profile, people in cases:
        space = profile.space
        for _ in range(max(30, 2000 // size)):
            trial = draw_trial(people, space, rng, people=size, photos=photos)
            scale = matcher_of(profile, trial)
            probability = scale.probability(trial.distance, photos=trial.photos)
            named = trial.distance <= scale.threshold
            parts.append((named, probability, trial.right, trial.stranger, trial.weights))
    named, probability, right, stranger, weights = map(np.concatenate, zip(*parts, strict=True))
    missed = np.average(~(named & right)[~stranger], weights=weights[~stranger])
    flat = np.where(named, 0.99, 0.01)
    shares = (named[stranger].mean(), missed, calibration_error(probability, right, weights))
    losses = (log_loss(each, right, weights) for each in (probability, flat))
    row(name, size, photos, *(f"{x:.2%}" for x in shares), *(f"{x:.3f}" for x in losses))


def opencv_embeddings(paths):
    """Of the face nearest the centre, with the detector lenient enough to find nearly all."""
    peer = OpenCV(threads=1, least_score=0.6)

    def off_centre(face):
        return np.hypot(*(face[0][:2] + face[0][2:] / 2 - 125))

    return [min(peer.faces_in(p), key=off_centre, default=(0, np.zeros(128)))[1] for p in paths]


def misses_at(points, person, false_matches):
    """Over all pairs: those of one person that fall below the strangers' threshold."""
    upper = np.triu(np.ones((len(points),) * 2, bool), 1)
    same, similarity = person[:, None] == person, points @ points.T
    threshold = np.quantile(similarity[upper & ~same], 1 - false_matches)
    return (similarity[upper & same] <= threshold).mean()


def beside_opencv(folds):
    """Each half of LFW in the space that was fitted on the other."""
    samples = datasets.load("lfw")
    paths = [sample.path for sample in samples]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        chunks = pool.map(opencv_embeddings, np.array_split(np.array(paths), 8))
        theirs = np.concatenate(list(chunks)).astype(np.float32)
    halves, named, rng = [], [], np.random.default_rng(1)
    for profile, held in folds:
        rows = datasets.rows_of(held.embeddings, samples)
        both = (profile.space.points(held.embeddings), theirs[rows])
        halves.append([misses_at(points, held.person, 1e-5) for points in both])
        for _ in range(10):
            trial = draw_trial(
                Population.of(both[1], held.person), EmbeddingSpace(), rng, people=500, photos=1
            )
            named.append((trial.distance[trial.stranger] <= 1 - OPENCV_THRESHOLD).mean())
    heading("LFW", "facegauge", "OpenCV")
    row("Missed at 1 false match in 100,000", *(f"{x:.2%}" for x in np.mean(halves, axis=0)))
    row("Strangers named by its own threshold, 500 people", "as above", f"{np.mean(named):.1%}")


def in_32_bits():
    """How far embeddings and distances move with neither bf16 nor the 8-bit layers."""
    samples, space = datasets.load("lfw")[:600], Profile.load("sface").space
    with mock.patch.dict(os.environ, FACEGAUGE_PRECISION="f32"):
        finder = FaceFinder(models=datasets.MODELS)
        faces = finder.map(lambda sample: datasets.subject_of(finder, sample.path), samples)
        pairs = [
            (s, face) for s, face in zip(samples, faces, strict=True) if isinstance(face, Face)
        ]
    usual = np.array([sample.face.embedding for sample, _ in pairs])
    exact = np.array([face.embedding for _, face in pairs])
    before, after = (space.distances(*[space.points(each)] * 2) for each in (usual, exact))
    moves = np.abs(before - after)[np.triu_indices(len(pairs), 1)]
    heading("In 32 bits", "Median", "99th percentile")
    row("A distance moves by", *(f"{value:.3f}" for value in np.quantile(moves, (0.5, 0.99))))


def main():
    rng = np.random.default_rng(1)
    lfw, london, orl = map(population, ("lfw", "london", "orl"))
    folds = [(fit(seen, [london, orl]), held) for seen, held in lfw.folds(2, rng)]
    sets = {
        "LFW": (folds, (1, 10, 100, 500)),
        "London": ([(fit(lfw, [orl]), london)], (1, 5, 51)),
        "ORL": ([(fit(lfw, [london]), orl)], (1, 5, 20)),
    }
    rates = ("Strangers named", "Missed", "Calibration error", "Log loss", "Flat 0.99/0.01")
    heading("Set", "People", "Photos each", *rates)
    for name, (cases, sizes) in sets.items():
        for size in sizes:
            for photos in (1, 3):
                trial_row(name, cases, size, photos, rng)
    beside_opencv(folds)
    in_32_bits()


if __name__ == "__main__":
    main()
