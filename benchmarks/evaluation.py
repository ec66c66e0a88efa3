"""Whether calibrated profiles keep their promise on new people, and what `evaluate` costs.

python -m benchmarks.evaluation promise
python -m benchmarks.evaluation speed
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from facegauge import Labelled, calibrate
from facegauge.evaluation.population import Population
from facegauge.evaluation.trials import draw_trials
from facegauge.matching.matcher import Matcher
from scripts import datasets

REPEATS = 6
_QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def synthetic(people, photos, *, seed=0, dimensions=128, unit=1.0):
    """Embeddings and labels with a real model's awkward traits.

    Everyone shares a direction, people come in clusters of look-alikes, and some photos are poor.
    The model itself is the same for any seed.
    """
    model, rng = np.random.default_rng(dimensions), np.random.default_rng(seed)
    spectrum = np.exp(-np.arange(dimensions) / 60)
    common, clusters = model.normal(size=dimensions), model.normal(size=(8, dimensions))
    faces = 0.4 * clusters[rng.integers(8, size=people)] + rng.normal(size=(people, dimensions))
    labels = np.repeat(np.arange(people), photos)
    noise = rng.standard_normal((len(labels), dimensions), np.float32)
    noise *= 0.55 * rng.lognormal(sigma=0.2, size=(len(labels), 1))
    return (unit * spectrum * (0.5 * common + faces[labels] + noise)).astype(np.float32), labels


def real(name):
    samples = [each for each in datasets.load(name) if not each.face.is_side_view]
    return datasets.embeddings_of(samples)


def on_new_people(profile, embeddings, labels, *, people, photos=3, seed=0):
    """The shares of strangers named and of enrolled people missed, in galleries of one size."""
    space, rng = profile.space, np.random.default_rng(seed)
    population = Population.of(space.prepare(embeddings), labels)
    named, missed = [], []
    for trial in draw_trials(
        population, Matcher(profile=profile), rng, people=people, photos=photos
    ):
        named.append(trial.named[trial.stranger])
        missed.append(~(trial.named & trial.right)[~trial.stranger])
    return np.concatenate(named).mean(), np.concatenate(missed).mean()


def promise():
    """Calibrates on a few people, and tries the profile on all the others."""
    london, orl, lfw = map(real, ("london", "orl", "lfw"))
    several = np.isin(lfw[1], lfw[1][2:][lfw[1][2:] == lfw[1][:-2]])
    made_up = synthetic(1200, 5)
    sets = {
        "Synthetic, cosine": (made_up, {}, (6, 20, 200), (1, 10, 300)),
        "Synthetic, Euclidean": (made_up, {"metric": "euclidean"}, (6, 20, 200), (1, 10, 300)),
        "LFW, no profile": ((lfw[0][several], lfw[1][several]), {}, (6, 20, 200), (1, 10, 100)),
        "London, no profile": (london, {}, (6, 20, 51), (1, 5, 25)),
        "London, from sface": (london, {"model": "sface"}, (6, 51), (1, 5, 25)),
        "ORL, no profile": (orl, {}, (6, 20), (1, 5, 10)),
        "ORL, from sface": (orl, {"model": "sface"}, (6, 20), (1, 5, 10)),
    }
    print(
        "| Faces | Calibrated on | Enrolled | Strangers named | In the worst draw | Missed |\n"
        + "|---" * 6
        + "|"
    )
    for name, ((embeddings, labels), options, counts, sizes) in sets.items():
        for count in counts:
            rates = []
            for seed in range(REPEATS):
                chosen = np.random.default_rng(seed).permutation(np.unique(labels))[:count]
                seen = np.isin(labels, chosen)
                profile = calibrate(Labelled.of(embeddings[seen], labels[seen]), **options).profile
                rest = embeddings[~seen], labels[~seen]
                rates.append([on_new_people(profile, *rest, people=size) for size in sizes])
            named, missed = np.mean(rates, axis=0).T
            worst = np.max(rates, axis=(0, 1))[0]
            print(
                f"| {name} | {count} | {' / '.join(map(str, sizes))} | {named.max():.2%} "
                f"| {worst:.2%} | {' / '.join(f'{each:.1%}' for each in missed)} |",
                flush=True,
            )


def speed():
    """The whole command, report included, in a process of its own."""
    print("| Photos | Values each | Seconds | CPU seconds | Peak memory, MB |\n" + "|---" * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        table, profile = Path(folder, "faces.npz"), Path(folder, "profile.json")
        for photos, dimensions in ((13_000, 128), (13_000, 512), (130_000, 512)):
            few = Labelled.of(*synthetic(100, 5, seed=1, dimensions=dimensions))
            calibrate(few).profile.save(profile)
            maker = f"e, l = synthetic({photos // 5}, 5, dimensions={dimensions})"
            program = f"from benchmarks.evaluation import *; {maker}; np.savez(sys.argv[1], e, l)"
            subprocess.run([sys.executable, "-c", program, table], check=True)
            line = [sys.executable, "-m", "facegauge", "evaluate", table, "--profile", profile]
            start = time.perf_counter()
            with subprocess.Popen([*line, "--out", Path(folder, "report.html")], **_QUIET) as run:
                _, status, used = os.wait4(run.pid, 0)
            assert status == 0
            print(
                f"| {photos:,} | {dimensions} | {time.perf_counter() - start:.0f} "
                f"| {used.ru_utime + used.ru_stime:.0f} | {used.ru_maxrss / 1024:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    for job in sys.argv[1:] or ("promise", "speed"):
        {"promise": promise, "speed": speed}[job]()
