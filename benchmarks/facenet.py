"""How the published `djl` bands fare on the FaceNet-512 weights under .cache/models.

With --views, compares how much of the head the network sees, on other LFW people.
"""

import sys
from dataclasses import replace
from itertools import groupby

import numpy as np

from facegauge import Profile
from facegauge.evaluation.population import Population
from facegauge.evaluation.trials import draw_trials
from facegauge.matching.matcher import Matcher
from facegauge.models.registry import runnable_model
from facegauge.vision import FaceFinder, Photo
from scripts import datasets

FACENET = runnable_model("facenet")
DJL = Profile.load("djl")


def lfw_people():
    """Up to four photos of each person who has several, in a seeded order."""
    people = [list(photos)[:4] for _, photos in groupby(datasets.load("lfw"), lambda s: s.person)]
    order = np.random.default_rng(1).permutation(len(people))
    return [people[index] for index in order if len(people[index]) > 1]


def embed(samples, spec=FACENET):
    finder = FaceFinder(models=datasets.MODELS, spec=spec)
    faces = finder.map(lambda sample: finder.describe(Photo(sample.path), sample.face), samples)
    return Population.of(np.stack([face.embedding for face in faces]), [s.person for s in samples])


def pairs_of(people):
    """The distances between all pairs of photos: of one person, and of two."""
    first, second = np.triu_indices(len(people.person), 1)
    distances = DJL.space.distances(people.embeddings, people.embeddings)[first, second]
    same = people.person[first] == people.person[second]
    return distances[same], distances[~same]


def compare_views(samples):
    print(f"{len(samples)} photos")
    print("| View | Stretch | Missed at 1 false match in 100 | In 1,000 | Median true distance |")
    print("|---" * 5 + "|")
    for view, stretch in ((1.1, 1), (1.2, 1.2), (1.1, 1.3), (1.2, 1.3), (1.3, 1.3), (1.2, 1.4)):
        true, false = pairs_of(embed(samples, replace(FACENET, view=view, stretch=stretch)))
        loose, strict = ((true > np.quantile(false, rate)).mean() for rate in (1e-2, 1e-3))
        print(f"| {view} | {stretch} | {loose:.1%} | {strict:.1%} | {np.median(true):.2f} |")


def judge_bands(name, samples, sizes):
    people, rng = embed(samples), np.random.default_rng(1)
    true, false = pairs_of(people)
    threshold = DJL.bands.threshold
    named = []
    for size in sizes:
        trials = draw_trials(people, Matcher(profile=DJL), rng, people=size, photos=3)
        strangers = [t.named[t.stranger] for t in trials]
        named.append(f"{np.concatenate(strangers).mean():.1%} of {size}")
    print(
        f"| {name} | {people.people} | {len(samples)} | {np.median(true):.2f} "
        f"| {(true > threshold).mean():.1%} | {(false <= threshold).mean():.2%} "
        f"| {'; '.join(named)} |",
        flush=True,
    )


def main():
    people = lfw_people()
    if "--views" in sys.argv:
        return compare_views([sample for photos in people[:150] for sample in photos])
    print(
        "| Set | People | Photos | Median true distance | Pairs missed | False matches "
        "| Strangers named, by people enrolled |\n" + "|---" * 7 + "|"
    )
    judge_bands("LFW", [sample for photos in people[150:550] for sample in photos], (1, 10, 100))
    return judge_bands("ORL", datasets.load("orl"), (1, 10))


if __name__ == "__main__":
    main()
