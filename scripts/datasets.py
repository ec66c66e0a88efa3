"""The faces of LFW, London and ORL, as the shipped pipeline sees them.

Results are kept under .cache/ until that pipeline changes. LFW and London are read from
FACEGAUGE_DATA (default: ../shared/data beside the checkout); see docs/reference/licences.md.
"""

import hashlib
import os
import pickle
from pathlib import Path
from typing import NamedTuple

import numpy as np

import facegauge.vision
from facegauge.errors import PhotoError
from facegauge.files import write_file
from facegauge.vision import Face, FaceFinder, Photo

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("FACEGAUGE_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache"
MODELS = CACHE / "models"
FOLDERS = {"lfw": DATA / "lfw", "london": DATA / "london", "orl": CACHE / "orl"}


class Sample(NamedTuple):
    person: str
    path: Path
    face: Face


def photos_of(name: str) -> list[Path]:
    return sorted(path for path in FOLDERS[name].glob("*/*") if path.suffix in (".jpg", ".pgm"))


def subject_of(finder: FaceFinder, path: Path) -> Face:
    """The face nearest the centre, which is the labelled one in all three sets."""
    photo = Photo(path)
    middle = complex(*photo.size) / 2
    outlines = [o for o in finder.locate(photo) if abs(o.box.centre - middle) < abs(middle) / 2]
    if not outlines:
        raise PhotoError("no face in the middle")
    return finder.describe(photo, min(outlines, key=lambda each: abs(each.box.centre - middle)))


def pipeline_digest() -> str:
    """Changes with anything that can move an embedding: the code, the weights and their ranges."""
    package = Path(facegauge.vision.__file__).parents[1]
    code = [*package.glob("vision/*.py"), *package.glob("models/*.py")]
    inputs = [*sorted(code), package / "data/sface_ranges.json"]
    inputs += FaceFinder.shared(models=MODELS).paths
    return hashlib.sha256(b"".join(path.read_bytes() for path in inputs)).hexdigest()[:12]


def load(name: str) -> list[Sample]:
    """One sample per photo in which the subject was found, sorted by path."""
    kept = CACHE / "faces" / f"{name}-{pipeline_digest()}.pickle"
    paths = photos_of(name)
    if not kept.exists():
        finder = FaceFinder.shared(models=MODELS)
        faces = list(finder.map(lambda path: subject_of(finder, path), paths))
        write_file(kept, pickle.dumps(faces))
    pairs = zip(paths, pickle.loads(kept.read_bytes()), strict=True)
    return [Sample(path.parent.name, path, face) for path, face in pairs if isinstance(face, Face)]


def rows_of(embeddings: np.ndarray, samples: list[Sample]) -> list[int]:
    """Where among the samples each of these embeddings came from."""
    row_of = {sample.face.embedding.tobytes(): row for row, sample in enumerate(samples)}
    return [row_of[embedding.tobytes()] for embedding in embeddings]


def embeddings_of(samples: list[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """Embeddings (n, 128), and the person of each."""
    return np.stack([s.face.embedding for s in samples]), np.array([s.person for s in samples])
