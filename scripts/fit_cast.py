"""Rebuilds the shipped cast from LFW and the animal landmarks, and its tables in the docs.

python -m scripts.fit_cast
"""

import hashlib
import pickle
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from facegauge.animals import Animal, Cast, Frontality
from facegauge.animals.build import with_animals
from facegauge.animals.denoiser import (
    POSE_FEATURES,
    SHAPE_FEATURES,
    Denoiser,
    features,
    turn_frontal,
)
from facegauge.animals.frontality import GATE
from facegauge.animals.proportions import IN_MESH, TRAITS, measure
from facegauge.animals.reference import Reference
from facegauge.animals.species import ENOUGH_FACES, read_species
from facegauge.files import replacing
from facegauge.vision import Face, FaceFinder
from scripts import cast_docs, datasets

# name: (the landmark table's label, the species)
ANIMALS = {
    "alpaca": ("alpaca", "alpaca"),
    "bear": ("grizzlybear", "grizzly bear"),
    "capybara": ("capybara", "capybara"),
    "chipmunk": ("chipmunk", "chipmunk"),
    "deer": ("fallowdeer", "fallow deer"),
    "ferret": ("ferret", "ferret"),
    "fox": ("fennecfox", "fennec fox"),
    "horse": ("przewalskihorse", "Przewalski's horse"),
    "quokka": ("quokka", "quokka"),
    "retriever": ("goldenretriever", "golden retriever"),
    "seal": ("greyseal", "grey seal"),
    "wolf": ("arcticwolf", "Arctic wolf"),
}
ANIMAL_SOURCE = (
    "Per-species summaries of AnimalWeb (Khan et al. 2020) via MP-100 (Xu et al. 2022), labelled "
    "by their annotators. Those data are under non-commercial research terms."
)
HUMAN_SOURCE = "Labeled Faces in the Wild (Huang et al. 2007): one photo a person, shuffled."

SEED = 0
FITTED_FROM = 0.3  # frontality; faces a little past the gate show what turning does
NOISE_PAIRS = 300
MIRRORED, STRETCHES = -1.0, (1.12, 1 / 1.12)
GROWS_WITH_HEIGHT = np.array([1, 0, 1, 0, 1, 1])  # by trait

# What the denoiser pays for, against 1 for missing a person's mean proportions.
DIFFERING_BETWEEN_PHOTOS = 40.0
DIFFERING_IN_A_MIRROR = 20.0
MISSING_A_STRETCH = 0.2  # each way
SHAPE_RIDGE, EMBEDDING_RIDGE = 150.0, 0.1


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
        with replacing(kept) as scratch:
            scratch.write_bytes(pickle.dumps(list(found)))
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
    straying = (given - usual_given)[several] * np.sqrt(count / (count - 1 + ~several))[
        several, None
    ]

    terms = [  # inputs, wanted outputs, each row's weight, the term's weight
        (given, usual - usual.mean(axis=0), weight, 1.0),
        (straying, np.zeros((len(straying), 6)), weight[several], DIFFERING_BETWEEN_PHOTOS),
    ]
    for kind, growth in enumerate((0.0, *(stretch - 1 for stretch in STRETCHES))):
        tried = ~np.isnan(photos.changes[:, kind, 0])
        wanted = photos.frontal[tried] * GROWS_WITH_HEIGHT * growth
        cost = MISSING_A_STRETCH if growth else DIFFERING_IN_A_MIRROR
        terms.append((photos.changes[tried, kind] / scale, wanted, np.ones(len(wanted)), cost))
    is_shape = np.arange(len(scale)) < SHAPE_FEATURES + POSE_FEATURES
    gram = np.diag(np.where(is_shape, SHAPE_RIDGE, EMBEDDING_RIDGE))
    gram += sum(cost * (x.T * rows) @ x / rows.sum() for x, _, rows, cost in terms)
    moments = sum(cost * (x.T * rows) @ y / rows.sum() for x, y, rows, cost in terms)
    slopes = np.linalg.solve(gram, moments) / scale[:, None]

    # The penalties shrink everyone towards the mean. Restoring the spread that people really
    # have changes no rank, and lets the values be read as proportions.
    within = ((photos.frontal - usual) ** 2).sum(axis=0) / (1 - 1 / count).sum()
    slopes *= np.sqrt(photos.frontal.var(axis=0) - within) / (photos.features @ slopes).std(axis=0)
    slopes = slopes.round(6)
    intercept = photos.frontal.mean(axis=0) - photos.features.mean(axis=0) @ slopes
    return Denoiser(
        recogniser=FaceFinder.shared(models=datasets.MODELS).recogniser.name,
        intercept=intercept.round(6).tolist(),
        slopes=slopes.tolist(),
    )


