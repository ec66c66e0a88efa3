"""The faces of the public sets, as the shipped pipeline sees them.

Results are kept under .cache/ until that pipeline changes. All sets but ORL are read from
FACEGAUGE_DATA (default: ../shared/data beside the checkout); see docs/reference/licences.md.
"""

import hashlib
import os
import pickle
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

import facegauge
from facegauge.errors import PhotoError
from facegauge.files import write_file
from facegauge.live import Video
from facegauge.vision import Face, FaceFinder, Photo, PhotoSource
from facegauge.vision.detector import ROTATION_HEAD
from scripts import cameras

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("FACEGAUGE_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache"
MODELS = CACHE / "models"
FOLDERS = {name: DATA / name for name in ("lfw", "london", "ages", "families")}
FOLDERS["orl"] = CACHE / "orl"


class Sample(NamedTuple):
    person: str
    path: Path
    face: Face


def photos_of(name: str) -> list[Path]:
    return sorted(path for path in FOLDERS[name].glob("*/*") if path.suffix in (".jpg", ".pgm"))


def subject_of(finder: FaceFinder, source: PhotoSource) -> Face:
    """The face nearest the centre, which is the labelled one in every set."""
    photo = Photo.of(source)
    middle = complex(*photo.size) / 2
    faces = [f for f in finder.locate(photo) if abs(f.box.centre - middle) < abs(middle) / 2]
    if not faces:
        raise PhotoError("no face in the middle")
    return finder.describe(photo, min(faces, key=lambda each: abs(each.box.centre - middle)))


@cache
def pipeline_digest() -> str:
    """Changes with anything that can move an embedding: the code, the weights and their ranges."""
    package = Path(facegauge.__file__).parent
    code = [*package.glob("vision/*.py"), *package.glob("models/*.py"), Path(cameras.__file__)]
    inputs = [*sorted(code), package / "data/sface_ranges.json", ROTATION_HEAD]
    inputs += FaceFinder.shared(models=MODELS).paths
    return hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()[:12]


@cache
def load(name: str) -> list[Sample]:
    """One sample per photo in which the subject was found, sorted by path."""
    paths = photos_of(name)
    faces = _cached(name, subject_of, paths)
    return [Sample(p.parent.name, p, f) for p, f in zip(paths, faces, strict=True) if f]


def filmed(samples: Sequence[Sample], camera: cameras.Camera) -> list[Sample]:
    """The samples as a simulated camera shows them, less those whose face is then not found."""

    def film(finder: FaceFinder, sample: Sample) -> Face:
        rng = np.random.default_rng(zlib.crc32(_label(sample).encode()))
        shown = camera.show(Photo(sample.path).pixels, sample.face, rng)
        face = subject_of(finder, Photo.from_array(shown, order="RGB"))
        return replace(face, mesh=np.empty(0))  # it would be most of the cache

    key = hashlib.sha256(repr((camera, [*map(_label, samples)])).encode()).hexdigest()[:16]
    faces = _cached(key, film, samples)
    return [s._replace(face=face) for s, face in zip(samples, faces, strict=True) if face]


def clip_frames() -> list[Sample]:
    """Every fourth frame of the webcam clips. A sample's path is that of its clip."""
    clips = sorted(DATA.glob("clips/*/*"))

    def frames(finder: FaceFinder, clip: Path) -> list[Face]:
        with Video(clip) as video:
            photos = [photo for photo, _ in video][::4]
        return [face for photo in photos for face in finder.find(photo)[:1]]

    found = zip(clips, _cached("clips", frames, clips), strict=True)
    return [Sample(clip.parent.name, clip, face) for clip, faces in found for face in faces]


def embeddings_of(samples: list[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """Embeddings (n, 128), and the person of each."""
    return np.stack([s.face.embedding for s in samples]), np.array([s.person for s in samples])


def _label(sample: Sample) -> str:
    return f"{sample.person}/{sample.path.name}"


def _cached(name: str, job: Callable, items: Sequence) -> list:
    """`job(finder, item)` for each item; None where it finds no face."""
    kept = CACHE / "faces" / pipeline_digest() / f"{name}.pickle"
    if not kept.exists():
        finder = FaceFinder.shared(models=MODELS)
        results = finder.map(lambda item: job(finder, item), items)
        write_file(kept, pickle.dumps([None if isinstance(r, PhotoError) else r for r in results]))
    return pickle.loads(kept.read_bytes())
