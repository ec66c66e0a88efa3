"""Strangers named, people missed, verdicts and calibration, on people left out of the fit.

Everyone is put in one of two halves, and each half is judged by a profile fitted on the other.
London's three smaller groups are also left out whole. The clips are in no fit.
"""

import csv
import os
import zlib
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest import mock

import numpy as np

from benchmarks.measure import heading, row
from benchmarks.opencv_peer import OpenCV
from benchmarks.promise import clip_homes, passing_for_parent, rates
from facegauge import Profile
from facegauge.evaluation.population import Population
from facegauge.matching.profile import FixedBands
from facegauge.vision import Face, FaceFinder, Photo
from scripts import cameras, datasets, homes
from scripts.fit_profile import AGES, fit
from scripts.homes import population, two_cameras

HOME_SIZES = (1, 2, 3, 5, 10)
# The cosine distances that their documentation gives for SFace.
PEER_THRESHOLDS = {"OpenCV": 1 - 0.363, "deepface": 0.593}
COLUMNS = ("Strangers named", "At the worst size", "Missed", "Residents called strangers")
COLUMNS += ("Strangers called strangers", "Calibration error")


def halves():
    """Two profiles, each with a test for the people whom it did not see."""
    unseen = [lambda name, half=half: zlib.crc32(name.encode()) // 7 % 2 == half for half in (0, 1)]
    return [(fit(lambda name, held=held: not held(name)), held) for held in unseen]


def report(name, cases, photos, sizes=HOME_SIZES):
    """One row: the mean over the sizes of gallery."""
    found = np.array([rates(cases, size, photos, 16_000 // len(cases)) for size in sizes])
    named, *rest = found.mean(axis=0)
    row(name, photos, *(f"{x:.1%}" for x in (named, found[:, 0].max(), *rest)))


def people(folds):
    heading("People", "Photos each", *COLUMNS)
    for youngest, oldest in AGES:
        cases = [(p, population(homes.aged(youngest, oldest), held)) for p, held in folds]
        report(f"Children of {youngest} to {oldest}", cases, 2)
    adults = {"LFW": datasets.load("lfw"), "London": homes.london(), "ORL": datasets.load("orl")}
    for name, samples in adults.items():
        for photos in (1, 3):
            report(name, [(p, population(samples, held)) for p, held in folds], photos)
    with (datasets.DATA / "london.csv").open() as file:
        group_of = {line["face_id"]: line["face_eth"] for line in csv.DictReader(file)}
    smaller = {"black": "Black", "east_asian": "East Asian", "west_asian": "West Asian"}
    without = fit(lambda name: group_of.get(name) not in smaller)
    for group, name in smaller.items():
        home = population(homes.london(), lambda person, group=group: group_of[person] == group)
        report(f"London, {name}", [(without, home)], 3)
    white = [each for each in homes.london() if group_of[each.person] == "white"]
    report("London, white", [(p, population(white, held)) for p, held in folds], 3)
    shipped = Profile.load("sface")
    for photos in (1, 5):
        report("Webcam clips", [(shipped, home) for home in clip_homes()], photos, (1, 2, 3, 4))

    heading("LFW, people enrolled", "Photos each", *COLUMNS)
    cases = [(p, population(adults["LFW"], held)) for p, held in folds]
    for size in (100, 500):
        for photos in (1, 3):
            report(size, cases, photos, [size])


def poor_pictures(folds):
    """Three good photos and three others of London's people, and of as many of LFW's."""
    lfw = [s for own in homes.by_person(datasets.load("lfw")) if len(own) >= 6 for s in own]
    sets = [homes.halves(samples) for samples in (homes.london(), lfw)]
    for title in ("Enrolled and seen on the camera", "Enrolled from good photos"):
        heading(title, "Photos each", *COLUMNS)
        for name, camera in (cameras.USUAL | cameras.UNSEEN).items():
            cases = []
            for shown, others in sets:
                poor = datasets.filmed(shown, camera)
                for profile, held in folds:
                    if "good" in title:
                        cases.append((profile, two_cameras(others, poor, held)))
                    else:
                        both = poor + datasets.filmed(others, camera)
                        cases.append((profile, population(both, held)))
            report(name + " (unseen)" * (name in cameras.UNSEEN), cases, 3)


def opencv_embeddings(paths):
    """Of the face nearest the centre, with the detector lenient enough to find nearly all."""
    peer = OpenCV(threads=1, least_score=0.6)

    def subject(path):
        faces = peer.faces_in(path)
        middle = np.array(Photo(path).size) / 2
        return min(faces, key=lambda f: np.hypot(*(f[0][:2] + f[0][2:] / 2 - middle)), default=None)

    return [face[1] if (face := subject(path)) else np.zeros(128) for path in paths]


def as_opencv_sees(samples):
    paths = np.array([each.path for each in samples])
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        embeddings = np.concatenate([*pool.map(opencv_embeddings, np.array_split(paths, 8))])
    return Population.of(embeddings.astype(np.float32), [each.person for each in samples])


def misses_at(distances, person, false_matches):
    """Over all pairs: those of one person that lie beyond the strangers' threshold."""
    upper, same = np.triu(np.ones(distances.shape, bool), 1), person[:, None] == person
    return (distances[upper & same] >= np.quantile(distances[upper & ~same], false_matches)).mean()


def beside_peers(folds):
    """The peers' fixed thresholds, both on the embeddings of OpenCV's own pipeline."""
    peers = [
        Profile(
            name=name, model="", measured_on="", bands=FixedBands(strong=0, reject=1, threshold=t)
        )
        for name, t in PEER_THRESHOLDS.items()
    ]
    heading("Strangers named", "facegauge", *PEER_THRESHOLDS)
    lfw = datasets.load("lfw")
    rows = [(f"Children of {a} to {b}, two enrolled", homes.aged(a, b), 2, 2) for a, b in AGES]
    for name, samples, size, photos in [*rows, ("Adults, 500 enrolled", lfw, 500, 1)]:
        theirs = as_opencv_sees(samples)
        cases = [[(p, population(samples, held)) for p, held in folds]]
        cases += [[(peer, theirs)] for peer in peers]
        row(name, *(f"{rates(each, size, photos).strangers_named:.1%}" for each in cases))
    family = as_opencv_sees(datasets.load("families"))
    whole = family.only(np.flatnonzero(family.photos == 2))
    pair = [whole.where(np.arange(len(whole.person)) % 2 == side) for side in (1, 0)]
    passing = [np.concatenate([passing_for_parent(p, *homes.families(held)) for p, held in folds])]
    passing += [passing_for_parent(peer, *pair) for peer in peers]
    row("A child passes for the parent", *(f"{each.mean():.1%}" for each in passing))

    missed = []
    for profile, held in folds:
        ours, keep = population(lfw, held), np.array([held(each.person) for each in lfw])
        both = (profile.space, ours), (peers[0].space, theirs.where(keep))
        tables = (space.distances(*[each.points(space)] * 2) for space, each in both)
        missed.append([misses_at(table, ours.person, 1e-5) for table in tables])
    row("LFW: missed at 1 false match in 100,000", *(f"{x:.1%}" for x in np.mean(missed, 0)), "")


def in_32_bits():
    """How far embeddings and distances move with neither bf16 nor the 8-bit layers."""
    samples, space = datasets.load("lfw")[:600], Profile.load("sface").space
    with mock.patch.dict(os.environ, FACEGAUGE_PRECISION="f32"):
        finder = FaceFinder(models=datasets.MODELS)
        faces = finder.map(lambda sample: datasets.subject_of(finder, sample.path), samples)
        pairs = [(s, f) for s, f in zip(samples, faces, strict=True) if isinstance(f, Face)]
    usual = np.array([sample.face.embedding for sample, _ in pairs])
    exact = np.array([face.embedding for _, face in pairs])
    before, after = (space.distances(*[space.points(each)] * 2) for each in (usual, exact))
    moves = np.abs(before - after)[np.triu_indices(len(pairs), 1)]
    heading("In 32 bits", "Median", "99th percentile")
    row("A distance moves by", *(f"{value:.3f}" for value in np.quantile(moves, (0.5, 0.99))))


def main():
    folds = halves()
    people(folds)
    poor_pictures(folds)
    beside_peers(folds)
    in_32_bits()


if __name__ == "__main__":
    main()
