"""How many planted faults the doctor finds, and how often it alarms clean people.

Its limits were set on every other person of London and ORL; this measures the rest. With
--limits, it shows instead how each kind of poor photo moves a face, on the first half.
"""

import argparse
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import planting
from facegauge import Gallery
from facegauge.errors import PhotoError
from facegauge.people.doctor import examine, probe
from facegauge.people.examining import take_sample
from facegauge.people.records import Sample
from scripts import datasets

SETS = ("london", "orl")
ROUNDS = 2
SPOILERS = {  # from the picture, its face's height and a level to a poorer picture
    "blurry": lambda image, height, level: planting.blurred(image, level * height),
    "dark": lambda image, height, level: planting.exposed(image, level),
    "small-face": lambda image, height, level: planting.scaled(image, level / height),
}
PLANTED = {"blurry": (0.015, 0.03), "dark": (0.12, 0.3), "small-face": (30, 48)}
LEVELS = {"blurry": (0.01, 0.015, 0.02), "dark": (0.5, 0.3, 0.2), "small-face": (64, 48, 40)}


class Clinic:
    """A gallery of clean people, in which one at a time is swapped for a faulty enrolment."""

    def __init__(self, gallery, dataset, half):
        self.gallery, self.rng = gallery, np.random.default_rng(4)
        folders = [list(paths) for _, paths in groupby(datasets.photos_of(dataset), _person)]
        self.people = {_person(paths[0]): self.take(paths) for paths in folders[half::2]}
        for name, samples in self.people.items():
            self.enrol(name, samples)

    def take(self, photos):
        finder = self.gallery.finder
        taken = finder.map(lambda photo: take_sample(finder, photo), photos)
        return [sample for sample in taken if isinstance(sample, Sample)]

    def enrol(self, name, samples, force=True):
        taken = [(sample.file, sample) for sample in samples]
        return [photo.id for photo in self.gallery.enroll_samples(name, taken, force=force).photos]

    @contextmanager
    def instead(self, name, samples, force=True):
        self.gallery._store.forget(name)
        yield self.enrol(name, samples, force)
        self.gallery._store.forget(name)
        self.enrol(name, self.people[name])

    def found(self, name, code):
        return [finding for finding in examine(self.gallery, name) if finding.code == code]

    def blamed(self, name, code):
        return {id for finding in self.found(name, code) for id in finding.photo_ids}

    def probed(self, name, probes):
        """The codes found, or None if no face is left to judge."""
        try:
            return [finding.code for finding in probe(self.gallery, name, probes).findings]
        except PhotoError:
            return None

    def shuffled(self, items):
        return [items[place] for place in self.rng.permutation(len(items))]

    def strangers(self, name, count):
        others = self.shuffled([other for other in self.people if other != name])
        return [self.shuffled(self.people[other])[0] for other in others[:count]]

    def spoilt(self, sample, code, level):
        image = SPOILERS[code](Image.open(sample.file), sample.quality.size, level)
        return self.take([planting.jpeg(image)])


def _person(path):
    return path.parent.name


def mixed_up(clinic, name, own):
    for kind, kept, count in (
        ("in a whole folder", len(own), 1),
        ("beside two photos", 2, 1),
        ("beside one photo", 1, 1),
        ("two beside three photos", 3, 2),
    ):
        with clinic.instead(name, own[:kept] + clinic.strangers(name, count)) as ids:
            yield f"`wrong-person`: {kind}", clinic.blamed(name, "wrong-person") == {*ids[kept:]}
    with clinic.instead(name, own[:2] + clinic.strangers(name, 3)):
        yield "`too-loose`: five photos of four people", bool(clinic.found(name, "too-loose"))
    half = len(own) // 2
    for kind, first, second in (("halves", own[:half], own[half:]), ("1 + 1", own[:1], own[1:2])):
        with clinic.instead(name, first):
            clinic.enrol("twin", second)
            pairs = [finding.people for finding in clinic.found(name, "same-person-twice")]
            yield f"`same-person-twice`: {kind}", [name, "twin"] in pairs
            clinic.gallery._store.forget("twin")


