"""Whom `enroll` chooses and how `discover` groups, on people left out of the profile's fit.

Folders are put together from faces that are already embedded, so that there can be many. Group
photos are real pictures: portraits pasted side by side.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from math import comb
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import planting
from benchmarks.measure import heading, row
from facegauge import Gallery, Profile
from facegauge.arrays import unit
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher
from facegauge.people.choosing import choose
from facegauge.people.discovery import AlbumFace, GroupedFace, group_album
from facegauge.people.examining import Appearance, ExaminedFile, why_unusable
from facegauge.people.identify import probe_of
from facegauge.people.records import Sample
from facegauge.vision import Box
from scripts import cameras, datasets, homes
from scripts.fit_profile import AGES

CELL = 250  # pixels; the side of an LFW photo


def usable(samples, held=homes.everyone):
    return [each for each in samples if held(each.person) and not why_unusable(each.face)]


def stored(sample):
    face = sample.face
    return Sample(None, face.embedding, None, face.quality, face.magnitude)


def some(rng, items, count):
    return [items[place] for place in rng.permutation(len(items))[:count]]


def mixed_folders(profile, samples, count, seed=0):
    """Counts over folders of 3 to 7 photos of one person, and fewer of one or several others."""
    rng, matcher, counts = np.random.default_rng(seed), Matcher(profile=profile), Counter()
    people = homes.by_person(samples)
    rich = [own for own in people if len(own) >= 3]
    for _ in range(count):
        folder = some(rng, rich[rng.integers(len(rich))], rng.integers(3, 8))
        right, size = folder[0].person, len(folder) + rng.integers(1, len(folder))
        for _ in range(100):
            [other] = some(rng, rich if rng.random() < 0.5 else people, 1)
            if len(folder) < size and all(other[0].person != each.person for each in folder):
                folder += some(rng, other, size - len(folder))
        folder = some(rng, folder, size)
        files = [ExaminedFile.of(None, stored(each)) for each in folder]
        found = zip(folder, choose(files, [], matcher).faces, strict=True)
        kept = [each.person == right for each, face in found if isinstance(face, Appearance)]
        own = sum(each.person == right for each in folder) * bool(kept)
        counts.update(folders=1, asked=not kept, wrong=2 * sum(kept) < len(kept))
        counts.update(stray=not all(kept), own=own, refused=own - sum(kept))
    return counts


def group_photo(rng, subject, others):
    """A photo with the subject smaller than the others, and the left edge of the subject's cell."""
    order = some(rng, [subject, *others], 1 + len(others))
    picture = Image.new("RGB", (CELL * len(order), CELL), "grey")
    for place, each in enumerate(order):
        scale = rng.uniform(0.5, 0.7) if each is subject else rng.uniform(0.85, 1)
        small = planting.scaled(Image.open(each.path), scale * CELL / Image.open(each.path).width)
        picture.paste(small, (place * CELL + (CELL - small.width) // 2, (CELL - small.height) // 2))
    return planting.jpeg(picture), CELL * next(i for i, s in enumerate(order) if s is subject)


def from_group_photos(gallery, samples, count, seed=0):
    """How many of `count` people are enrolled, with no face of anyone else, from five photos."""
    rng, people, counts = np.random.default_rng(seed), homes.by_person(samples), Counter()
    for own in some(rng, [own for own in people if len(own) >= 5], count):
        others = iter([each[0] for each in some(rng, people, 12) if each is not own])
        made = [group_photo(rng, each, [next(others), next(others)]) for each in some(rng, own, 5)]
        photos = gallery.enroll(own[0].person, [photo for photo, _ in made]).photos
        kept = [
            abs(photo.box.centre.real - left - CELL / 2) < CELL / 8
            for photo, (_, left) in zip(photos, made, strict=True)
            if photo.kept
        ]
        counts.update(people=1, right=bool(kept) and all(kept), photos=sum(kept))
    return counts


def pairs_in_groups(profile, samples):
    """Pairs of faces that share a group and a label; that share a group; that share a label."""
    faces = [
        AlbumFace(GroupedFace(None, s.face.box, at, 1), probe_of(s.face), not why_unusable(s.face))
        for at, s in enumerate(samples)
    ]
    groups = group_album(Matcher(profile=profile, people=0), faces)
    labels = [(group.group, samples[face.photo].person) for group in groups for face in group.faces]
    kinds = (labels, [group for group, _ in labels], [person for _, person in labels])
    return np.array([sum(comb(n, 2) for n in Counter(kind).values()) for kind in kinds])


def by_day_and_night(profile, day, night, held):
    """For enrolment by day, by night and both: who is named by day and night, and strangers."""
    (day_enrol, day_probes), (night_enrol, night_probes) = day, night
    names = sorted({s.person for s in usable(night_enrol, held)} & {s.person for s in day_enrol})
    counts = Counter()
    for kind, photos in (("day", day_enrol), ("night", night_enrol), ("both", day[0] + night[0])):
        for start in range(0, len(names), 4):
            home = names[start : start + 4]
            with (
                tempfile.TemporaryDirectory() as folder,
                Gallery(Path(folder, "home.db"), profile=profile) as gallery,
            ):
                for name in home:
                    own = [(None, stored(s)) for s in usable(photos) if s.person == name]
                    gallery.enroll_samples(name, own, force=True)
                matcher = gallery.matcher()
            for light, probes in (("day", day_probes), ("night", night_probes)):
                for probe in (each for each in probes if held(each.person)):
                    name = matcher.match(probe_of(probe.face)).name
                    key = (kind, light if probe.person in home else f"stranger by {light}")
                    counts[*key, "seen"] += 1
                    counts[key] += name == probe.person if probe.person in home else bool(name)
    return counts


def large_album(count):
    """Seconds of CPU, peak gigabytes and pair counts, for synthetic faces.

    A few people are in thousands of photos, and many are in a few.
    """
    rng, profile = np.random.default_rng(0), Profile.load("sface")
    person = np.minimum(rng.zipf(1.1, count), 30_000 + rng.integers(0, 15_000, count))
    centres = unit(rng.normal(size=(45_001, 128)).astype(np.float32))
    rows = unit(centres[person] + rng.normal(0, 0.06, (count, 128)).astype(np.float32))
    box = Box(0, 0, 99, 99)
    faces = [AlbumFace(GroupedFace(None, box, at, 1), Probe(e)) for at, e in enumerate(rows)]
    start = time.process_time()
    groups = group_album(Matcher(profile=profile, people=0), faces)
    seconds = time.process_time() - start
    labels = [(group.group, person[face.photo]) for group in groups for face in group.faces]
    kinds = (labels, [group for group, _ in labels], person.tolist())
    pairs = [sum(comb(n, 2) for n in Counter(kind).values()) for kind in kinds]
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20, pairs


def report_folders(folds):
    columns = ("Wrong person", "A stray photo kept", "Asked", "Own photos refused")
    heading("500 mixed folders", *columns)
    dim = cameras.USUAL["dim grey"]
    first, second = homes.halves(homes.london())
    sets = {"LFW": datasets.load("lfw"), "London": homes.london(), "ORL": datasets.load("orl")}
    sets["London, half in dim light"] = sorted(
        second + datasets.filmed(first, dim), key=lambda each: each.person
    )
    sets |= {f"Children of {a} to {b}": homes.aged(a, b) for a, b in AGES}
    for name, samples in sets.items():
        c = sum((mixed_folders(p, usable(samples, held), 250) for p, held in folds), Counter())
        row(name, c["wrong"], c["stray"], c["asked"], f"{c['refused'] / c['own']:.1%}")


def report_group_photos(folds):
    heading("Five group photos", "People", "Enrolled, and only them", "Photos kept")
    c = Counter()
    for profile, held in folds:
        with (
            tempfile.TemporaryDirectory() as folder,
            Gallery(Path(folder, "home.db"), profile=profile) as gallery,
        ):
            c += from_group_photos(gallery, usable(datasets.load("lfw"), held), 100)
    people = c["people"]
    row("LFW", people, f"{c['right'] / people:.1%}", f"{c['photos'] / people / 5:.1%}")


def report_lights(folds):
    tests = ("day", "night", "stranger by day", "stranger by night")
    heading("Night camera", "Enrolled by", *(f"Named: {each}" for each in tests))
    day = homes.halves(homes.london())
    for name in ("dim grey", "night", "30 px"):
        night = [datasets.filmed(each, cameras.USUAL[name]) for each in day]
        c = Counter()
        for profile, held in folds:
            c.update(by_day_and_night(profile, day, night, held))
        for kind in ("day", "night", "both"):
            row(name, kind, *(f"{c[kind, t] / c[kind, t, 'seen']:.1%}" for t in tests))


def report_albums(folds):
    heading("Album", "Faces", "Pairs in a group that are one person", "True pairs in one group")
    sets = {"LFW": datasets.load("lfw"), "London": datasets.load("london")}
    sets |= {f"Children of {a} to {b}": homes.aged(a, b) for a, b in AGES}
    for name, samples in sets.items():
        halves = [pairs_in_groups(p, [s for s in samples if held(s.person)]) for p, held in folds]
        both, *totals = sum(halves)
        row(name, len(samples), *(f"{both / total:.1%}" for total in totals))
    both, *totals = pairs_in_groups(Profile.load("sface"), sets["LFW"])
    row("LFW as one album, shipped profile", len(sets["LFW"]), *(f"{both / t:.1%}" for t in totals))


def report_size():
    heading("Synthetic faces", "Seconds of CPU", "Peak GB", "Pairs right", "True pairs found")
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        seconds, gigabytes, (both, *totals) = fresh.submit(large_album, 100_000).result()
    row("100,000", seconds, gigabytes, *(f"{both / total:.1%}" for total in totals))


def report_cache():
    heading("`identify --cache`", "First pass, s of CPU", "Second pass", "Times as fast")

    def cpu_of(*arguments):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        line = [sys.executable, "-m", "facegauge", *map(str, arguments)]
        subprocess.run(line, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    photos = datasets.photos_of("lfw")
    for count in (300, 2000):
        with tempfile.TemporaryDirectory() as folder:
            home = ("--gallery", Path(folder, "home.db"))
            cpu_of("enroll", "Ada", photos[0], *home)
            line = ("identify", *photos[:count], "--json", "--cache", Path(folder, "cache"), *home)
            first, second = cpu_of(*line), cpu_of(*line)
        row(f"{count:,} LFW photos", first, f"{second:.2f}", first / second)


if __name__ == "__main__":
    from benchmarks.recognition import halves

    report_size()  # first, as a child process starts with its parent's peak of memory
    report_cache()
    fitted = halves()
    for report in (report_folders, report_group_photos, report_lights, report_albums):
        report(fitted)
