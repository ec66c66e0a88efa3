"""Rebuilds the default profile, src/facegauge/data/profiles/sface.json.

It hands many kinds of home to the fitter that `calibrate` uses. Ages only sort the photos into
homes here; nothing in the profile knows of them.
"""

import numpy as np

from facegauge.evaluation.fitter import Fitter
from facegauge.evaluation.population import Cohort, Population
from facegauge.matching.profile import FixedBands, Profile
from scripts import datasets, homes
from scripts.homes import Keep, population

OUT = datasets.ROOT / "src/facegauge/data/profiles/sface.json"
SEED = 2027
AGES = ((0, 3), (4, 7), (8, 12))
NUISANCE_DIRECTIONS = 16  # further ones would hardly be shortened
SOURCES = (
    "Labeled Faces in the Wild (Huang et al. 2007), the Face Research Lab London Set (DeBruine and "
    "Jones 2017), the AT&T (ORL) faces, FG-NET (Lanitis et al. 2002), KinFaceW (Lu et al. 2012), "
    "and simulated poor cameras."
)


def cohorts_of(keep: Keep) -> list[Cohort]:
    good = {"lfw": datasets.load("lfw"), "london": homes.london()}
    parents, children = homes.families(keep)
    cohorts = [
        Cohort([population(good["lfw"], keep)], weight=3, most_people=500),
        Cohort([population(good["london"], keep)], weight=1.5, most_people=50),
        Cohort([population(datasets.load("orl"), keep)], weight=0.5, most_people=20),
        Cohort([parents, children], weight=0.5, most_people=10, drift=np.nan),
    ]
    for ages, drift in zip(AGES, (1.0, 0.75, 0.5), strict=True):
        home = population(homes.aged(*ages), keep)
        cohorts.append(Cohort([home], weight=1.5, most_people=10, drift=drift))
    growing = population(homes.aged(0, 12), keep)
    cohorts.append(Cohort([growing], weight=0.5, most_people=10, drift=0.75))
    for name, films in homes.poor_cameras().items():
        usable = [film for film in films if len({s.person for s in film if keep(s.person)}) >= 5]
        seen = [population(film, keep) for film in usable]
        weight, drift = 2 if name == "london" else 1, 0.75 if name == "ages" else 0
        cohorts.append(Cohort(seen, weight, most_people=10, drift=drift))
        if name in good:
            poor = [sample for film in films for sample in film]
            mixed = homes.two_cameras(homes.halves(good[name])[1], poor, keep)
            cohorts.append(Cohort([mixed], most_people=10))
    return cohorts


def nuisance_directions(centre: np.ndarray, keep: Keep) -> np.ndarray:
    """The directions in which childhood or a poor camera moves everyone's embedding alike.

    A row's squared length is the share of that direction which is taken out of every embedding.
    """
    shifts = []
    for name, films in homes.poor_cameras().items():
        clean = {each.path: each.face.embedding for each in datasets.load(name)}
        moves = [[s.face.embedding - clean[s.path] for s in f if keep(s.person)] for f in films]
        shifts += [np.mean(each, axis=0) for each in moves if len(each) >= 12]
    ages = [population(homes.aged(*each), keep).embeddings.mean(axis=0) - centre for each in AGES]
    children = population(homes.aged(0, 12), keep).embeddings - centre
    ageing = _less_own_mean(population(datasets.load("ages"), keep))

    def moments(rows: np.ndarray) -> np.ndarray:
        return np.transpose(rows) @ rows / len(rows)

    def shape_of(rows: np.ndarray) -> np.ndarray:
        return moments(rows) / np.trace(moments(rows)) * len(centre)

    # Whitening, as if everything that tells people apart had the variance 2 in these units.
    nuisance = 1500 * moments(shifts) + 3000 * moments(ages)
    nuisance += 0.5 * shape_of(ageing) + 0.4 * shape_of(children)
    variances, axes = np.linalg.eigh(nuisance)
    floor, strongest = variances[-NUISANCE_DIRECTIONS - 1], np.s_[: -NUISANCE_DIRECTIONS - 1 : -1]
    kept = np.sqrt((2 + floor) / (2 + variances[strongest]))
    return (axes[:, strongest] * np.sqrt(1 - kept)).T


def _less_own_mean(people: Population) -> np.ndarray:
    own = [people.embeddings[rows] for rows in people.rows if len(rows) > 1]
    return np.concatenate([each - each.mean(axis=0) for each in own])


def fit(keep: Keep = homes.everyone) -> Profile:
    cohorts = cohorts_of(keep)
    adults = cohorts[0].homes[0]
    centre = np.mean([adults.embeddings[rows].mean(axis=0) for rows in adults.rows], 0, float)
    base = Profile(
        name="sface",
        model="sface",
        measured_on=SOURCES,
        bands=FixedBands(strong=0, reject=1, threshold=1),  # nothing to lean on
        centre=centre.round(5).tolist(),
        nuisance_directions=nuisance_directions(centre, keep).round(4).tolist(),
    )
    rng = np.random.default_rng(SEED)
    return Fitter(cohorts, base, rng, families=homes.families(keep)).fit()[0]


if __name__ == "__main__":
    fit().save(OUT)
    print(f"Wrote {OUT}")
