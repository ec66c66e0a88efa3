"""The animal matcher's figures, on people that each fit did not see.

python -m benchmarks.animals [--no-timing]
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np

from facegauge import Gallery
from facegauge.animals import AnimalMatcher, Cast, Frontality
from facegauge.animals.audit import METHODS
from facegauge.animals.frontality import GATE
from facegauge.animals.ranking import ARTICLE, BALANCED, Ranker
from facegauge.animals.retest import Agreement, Rate, Retest
from facegauge.tables import read_groups
from facegauge.vision import Face
from scripts import datasets
from scripts.fit_cast import fit_cast, measure_animals
from scripts.fit_denoiser import STRETCHES, Photos, denoised, load_photos

FOLDS, SEED = 5, 2  # not the folds on which the denoiser's settings were chosen


def spread(wins: np.ndarray) -> float:
    totals = wins.sum(axis=0)
    return totals.max() / totals.min() if totals.min() else np.inf


def spread_with_interval(people: list[Agreement]) -> str:
    """Resampling adds noise that only widens a spread, so the interval errs on the high side."""
    wins, rng = np.array([person.wins for person in people]), np.random.default_rng(0)
    resampled = [spread(rng.choice(wins, len(wins))) for _ in range(1000)]
    low, high = np.quantile(resampled, [0.025, 0.975], method="nearest")
    return f"{spread(wins):.2f}× ({low:.2f}–{high:.2f}), commonest {wins.mean(axis=0).max():.0%}"


def cross_validate(photos: Photos) -> None:
    animals, folds = measure_animals(), photos.folds(FOLDS, SEED)
    people = {method: [] for method in METHODS}
    survival, validity, mirror, stretch = [], [], [], [[] for _ in STRETCHES]
    for fold in range(FOLDS):
        cast = fit_cast(photos[folds != fold], animals)
        unseen = photos[(folds == fold) & (photos.frontality >= GATE)]
        steady, by_person = denoised(unseen, cast.denoiser), unseen.rows_by_person()
        for method in METHODS:
            ranker, values = Ranker(cast, method), steady if method == BALANCED else unseen.flat
            people[method] += [Agreement.among(values[rows], ranker) for rows in by_person]
        ranker = Ranker(cast)
        winners = ranker.winners(steady)
        for first, *others in (rows for rows in by_person if len(rows) > 1):
            foreseen = ranker.winners(cast.steady.other_photos(steady[[first]])) == winners[first]
            survival.append((foreseen.mean(), (winners[others] == winners[first]).mean()))
            validity.append((steady[first], unseen.frontal[first], unseen.frontal[others].mean(0)))
        tried = ~np.isnan(unseen.changes).any(axis=(1, 2))
        moved = steady[tried, None] + unseen.changes[tried] @ np.array(cast.denoiser.slopes)
        mirror += (ranker.winners(moved[:, 0]) == winners[tried]).tolist()
        for kind, ratios in enumerate(stretch, 1):
            ratios += (moved[:, kind, 0] / steady[tried, 0]).tolist()

    print(f"LFW, {FOLDS} folds by person; the gate passes {(photos.frontality >= GATE).mean():.0%}")
    print("method | spread | same animal | among the five | three against three")
    for method, agreements in people.items():
        test = Retest.over(agreements)
        rates = (test.same, test.shortlisted, test.three_against_three)
        print(method, spread_with_interval(agreements), *rates, sep=" | ")
    print(f"people: {test.people}; two photos {test.same.people}; six {rates[2].people}")
    print("same animal in a mirror:", Rate.over(mirror))
    for factor, ratios in zip(STRETCHES, stretch, strict=True):
        rightly = np.mean(np.sign(np.log(ratios)) == np.sign(np.log(factor)))
        print(
            f"height × {factor:.2f}: face length × {np.median(ratios):.3f}, {rightly:.1%} rightly"
        )
    thirds = np.array_split(np.array(sorted(survival)), 3)
    print("survival foreseen and seen, by third:", *(third.mean(0).round(2) for third in thirds))
    ours, plain, usual = np.array(validity).transpose(1, 2, 0)
    for label, values in (("denoised", ours), ("one frontal mesh", plain)):
        links = [np.corrcoef(one, other)[0, 1] for one, other in zip(values, usual, strict=True)]
        print(f"{label}, correlation with the person's other photos:", np.round(links, 2))


def commonest(test: Retest, cast: Cast) -> str:
    return f"{cast.names[np.argmax(test.shares)]} {max(test.shares):.0%}"


def other_sets() -> None:
    """The shipped cast on sets that played no part in fitting it."""
    cast = Cast.shipped()
    for name in ("london", "orl"):
        faces: dict[str, list[Face]] = {}
        samples = [s for s in datasets.load(name) if name == "orl" or "front" in s.path.name]
        for sample in samples:
            if Frontality.of(sample.face).passes:
                faces.setdefault(sample.person, []).append(sample.face)
        print(f"\n{name}: the gate passes {sum(map(len, faces.values()))} of {len(samples)}")
        for method in (ARTICLE, BALANCED):
            ranker = Ranker(cast, method)
            values = {who: np.array([*map(ranker.measure, each)]) for who, each in faces.items()}
            people = {who: Agreement.among(each, ranker) for who, each in values.items()}
            test = Retest.over(list(people.values()))
            rates = (test.same, test.shortlisted, test.three_against_three)
            print(method, commonest(test, cast), *rates, sep=" | ")
            if name == "london":
                places = ranker.reference.percentiles(np.array(list(values.values())))
                moves = 100 * (places[:, 1] - places[:, 0]).mean(axis=0)
                print("  percentiles, smiling less neutral:", moves.round())
        if name == "london":
            for column in ("face_gender", "face_eth"):
                groups = read_groups(datasets.DATA / "london.csv", people, column=column)
                for group in sorted(set(groups.values())):
                    test = Retest.over([people[who] for who in groups if groups[who] == group])
                    print(f"  {group}", test.people, test.same, commonest(test, cast), sep=" | ")


def zoom() -> None:
    print("\nOne person from four distances")
    for method in (ARTICLE, BALANCED):
        matcher = AnimalMatcher(method=method, models=datasets.MODELS)
        paths = sorted((datasets.DATA / "zoom").glob("*.jpg"))
        for path, result in zip(paths, matcher.match_each(paths), strict=True):
            if isinstance(result, Exception):
                print(method, path.stem, result, sep=" | ")
            else:
                places = [round(100 * each) for each in result.percentiles.values()]
                print(method, path.stem, ", ".join(map(str, result.matches)), places, sep=" | ")


def timing() -> None:
    """On photos that pass the gate, as a refused one costs less. The best of three rounds."""
    matcher = AnimalMatcher(models=datasets.MODELS)
    print("\nms per photo, animal against identify")
    with (
        tempfile.TemporaryDirectory() as folder,
        Gallery(Path(folder) / "timing.db", models=datasets.MODELS) as gallery,
    ):
        ways = {
            "one at a time": (partial(map, gallery.identify), partial(map, matcher.match)),
            "a folder": (gallery.identify_all, matcher.match_each),
        }
        for name in ("lfw", "london"):
            paths = [s.path for s in datasets.load(name) if Frontality.of(s.face).passes][:100]
            gallery.enroll(name, paths[:1])
            for way, jobs in ways.items():
                rounds = [[milliseconds_each(job, paths) for job in jobs] for _ in range(3)]
                theirs, ours = np.min(rounds, axis=0)
                print(name, way, f"{ours:.1f} against {theirs:.1f}, {ours / theirs:.2f}×")


def milliseconds_each(job: Callable[[list[Path]], Iterable[object]], paths: list[Path]) -> float:
    start = time.perf_counter()
    done = len(list(job(paths)))
    return 1000 * (time.perf_counter() - start) / done


if __name__ == "__main__":
    cross_validate(load_photos("lfw"))
    other_sets()
    zoom()
    if "--no-timing" not in sys.argv:
        timing()
