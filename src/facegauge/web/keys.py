"""The key that every request for data must carry."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs

from facegauge.errors import FacegaugeError

VARIABLE = "FACEGAUGE_KEY"


def key_file() -> Path:
    return platformdirs.user_config_path("facegauge") / "key"


def load_key() -> str:
    """FACEGAUGE_KEY, else the key that is kept for this user, made on first use."""
    if given := os.environ.get(VARIABLE, "").strip():
        return _checked(given, VARIABLE, "choose another")
    path = key_file()
    try:
        if not path.exists():
            _create(path)
        if path.stat().st_mode & 0o077:
            path.chmod(0o600)
        kept = path.read_text("utf-8-sig", "replace").strip()
    except OSError as error:
        raise FacegaugeError(
            f"{path}: cannot keep the key here ({error.strerror}); set {VARIABLE} instead"
        ) from error
    return _checked(kept, str(path), "delete the file to get a new key")


def _create(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as scratch:  # readable by us alone
        scratch.write(secrets.token_urlsafe(24) + "\n")
        scratch.flush()
        # A link appears whole, and never replaces the key of a server that started with us.
        with suppress(FileExistsError):
            os.link(scratch.name, path)


def _checked(key: str, origin: str, remedy: str) -> str:
    if not re.fullmatch(r"[ -~]+", key):
        raise FacegaugeError(
            f"{origin}: a key travels in a header, so must be ASCII text; {remedy}"
        )
    return key
