"""The smallest face found: London portraits, shrunk and pasted into scenes of several sizes."""

import io

import numpy as np
from PIL import Image

from benchmarks.measure import heading, row
from facegauge.vision import FaceFinder, Photo
from scripts import datasets

SCENES = ((640, 480), (1920, 1080), (4032, 3024), (8000, 6000))
HEIGHTS = (16, 20, 24, 30, 40, 48, 60, 75, 90, 110, 130, 160)
TRIES = 20


def paste(scene, sample, height, x, y, angle=0):
    """Puts the face's centre at (x, y)."""
    box = sample.face.box
    zoom = height / (box.y1 - box.y0)
    portrait = Image.open(sample.path).convert("RGBA")
    portrait = portrait.resize([round(side * zoom) for side in portrait.size], Image.LANCZOS)
    centre = box.centre * zoom
    portrait = portrait.rotate(angle, Image.BICUBIC, center=(centre.real, centre.imag))
    scene.paste(portrait, (round(x - centre.real), round(y - centre.imag)), portrait)


def is_found(finder, size, height, sample, large, turned, spot):
    scene = Image.new("RGB", size, "silver")
    if large:
        paste(scene, large, size[1] / 3, size[0] / 4, size[1] / 2)
    place = complex(size[0] * (0.65 + 0.2 * spot[0]), size[1] * (0.2 + 0.6 * spot[1]))
    paste(scene, sample, height, place.real, place.imag, 360 * spot[2] * turned)
    jpeg = io.BytesIO()
    scene.save(jpeg, "JPEG", quality=90)
    return any(outline.box.holds(place) for outline in finder.locate(Photo(jpeg.getvalue())))


def smallest(finder, size, samples, large, turned):
    spots = np.random.default_rng(0).random((TRIES, 3))
    for height in HEIGHTS:
        misses = 0
        for sample, spot in zip(samples, spots, strict=False):
            misses += not is_found(finder, size, height, sample, large, turned, spot)
            if misses > 1:
                break
        else:
            return f"{height} px"
    return f"over {HEIGHTS[-1]} px"


def main():
    finder = FaceFinder.shared()
    paths = [path for path in datasets.photos_of("london") if path.stem == "neutral_front"]
    large, *fronts = (
        datasets.Sample(path.parent.name, path, datasets.subject_of(finder, path))
        for path in paths[: TRIES + 1]
    )
    heading("Found 19 times in 20", "Alone", "Beside a much larger face", "And at any angle")
    cases = (None, False), (large, False), (large, True)
    for size in SCENES:
        row("{}×{}".format(*size), *(smallest(finder, size, fronts, *case) for case in cases))


if __name__ == "__main__":
    main()