def _by_person(values: np.ndarray, photos: Photos) -> tuple[np.ndarray, np.ndarray]:
    """For each photo, its person's mean value and number of photos."""
    counts = np.bincount(photos.person)[photos.person]
    sums = np.zeros((photos.person.max() + 1, values.shape[1]))
    np.add.at(sums, photos.person, values)
    return sums[photos.person] / counts[:, None], counts


def denoised(photos: Photos, denoiser: Denoiser) -> np.ndarray:
    return photos.features @ np.array(denoiser.slopes) + denoiser.intercept


def reference_of(values: np.ndarray, photos: Photos, rng: np.random.Generator) -> Reference:
    """Six values a person and nothing else, in an order that says nothing about who is who."""
    people = [rng.permutation(rows) for rows in photos.rows_by_person()]
    chosen = values[[rows[0] for rows in people]].round(4)
    differences = np.array([values[rows[0]] - values[rows[1]] for rows in people if len(rows) > 1])
    noise = rng.permutation(differences)[:NOISE_PAIRS].round(4)
    # Sorting first means that the seed cannot be used to undo the shuffle.
    chosen, noise = (rng.permutation(rows[np.lexsort(rows.T)]) for rows in (chosen, noise))
    return Reference(people=chosen.tolist(), noise=noise.tolist())


def measure_animals() -> list[Animal]:
    table = {each.name: each for each in read_species(datasets.DATA / "animal_landmarks.csv")}
    animals = [
        table[label].summarise().replace(name=name, species=it, portrait=name)
        for name, (label, it) in ANIMALS.items()
    ]
    if thin := [animal.name for animal in animals if animal.faces < ENOUGH_FACES]:
        raise SystemExit(f"too few near-frontal faces: {', '.join(thin)}")
    return animals


def fit_cast(photos: Photos, animals: list[Animal]) -> Cast:
    # The reference must look like people whom the denoiser has not met, so each person in it
    # is measured by one fitted without them.
    unseen = np.empty_like(photos.frontal)
    folds = photos.folds(10, SEED)
    for fold in range(10):
        denoiser = fit_denoiser(photos[folds != fold])
        unseen[folds == fold] = denoised(photos[folds == fold], denoiser)
    rng = np.random.default_rng(SEED)
    passes = photos.frontality >= GATE
    unbalanced = Cast(
        name="twelve animals",
        animal_source=ANIMAL_SOURCE,
        human_source=HUMAN_SOURCE,
        weights=[trait.weight for trait in TRAITS],
        animals=animals,
        denoiser=fit_denoiser(photos),
        steady=reference_of(unseen[passes], photos[passes], rng),
        flat=reference_of(photos.flat[passes], photos[passes], rng),
    )
    return with_animals(unbalanced, animals)


if __name__ == "__main__":
    cast = fit_cast(load_photos("lfw"), measure_animals())
    cast.save(datasets.ROOT / "src" / "facegauge" / "data" / "cast.json")
    print(f"{len(cast.animals)} animals against {len(cast.steady.people):,} people")
    cast_docs.main()
