"""The smallest face found: London portraits, shrunk and pasted into scenes of several sizes."""

import io

import numpy as np
from PIL import Image

from benchmarks.measure import heading, row
from facegauge.vision import FaceFinder, Photo
from scripts import datasets

SCENES = ((640, 480), (1920, 1080), (4000, 3000))
HEIGHTS = (16, 20, 24, 30, 40, 50, 60, 80, 100, 130, 160)
TRIES = 20


def paste(scene, sample, height, x, y):
    """Puts the face's centre at (x, y)."""
    box = sample.face.box
    zoom = height / (box.y1 - box.y0)
    portrait = Image.open(sample.path)
    portrait = portrait.resize([round(side * zoom) for side in portrait.size], Image.LANCZOS)
    scene.paste(portrait, (round(x - box.centre.real * zoom), round(y - box.centre.imag * zoom)))


def is_found(finder, size, height, sample, large, spot):
    scene = Image.new("RGB", size, "silver")
    if large:
        paste(scene, large, size[1] / 3, size[0] / 4, size[1] / 2)
    place = complex(size[0] * (0.65 + 0.2 * spot[0]), size[1] * (0.2 + 0.6 * spot[1]))
    paste(scene, sample, height, place.real, place.imag)
    jpeg = io.BytesIO()
    scene.save(jpeg, "JPEG", quality=90)
    return any(outline.box.holds(place) for outline in finder.locate(Photo(jpeg.getvalue())))


def smallest(finder, size, samples, large):
    spots = np.random.default_rng(0).random((TRIES, 2))
    for height in HEIGHTS:
        misses = 0
        for sample, spot in zip(samples, spots, strict=False):
            misses += not is_found(finder, size, height, sample, large, spot)
            if misses > 1:
                break
        else:
            return f"{height} px"
    return f"over {HEIGHTS[-1]} px"


def main():
    finder = FaceFinder.shared()
    large, *fronts = (s for s in datasets.load("london") if s.path.stem == "neutral_front")
    heading("Found 19 times in 20", "Alone", "Beside a much larger face")
    for size in SCENES:
        row(
            "{}×{}".format(*size), *(smallest(finder, size, fronts, each) for each in (None, large))
        )


if __name__ == "__main__":
    main()
