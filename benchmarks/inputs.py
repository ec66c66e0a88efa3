"""Folders of photos in three sizes, and a gallery to identify them against."""

import shutil
from pathlib import Path

from PIL import Image, ImageOps

from facegauge import Gallery
from scripts import datasets

HOME = datasets.CACHE / "benchmark"
SIZES = ("250 px", "0.5 MP", "12 MP")


def folder(size: str) -> Path:
    """LFW as it is; London's views at 707×707; NASA's portraits at 3000×4000, also mirrored."""
    path = HOME / size.replace(" ", "")
    if path.exists():
        return path
    scratch = HOME / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    if size == "250 px":
        for photo in datasets.photos_of("lfw")[-2000:]:
            shutil.copyfile(photo, scratch / photo.name)
    elif size == "0.5 MP":
        for number, photo in enumerate(datasets.photos_of("london")):
            large = Image.open(photo).resize((707, 707), Image.Resampling.LANCZOS)
            large.save(scratch / f"{number:04}.jpg", quality=90)
    else:
        for number, photo in enumerate(sorted(datasets.DATA.glob("large/*.jpg")) * 2):
            large = ImageOps.fit(Image.open(photo), (3000, 4000))
            first = scratch / f"000-{number}.jpg"
            (ImageOps.mirror(large) if number > 2 else large).save(first, quality=90)
            for copy in range(1, 50):
                (scratch / f"{copy:03}-{number}.jpg").hardlink_to(first)
    return scratch.rename(path)


def photos(size: str) -> list[Path]:
    return sorted(folder(size).iterdir())


def gallery_of_orl() -> Path:
    """Forty people with five photos each."""
    path = HOME / "orl.db"
    with Gallery(path) as gallery:
        if not gallery.people():
            people = sorted(datasets.FOLDERS["orl"].iterdir())
            list(gallery.enroll_all((p.name, sorted(p.glob("[1-5].pgm"))) for p in people))
    return path
