"""Fits the map from one photo to the proportions that its person usually shows."""

import hashlib
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from facegauge.animals import Frontality
from facegauge.animals.denoiser import (
    POSE_FEATURES,
    SHAPE_FEATURES,
    Denoiser,
    features,
    turn_frontal,
)
from facegauge.animals.frontality import GATE
from facegauge.animals.proportions import IN_MESH, measure
from facegauge.files import write_file
from facegauge.vision import Face, FaceFinder
from scripts import datasets

FITTED_FROM = 0.3  # frontality; faces a little past the gate show what turning does
MIRRORED, STRETCHES = -1.0, (1.12, 1 / 1.12)
GROWS_WITH_HEIGHT = np.array([1, 0, 1, 0, 1, 1])  # by trait


class Costs(NamedTuple):
    """What the denoiser pays for, against 1 for missing a person's mean proportions."""

    unsteadiness: float  # differing between one person's photos; half as much in a mirror
    missed_stretch: float  # each way
    shape_ridge: float
    embedding_ridge: float = 0.1


# Face length repeats well as it is, and is held closest to the photo's geometry.
COSTS = (Costs(40.0, 0.6, 20.0), *[Costs(100.0, 0.1, 600.0)] * 5)


@dataclass(frozen=True)
class Photos:
    """One row for each photo."""

    person: np.ndarray
    frontality: np.ndarray
    features: np.ndarray
    frontal: np.ndarray  # proportions of the mesh turned frontal
    flat: np.ndarray  # proportions as they lie in the photo
    changes: np.ndarray  # (n, 3, features) on mirroring and on each stretch; NaN if not tried

    def __getitem__(self, rows: np.ndarray) -> "Photos":
        return Photos(*(column[rows] for column in vars(self).values()))

    def rows_by_person(self) -> list[np.ndarray]:
        order = np.argsort(self.person, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.person[order])) + 1)

    def folds(self, count: int, seed: int) -> np.ndarray:
        """A fold for each photo, the same for all of one person's."""
        return np.random.default_rng(seed).permutation(self.person.max() + 1)[self.person] % count


def altered(path: Path, how: float) -> Face:
    """The subject of the photo mirrored, or stretched to `how` times its height."""
    with Image.open(path) as image:
        size = (image.width, round(image.height * how))
        changed = ImageOps.mirror(image) if how == MIRRORED else image.resize(size)
    return datasets.subject_of(FaceFinder.shared(models=datasets.MODELS), changed)


def load_photos(name: str) -> Photos:
    samples = datasets.load(name)
    faces = [sample.face for sample in samples]
    frontality = np.array([Frontality.of(face).score for face in faces])
    described = np.array([features(face) for face in faces])

    passing = np.flatnonzero(frontality >= GATE)
    jobs = [(row, kind) for row in passing[:: 1 + len(passing) // 1000] for kind in range(3)]
    key = hashlib.sha256(described.tobytes() + repr((jobs, STRETCHES)).encode()).hexdigest()
    kept = datasets.CACHE / "faces" / f"{name}-altered-{key[:12]}.pickle"
    if not kept.exists():
        hows = (MIRRORED, *STRETCHES)
        finder = FaceFinder.shared(models=datasets.MODELS)
        found = finder.map(lambda job: altered(samples[job[0]].path, hows[job[1]]), jobs)
        write_file(kept, pickle.dumps(list(found)))
    changes = np.full((len(faces), 3, described.shape[1]), np.nan)
    for (row, kind), face in zip(jobs, pickle.loads(kept.read_bytes()), strict=True):
        if isinstance(face, Face) and face.mesh_fits:
            changes[row, kind] = features(face) - described[row]

    return Photos(
        np.unique([sample.person for sample in samples], return_inverse=True)[1],
        frontality,
        described,
        measure(np.array([turn_frontal(face.mesh)[0][IN_MESH, :2] for face in faces])),
        measure(np.array([face.mesh[IN_MESH, :2] for face in faces])),
        changes,
    )


def fit_denoiser(photos: Photos) -> Denoiser:
    """A ridge regression onto each person's mean proportions, held steady between photos.

    Steadiness alone would be best served by reading identity and ignoring shape, so the
    stretched photos hold it to being a measurement.
    """
    photos = photos[photos.frontality >= FITTED_FROM]
    scale = photos.features.std(axis=0)
    scale[:SHAPE_FEATURES] = scale[:SHAPE_FEATURES].mean()  # they share a unit
    given = (photos.features - photos.features.mean(axis=0)) / scale
    usual_given, count = _by_person(given, photos)
    usual, _ = _by_person(photos.frontal, photos)
    weight, several = count**-0.5, count > 1
    straying = (given - usual_given)[several] / np.sqrt(1 - 1 / count[several, None])

    # Each term is a least-squares problem: (its Gram matrix, its right-hand side).
    missing = _moments(given, usual - usual.mean(axis=0), weight)
    unsteady = _moments(straying, np.zeros((len(straying), 6)), weight[several])
    changed = []
    for kind, growth in enumerate((0.0, *(stretch - 1 for stretch in STRETCHES))):
        tried = ~np.isnan(photos.changes[:, kind, 0])
        wanted = photos.frontal[tried] * GROWS_WITH_HEIGHT * growth
        changed.append(_moments(photos.changes[tried, kind] / scale, wanted, np.ones(len(wanted))))
    is_shape = np.arange(len(scale)) < SHAPE_FEATURES + POSE_FEATURES
    slopes = np.empty((len(scale), 6))
    for trait, (unsteadiness, stretch, shape_ridge, embedding_ridge) in enumerate(COSTS):
        prices = (1, unsteadiness, unsteadiness / 2, stretch, stretch)
        terms = list(zip(prices, (missing, unsteady, *changed), strict=True))
        ridge = np.diag(np.where(is_shape, shape_ridge, embedding_ridge))
        gram = ridge + sum(price * each for price, (each, _) in terms)
        side = sum(price * each[:, trait] for price, (_, each) in terms)
        slopes[:, trait] = np.linalg.solve(gram, side) / scale

    # The penalties shrink everyone towards the mean. Restoring the spread that people really
    # have changes no rank, and lets the values be read as proportions.
    within = ((photos.frontal - usual) ** 2).sum(axis=0) / (1 - 1 / count).sum()
    slopes *= np.sqrt(photos.frontal.var(axis=0) - within) / (photos.features @ slopes).std(axis=0)
    slopes = slopes.round(6)
    intercept = photos.frontal.mean(axis=0) - photos.features.mean(axis=0) @ slopes
    return Denoiser(
        recogniser=FaceFinder.shared(models=datasets.MODELS).spec.name,
        intercept=intercept.round(6).tolist(),
        slopes=slopes.tolist(),
    )


def _moments(given: np.ndarray, wanted: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, ...]:
    weighted = given.T * weight / weight.sum()
    return weighted @ given, weighted @ wanted


def _by_person(values: np.ndarray, photos: Photos) -> tuple[np.ndarray, np.ndarray]:
    """For each photo, its person's mean value and number of photos."""
    counts = np.bincount(photos.person)[photos.person]
    sums = np.zeros((photos.person.max() + 1, values.shape[1]))
    np.add.at(sums, photos.person, values)
    return sums[photos.person] / counts[:, None], counts


def denoised(photos: Photos, denoiser: Denoiser) -> np.ndarray:
    return photos.features @ np.array(denoiser.slopes) + denoiser.intercept
