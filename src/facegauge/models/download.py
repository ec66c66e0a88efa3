"""Finds model files: in the user's folder, or in the cache after a hash-checked download."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from facegauge.errors import ModelError
from facegauge.files import StrPath


@dataclass(frozen=True, slots=True)
class Weights:
    """One model file, and where its maker publishes it."""

    file: str
    sha256: str | None  # None takes the file on trust; a gallery then records what it used
    addresses: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()  # other files that will do

    def is_at(self, path: Path) -> bool:
        """Whether `path` holds exactly these weights."""
        try:
            return path.is_file() and (not self.sha256 or sha256_of(path) == self.sha256)
        except OSError:
            return False

    def __str__(self) -> str:
        """The file, and where to get it."""
        source = " or ".join(self.addresses) or "if it has moved, give its card again with --model"
        if self.stand_ins and self.addresses and self.sha256:
            return f"{self.file}: the weights that the gallery was made with, SHA-256 {self.sha256}"
        return f"{self.file}: {source}"

    def within(self, folder: Path) -> Path | None:
        """Where in `folder` they are, if anywhere."""
        paths = (folder / file for file in (self.file, *self.stand_ins))
        return next(filter(self.is_at, paths), None)


def _from_opencv(model: str, file: str, sha256: str) -> Weights:
    hub = f"https://huggingface.co/opencv/{model}/resolve/main/{file}"
    zoo = f"https://github.com/opencv/opencv_zoo/raw/main/models/{model}/{file}"
    return Weights(file, sha256, (hub, zoo))


YUNET = _from_opencv(
    "face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = _from_opencv(
    "face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
MESH = Weights(
    "face_landmark.tflite",
    "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
    (
        "https://storage.googleapis.com/mediapipe-assets/face_landmark.tflite"
        "?generation=1676316347980492",
    ),
)
FACENET = Weights(
    "facenet512_weights.onnx",
    None,
    ("https://huggingface.co/serengil/deepface/resolve/main/facenet512_weights.onnx",),
    stand_ins=("facenet512.onnx", "facenet.onnx", "graph_final.onnx", "graph_final.pb"),
)


def sha256_of(path: Path) -> str:
    """The file's SHA-256, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def locate(wanted: Sequence[Weights], folder: StrPath | None = None) -> list[Path]:
    """Returns a checked path for each file.

    A chosen folder (`folder`, else FACEGAUGE_MODELS) is only read. Without one, missing or
    damaged files are downloaded to the user's cache folder.
    """
    chosen = folder or os.environ.get("FACEGAUGE_MODELS")
    home = Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("facegauge")
    found = {weights: weights.within(home) for weights in wanted}
    for weights in wanted:
        if not found[weights] and not chosen and download(weights, home):
            found[weights] = home / weights.file
    lacking = [weights for weights, path in found.items() if not path]
    if lacking:
        cause = "are missing or damaged" if chosen else "could not be downloaded"
        listing = "".join(f"\n  {each}" for each in lacking)
        raise ModelError(
            f"model files {cause}; put these in {home}, "
            f"or name a folder that holds them with --models or FACEGAUGE_MODELS:{listing}"
        )
    return [path for path in found.values() if path]


def download(weights: Weights, folder: Path) -> bool:
    """Tries each address in turn. Only a whole file with the right hash is ever kept."""
    import pooch

    for address in weights.addresses:
        # pooch raises OSError for the network or disk, and ValueError for a wrong hash.
        with suppress(OSError, ValueError):
            downloader = pooch.HTTPDownloader(progressbar=True, timeout=30)
            pooch.retrieve(address, weights.sha256, weights.file, folder, downloader=downloader)
            return True
    return False
