"""Rebuilds the default profile, src/facegauge/data/profiles/sface.json.

LFW gives the shape of strangers' distances. London and ORL stand for homes, where strangers
share the camera and the light; they set how much more caution a crowded gallery needs.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from facegauge.evaluation import fitting
from facegauge.evaluation.fitting import with_bands
from facegauge.evaluation.trials import Population, Trial, draw_trial
from facegauge.matching.profile import MeasuredBands, Odds, Profile
from facegauge.matching.space import EmbeddingSpace
from scripts import datasets
from scripts.poor_pictures import shared_directions

OUT = Path(__file__).resolve().parents[1] / "src/facegauge/data/profiles/sface.json"
SEED = 2027
# Well under the promised 1%, since new people and cameras differ from these; homes differ most.
WILD_AIM, HOME_AIM = 0.005, 0.002
ASSUMED_WEIGHT = 10.0
HOME_CROWDING = 0.04  # from this much on, a gallery counts fully as a home
WILD_SIZES = (1, 3, 10, 30, 100, 300, 500)
HOME_SIZES = (1, 2, 3, 5, 10, 20, 50)


def population(name: str, *, profiles: bool = False) -> Population:
    samples = [s for s in datasets.load(name) if profiles or "_profile" not in s.path.name]
    return Population.of(*datasets.embeddings_of(samples))


def trials_of(
    people: Population, space: EmbeddingSpace, sizes: tuple[int, ...], rng: np.random.Generator
) -> list[list[Trial]]:
    """Repeated draws for each gallery size, with one and with three photos each."""
    return [
        [
            draw_trial(
                people, space, rng, people=size, photos=photos, most_probes=min(400, 50 * size)
            )
            for _ in range(max(20, 1500 // size))
        ]
        for size in sizes
        if size <= people.people / 2
        for photos in (1, 3)
    ]


def strangers_named(profile: Profile, trials: list[Trial]) -> float:
    named = [
        trial.distance[trial.stranger] <= fitting.matcher_of(profile, trial).gauge.threshold
        for trial in trials
    ]
    return float(np.concatenate(named).mean())


def least(change: Callable[[float], Profile], groups: list[list[Trial]], aim: float) -> float:
    """The least value that keeps every group of trials within the aim."""
    low, high = 0.0, 0.3
    for _ in range(10):
        middle = (low + high) / 2
        holds = all(strangers_named(change(middle), trials) <= aim for trials in groups)
        low, high = (low, middle) if holds else (middle, high)
    return round(high, 4)


def with_caution(profile: Profile, margin: float, home: float) -> Profile:
    """The threshold moves one for one with the crowding, plus `margin`, plus `home` in a home."""
    rows = ((0.0, margin), *((x, round(x + margin + home, 4)) for x in (HOME_CROWDING, 1.0)))
    return with_bands(profile, caution=rows)


def fit(wild: Population, homes: list[Population]) -> Profile:
    rng = np.random.default_rng(SEED)
    centre = np.mean([wild.embeddings[rows].mean(axis=0) for rows in wild.rows], axis=0).round(5)
    ignored = shared_directions(wild, rng).round(5)
    space = EmbeddingSpace("cosine", centre, ignored)
    strangers = fitting.stranger_distances(wild, space, rng)
    own = fitting.own_distances(wild, space)
    spacing = round(float(strangers.mean()), 4)
    crowdings = [spacing - fitting.stranger_distances(h, space, rng).mean() for h in homes]
    bands = MeasuredBands(
        false_matches=fitting.false_match_table(strangers),
        spacing=spacing,
        assumed_crowding=round(float(np.mean(crowdings)), 4),
        assumed_weight=ASSUMED_WEIGHT,
        caution=((0, 0), (1, 1)),
        measured_people=max(WILD_SIZES),
        strong=0.0,
        green=0.5,
        reject=2.0,
        odds=Odds(constant=0, distance=-1, log_people=0, inverse_photos=0),
    )
    profile = Profile(
        name="sface",
        model="sface",
        measured_on=f"Labeled Faces in the Wild ({wild.people} people; Huang et al. 2007), the "
        "Face Research Lab London Set (DeBruine and Jones 2017) and the AT&T (ORL) faces.",
        bands=bands,
        centre=tuple(round(value, 5) for value in centre.tolist()),
        ignored=[[round(value, 5) for value in row] for row in ignored.tolist()],
    )

    in_wild = trials_of(wild, space, WILD_SIZES, rng)
    at_home = [group for home in homes for group in trials_of(home, space, HOME_SIZES, rng)]
    margin = least(lambda value: with_caution(profile, value, 0), in_wild, WILD_AIM)
    profile = with_caution(
        profile,
        margin,
        least(lambda value: with_caution(profile, margin, value), at_home, HOME_AIM),
    )

    # LFW and the homes count equally, and so does each size of gallery within them. But one photo
    # against one is what verify does, mostly across cameras, so there the homes count a fifth.
    weighted = []
    for groups, pair_weight in ((in_wild, 1.0), (at_home, 0.2)):
        for group in groups:
            weight = pair_weight if group[0].people * group[0].photos.max() == 1 else 1.0
            weighted += [(trial, weight / len(groups) / len(group)) for trial in group]
    odds = fitting.fit_odds(profile, *zip(*weighted, strict=True))

    threshold = fitting.matcher_of(profile, in_wild[0][0]).gauge.threshold
    profile = fitting.with_gauge(with_bands(profile, odds=odds), own, threshold)
    return profile.model_copy(update={"limits": fitting.fit_limits(own, threshold)})


if __name__ == "__main__":
    fit(population("lfw"), [population("london"), population("orl")]).save(OUT)
    print(f"Wrote {OUT}")
