"""People's names: how they are shown, and when two are the same."""

import unicodedata

from facegauge.errors import UsageError

MAX_LENGTH = 200


def tidy(name: str) -> str:
    """The name as it is stored and shown."""
    tidied = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(tidied) <= MAX_LENGTH:
        raise UsageError(f"a name needs 1 to {MAX_LENGTH} characters, got {len(tidied)}")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in tidied):
        raise UsageError(f"the name {tidied!r} holds a control character or broken text")
    return tidied


def folder_fault(name: str) -> str | None:
    """Why a folder's name cannot be a person's; None if it can."""
    try:
        tidy(name)
    except UsageError as error:
        return f"{error}; rename the folder"
    return None


def key(name: str) -> str:
    """Equal for names that differ only in case, spacing or Unicode form."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", tidy(name)).casefold())
