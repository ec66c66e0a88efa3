"""Do the constants from `calibrate` hold in an app that uses nothing else of facegauge?

python -m benchmarks.constants

SFace's embeddings stand for an unknown model. The app takes a plain cosine distance, applies the
threshold, and meets only people whom the calibration did not see.
"""

import numpy as np

from facegauge import DistanceLog, Labelled, calibrate
from facegauge.arrays import unit
from scripts import datasets

DRAWS = 5
SIZES = (10, 100, 1000)
PHOTOS = 4  # of each person to calibrate on


def sources(people):
    """The same faces as embeddings, and as a log of all their pairs with and without names."""
    rows = np.concatenate([own[:PHOTOS] for own in people])
    names = np.repeat(np.arange(len(people)), [len(own[:PHOTOS]) for own in people])
    a, b = np.triu_indices(len(rows), 1)
    log = (1 - rows @ rows.T)[a, b], names[a] == names[b]
    return {
        "embeddings": Labelled.of(rows, names),
        "log with names": DistanceLog.of(*log, names=zip(*names[[a, b]].astype(str), strict=True)),
        "log without": DistanceLog.of(*log),
    }


def app(threshold, people, size):
    """Strangers named and people missed, with one photo each in galleries of this size."""
    templates = unit(np.array([own[0] for own in people]))
    missed = [np.mean(1 - own[1:] @ own[0] > threshold) for own in people if len(own) > 1]
    starts = range(0, len(people) - size, size)
    distances = 1 - templates @ templates.T
    nearest = [
        np.delete(distances[:, at : at + size], np.s_[at : at + size], 0).min(axis=1)
        for at in starts
    ]
    return np.mean(np.concatenate(nearest) <= threshold), np.mean(missed)


def main():
    by_person = {}
    for sample in datasets.load("lfw"):
        by_person.setdefault(sample.person, []).append(sample.face.embedding)
    print("People | Input | Enrolled | Supported | Strangers named (worst) | Foreseen | Missed")
    for count in (26, 200):
        figures = {}
        for seed in range(DRAWS):
            rng = np.random.default_rng(seed)
            everyone = [rng.permutation(own) for own in by_person.values()]
            everyone = [everyone[at] for at in rng.permutation(len(everyone))]
            seen = set([at for at, own in enumerate(everyone) if len(own) > 1][:count])
            unseen = [own for at, own in enumerate(everyone) if at not in seen]
            for name, source in sources([everyone[at] for at in seen]).items():
                for size in calibrate(source).sizes:
                    if size.people in SIZES:
                        found = (
                            size.supported,
                            size.missed,
                            *app(size.threshold, unseen, size.people),
                        )
                        figures.setdefault((name, size.people), []).append(found)
        for (name, size), found in figures.items():
            supported, foreseen, named, missed = np.mean(found, axis=0)
            worst = np.max(found, axis=0)[2]
            rates = f"{named:.2%} ({worst:.2%}) | {foreseen:.1%} | {missed:.1%}"
            print(f"{count} | {name} | {size:,} | {'yes' if supported else 'no'} | {rates}")


if __name__ == "__main__":
    main()
