"""Folders of varied photos, and a gallery to identify them against."""

import shutil
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageOps
from sklearn.datasets import load_sample_images

from facegauge import Gallery
from scripts import datasets

HOME = datasets.CACHE / "benchmark" / "photos"
SIZES = ("250 px", "0.5 MP", "large")
KINDS = (*SIZES, "large, no face", "groups", "progressive", "HEIC")
LARGE = ((4032, 3024), (3000, 4000), (3264, 2448), (2736, 3648), (4624, 3472), (5184, 3456))
LEAST_FILES = 100  # fewer photos are repeated, so that a batch is long enough to time


def as_from_a_camera(pictures, rng):
    """Each picture at one of several cameras' sizes, with the grain that makes decoding slow."""
    for picture, size in zip(pictures, cycle(LARGE)):
        pixels = np.asarray(ImageOps.fit(picture.convert("RGB"), size, centering=(0.5, 0.3)))
        grain = rng.integers(-4, 5, (*pixels.shape[:2], 1), np.int16)
        yield Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8))


def portraits():
    nasa = sorted(datasets.DATA.glob("large/*.jpg"))
    demo = sorted((datasets.ROOT / "src/facegauge/data/demo").glob("*.jpg"))
    return map(Image.open, [*nasa, *demo, *datasets.photos_of("london")[::69]])


def faceless():
    """A temple, a flower and a cat, whole and in parts."""
    whole = [Image.fromarray(pixels) for pixels in load_sample_images().images]
    for picture in [*whole, Image.open(datasets.ROOT / "tests/assets/cat.jpg")]:
        width, height = picture.size
        yield picture
        for left in (0, width // 2):
            yield picture.crop((left, height // 3, left + width // 2, height))


def fill(path: Path, kind: str) -> None:
    if kind in ("250 px", "groups"):
        groups = datasets.DATA.glob("groups/*.jpg")
        for photo in groups if kind == "groups" else datasets.photos_of("lfw")[-2000:]:
            shutil.copyfile(photo, path / photo.name)
        return
    if kind == "0.5 MP":
        london = map(Image.open, datasets.photos_of("london"))
        pictures = (each.resize((707, 707), Image.Resampling.LANCZOS) for each in london)
    else:
        chosen = faceless() if kind == "large, no face" else portraits()
        pictures = as_from_a_camera(chosen, np.random.default_rng(0))
    for number, picture in enumerate(islice(pictures, 6) if kind == "HEIC" else pictures):
        if kind == "HEIC":
            quick = {"preset": "ultrafast"}
            pillow_heif.from_pillow(picture).save(path / f"{number:04}.heic", enc_params=quick)
        else:
            picture.save(path / f"{number:04}.jpg", quality=90, progressive=kind == "progressive")


def folder(kind: str) -> Path:
    path = HOME / "".join(filter(str.isalnum, kind))
    if path.exists():
        return path
    scratch = HOME / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    fill(scratch, kind)
    first = sorted(scratch.iterdir())
    for number, photo in zip(range(len(first), LEAST_FILES), cycle(first)):
        (scratch / f"again-{number:03}{photo.suffix}").hardlink_to(photo)
    return scratch.rename(path)


def photos(kind: str) -> list[Path]:
    return sorted(folder(kind).iterdir())


def gallery_of_orl() -> Path:
    """Forty people with five photos each."""
    path = HOME / "orl.db"
    with Gallery(path) as gallery:
        if not gallery.people():
            people = sorted(datasets.FOLDERS["orl"].iterdir())
            list(gallery.enroll_all((p.name, sorted(p.glob("[1-5].pgm"))) for p in people))
    return path
