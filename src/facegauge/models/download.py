"""Finds model files: in the user's folder, or in the cache after a hash-checked download."""

import hashlib
import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from facegauge.errors import ModelError
from facegauge.files import StrPath, path_of

_HUB = "https://huggingface.co"
_PAUSES = (1.0, 3.0)  # seconds before each further try
_BUSY = (408, 429, 500, 502, 503, 504)  # HTTP statuses that are worth another try
_TIMEOUTS = (10, 30)  # seconds to connect, and to wait for more data


@dataclass(frozen=True, slots=True)
class Weights:
    """One model file, and where its maker publishes it."""

    file: str
    sha256: str | None  # None takes the file on trust; a gallery then records what it used
    addresses: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()  # other files that will do
    published_sha256: str | None = None  # of the file at the addresses, if others will do too

    @property
    def urls(self) -> list[str]:
        """The addresses, with the mirror in HF_ENDPOINT in place of the Hugging Face hub."""
        hub = os.environ.get("HF_ENDPOINT", "").strip().rstrip("/") or _HUB
        return [address.replace(_HUB, hub, 1) for address in self.addresses]

    @property
    def is_published(self) -> bool:
        """False if a gallery was made with other weights than those at the addresses."""
        return not (self.sha256 and self.published_sha256) or self.sha256 == self.published_sha256

    def is_at(self, path: Path) -> bool:
        """Whether `path` holds exactly these weights."""
        try:
            return path.is_file() and (not self.sha256 or sha256_of(path) == self.sha256)
        except OSError:
            return False

    def __str__(self) -> str:
        """The file, and where to get it."""
        if not self.is_published:
            return f"{self.file}: the weights that the gallery was made with, SHA-256 {self.sha256}"
        source = " or ".join(map(_without_login, self.urls))
        return f"{self.file}: {source or 'if it has moved, give its card again with --model'}"

    def within(self, folder: Path) -> Path | None:
        """Where in `folder` they are, if anywhere."""
        paths = (folder / file for file in (self.file, *self.stand_ins))
        return next(filter(self.is_at, paths), None)


def _from_opencv(model: str, file: str, sha256: str) -> Weights:
    hub = f"{_HUB}/opencv/{model}/resolve/main/{file}"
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
        "https://storage.googleapis.com/mediapipe-assets/tasks/testdata/vision/face_landmark.tflite"
        "?generation=1782184659286057",
    ),
)
FACENET = Weights(
    "facenet512_weights.onnx",
    None,
    (
        f"{_HUB}/serengil/deepface/resolve/main/facenet512_weights.onnx",
        "https://github.com/serengil/deepface_models/releases/download/v1.0/facenet512_weights.onnx",
    ),
    published_sha256="a7a4fbcc6af3175f5c4e91de0b92b4fa387e0e9f141efd59616337220363da33",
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
    home = path_of(chosen) if chosen else platformdirs.user_cache_path("facegauge")
    found = {weights: weights.within(home) for weights in wanted}
    failures: dict[Weights, list[str]] = {}
    for weights in wanted:
        if not found[weights] and not chosen and weights.is_published:
            # Once one file has failed, the others are not worth waiting for.
            if causes := download(weights, home, retry=not failures):
                failures[weights] = causes
            found[weights] = weights.within(home)
    lacking = [weights for weights, path in found.items() if not path]
    if lacking:
        problem = "could not be downloaded" if failures else "are missing or damaged"
        listing = "".join("\n    ".join([f"\n  {w}", *failures.get(w, ())]) for w in lacking)
        raise ModelError(
            f"model files {problem}; put these in {home}, "
            f"or name a folder that holds them with --models or FACEGAUGE_MODELS:{listing}"
        )
    return [path for path in found.values() if path]


def download(weights: Weights, folder: Path, *, retry: bool = True) -> list[str]:
    """Tries each address, and again if its fault may pass. Returns why each failed, if all did.

    Only a whole file with the right hash is ever kept.
    """
    import pooch

    pooch.get_logger().setLevel("WARNING")  # it would print each address, with any password
    sha256, urls, causes = weights.sha256 or weights.published_sha256, weights.urls, {}
    for pause in (0, *_PAUSES) if retry else (0,):
        time.sleep(pause if urls else 0)
        for url in list(urls):
            try:
                downloader = pooch.HTTPDownloader(progressbar=True, timeout=_TIMEOUTS)
                pooch.retrieve(url, sha256, weights.file, folder, downloader=downloader)
                return []
            except (OSError, ValueError) as error:
                causes[url], may_pass = _cause(error, folder)
                if not may_pass:
                    urls.remove(url)
    hosts = (_without_login(url).split("://")[-1].partition("/")[0] for url in causes)
    lines = (f"{host}: {cause}" for host, cause in zip(hosts, causes.values(), strict=True))
    return list(dict.fromkeys(lines))


def _cause(error: Exception, folder: Path) -> tuple[str, bool]:
    """What went wrong and the way out, and whether another try may succeed."""
    from requests import exceptions as http

    match error:
        case http.ProxyError() | http.InvalidProxyURL():
            return "the proxy refused or cannot be reached; check HTTPS_PROXY", False
        case http.SSLError():
            way_out = "behind a proxy with its own certificate, set REQUESTS_CA_BUNDLE"
            return f"the TLS connection or its certificate failed; {way_out}", False
        case http.HTTPError() if error.response is not None:
            status = error.response.status_code
            return f"it answered HTTP {status} {error.response.reason}", status in _BUSY
        case http.Timeout():
            return "the connection timed out; check the network", True
        case http.ConnectionError():
            return "the connection failed; check the network", True
        case http.RequestException() if isinstance(error, ValueError):
            return "not a valid address; check HF_ENDPOINT, which starts with https://", False
        case http.RequestException():
            return "the download was cut off", True
        case OSError() if error.errno is None:  # such as a missing REQUESTS_CA_BUNDLE
            return str(error), False
        case OSError():
            return f"cannot write to the disk at {folder}: {error.strerror}", False
    return "the file has the wrong SHA-256 hash; a proxy or login page may have replaced it", False


def _without_login(url: str) -> str:
    return re.sub(r"(?<=//)[^/]*@", "", url, count=1)
