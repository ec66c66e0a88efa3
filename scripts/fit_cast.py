"""Rebuilds the shipped cast from LFW and the animal landmarks, and its tables in the docs.

python -m scripts.fit_cast
"""

import numpy as np

from facegauge.animals import Animal, Cast
from facegauge.animals.balance import balance
from facegauge.animals.frontality import GATE
from facegauge.animals.landmarks import read_landmark_table
from facegauge.animals.proportions import TRAITS
from facegauge.animals.reference import Reference
from facegauge.animals.species import ENOUGH_FACES, group_species
from scripts import cast_docs, datasets
from scripts.fit_denoiser import Photos, denoised, fit_denoiser, load_photos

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


def reference_of(values: np.ndarray, photos: Photos, rng: np.random.Generator) -> Reference:
    return Reference.of([values[rows] for rows in photos.rows_by_person()], rng)


def measure_animals() -> list[Animal]:
    faces = read_landmark_table(datasets.DATA / "animal_landmarks.csv")
    table = {each.name: each for each in group_species(faces)}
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
    return balance(unbalanced)


if __name__ == "__main__":
    cast = fit_cast(load_photos("lfw"), measure_animals())
    cast.save(datasets.ROOT / "src" / "facegauge" / "data" / "cast.json")
    print(f"{len(cast.animals)} animals against {len(cast.steady.people):,} people")
    cast_docs.main()