def copied(clinic, name, own):
    copies = clinic.shuffled(clinic.take(planting.copies(Image.open(own[0].file), clinic.rng)))
    for kind, samples, force in (
        ("a photo and four copies", [own[0], *copies], True),
        ("the same without `--force`", [own[0], *copies], False),
        ("a photo and one copy", [own[0], *copies[:1]], True),
        ("two copies in a whole folder", own + copies[:2], True),
    ):
        with clinic.instead(name, samples, force) as ids:
            if sum(id is not None for id in ids) > 1:  # else enrolment has caught them all
                yield f"`too-tight`: {kind}", bool(clinic.found(name, "too-tight"))


def poor(clinic, name, own):
    for code, levels in PLANTED.items():
        if spoilt := clinic.spoilt(own[0], code, clinic.rng.uniform(*levels)):
            with clinic.instead(name, own[1:] + spoilt) as ids:
                yield f"`{code}`", ids[-1] in clinic.blamed(name, code)
                serious = any(finding.serious for finding in examine(clinic.gallery, name))
                yield "False serious alarm: one poor photo", serious


def probed(clinic, name, own):
    half = len(own) // 2
    images = [Image.open(sample.file) for sample in own[half:]]
    heights = [sample.quality.size for sample in own[half:]]
    shifted = [planting.webcam(*each, clinic.rng) for each in zip(images, heights, strict=True)]
    with clinic.instead(name, own[:half]):
        if (codes := clinic.probed(name, shifted)) is not None:
            yield "`camera-shift`: a simulated webcam", "camera-shift" in codes
        if images[0].mode == "RGB":
            codes = clinic.probed(name, list(map(planting.swapped, images)))
            yield "`channel-order`", "channel-order" in (codes or ())
        codes = clinic.probed(name, images)
        for code in ("camera-shift", "channel-order"):
            yield f"False `{code}`", code in codes


def clean(clinic, name, own):
    for kind, samples in (("two", own[:2]), ("three", own[:3]), ("five", own[:5])):
        with clinic.instead(name, samples):
            serious = any(finding.serious for finding in examine(clinic.gallery, name))
            yield f"False serious alarm: {kind} photos", serious


def outcomes(clinic):
    findings = examine(clinic.gallery)
    for name, samples in clinic.people.items():
        mine = [finding for finding in findings if name in finding.people]
        yield "False serious alarm: whole folder", any(finding.serious for finding in mine)
        yield "False `blurry`, `dark` or `small-face`", any(f.code in PLANTED for f in mine)
        yield "Clean people with `look-alikes`", any(f.code == "look-alikes" for f in mine)
        # First in the folder's order, which keeps a sitting or an expression together.
        for own in [samples, *(clinic.shuffled(samples) for _ in range(ROUNDS - 1))]:
            for plant in (mixed_up, copied, poor, probed, clean):
                yield from plant(clinic, name, own)


def growths(clinic):
    """How much further from the person's other photos a spoilt photo lies than its original."""
    space = clinic.gallery.profile.space
    for samples in clinic.people.values():
        first, *rest = clinic.shuffled(samples)
        template = space.template(np.array([sample.embedding for sample in rest]))
        for code, levels in LEVELS.items():
            for level in levels:
                for spoilt in clinic.spoilt(first, code, level):
                    points = space.points(np.array([first.embedding, spoilt.embedding]))
                    before, after = space.distances(template, points)
                    yield f"`{code}` {level}: distance added", after - before
                    yield f"`{code}` {level}: flagged", code in spoilt.quality.faults


def cell(values):
    if values and isinstance(values[0], bool):
        return f"{np.mean(values):.1%} of {len(values)}"
    return f"{np.mean(values):.2f}" if values else "–"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limits", action="store_true")
    limits = parser.parse_args().limits
    table = defaultdict(lambda: defaultdict(list))
    for dataset in SETS:
        with (
            tempfile.TemporaryDirectory() as folder,
            Gallery(Path(folder, "gallery.db"), models=datasets.MODELS) as gallery,
            gallery._store.transaction(write=True),  # spares a sync for each of many small changes
        ):
            clinic = Clinic(gallery, dataset, half=0 if limits else 1)
            for kind, value in growths(clinic) if limits else outcomes(clinic):
                table[kind][dataset].append(value)
    print("| | London | ORL |\n|---|---|---|")
    for kind in table if limits else sorted(table, key=lambda kind: (kind[0] != "`", kind)):
        print(f"| {kind} |", " | ".join(cell(table[kind][each]) for each in SETS), "|")


if __name__ == "__main__":
    main()
