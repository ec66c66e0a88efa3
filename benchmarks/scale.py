"""A gallery of 100,000 people, and memory over 10,000 photos. Reads /proc, so Linux only."""

import subprocess
import tempfile
from itertools import count
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.measure import FACEGAUGE, heading, median_ms, row, seconds
from facegauge import Gallery
from facegauge.arrays import unit
from facegauge.people.records import Sample
from scripts import datasets


def fill(path, people, rng):
    """Random embeddings, in one transaction."""
    with Gallery(path) as gallery, gallery._store.transaction(write=True):
        for number, embedding in enumerate(unit(rng.normal(size=(people, 128)))):
            gallery._store.add(f"Person {number}", [Sample(None, embedding)])


def large_galleries():
    heading("Milliseconds", "Open and load", "Search", "One more enrolment", "Forget")
    rng, numbers = np.random.default_rng(0), count()
    for people in (100, 100_000):
        with tempfile.TemporaryDirectory(dir=datasets.CACHE) as folder:
            path = Path(folder, "large.db")
            fill(path, people, rng)
            opening = seconds(lambda path=path: Gallery(path).matcher())
            with Gallery(path) as gallery:
                search = median_ms(gallery.identify_embedding, unit(rng.normal(size=(200, 128))))
                enrolment = median_ms(
                    lambda photo, gallery=gallery: gallery.enroll(f"New {next(numbers)}", photo),
                    inputs.photos("250 px")[:40],
                )
                forgetting = seconds(lambda gallery=gallery: gallery.forget("Person 1"))
            row(f"{people:,} people", 1000 * opening, search, enrolment, 1000 * forgetting)


def memory():
    marks = (1000, 4000, 7000, 10_000)
    heading("Peak MB after", *(f"{mark:,} photos" for mark in marks))
    folders = [inputs.folder("large"), inputs.folder("0.5 MP"), *[datasets.FOLDERS["lfw"]] * 2]
    line = [FACEGAUGE, "identify", *folders, "--json", "--gallery", inputs.gallery_of_orl()]
    peaks = []
    with subprocess.Popen(line, stdout=subprocess.PIPE) as process:
        for done, _ in enumerate(process.stdout, 1):
            if done in marks:
                status = Path(f"/proc/{process.pid}/status").read_text()
                peaks.append(int(status.split("VmHWM:")[1].split()[0]) / 1000)
            if done == marks[-1]:
                process.kill()
    row("`identify`, all three sizes", *peaks)


def main():
    large_galleries()
    memory()


if __name__ == "__main__":
    main()
