"""LFW's list of pairs: a line with the folds and the pairs of each kind in one, then the pairs.

10      300
Ada     1    4
Ada     2    Grace   1
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from facegauge.files import StrPath
from facegauge.tables import TableError, open_text, plain_name

PhotoKey = tuple[str, int]  # a person, and the number that ends the photo's name

_HEAD = re.compile(r"(\d{1,9})\s+(\d{1,9})")
_PAIR = re.compile(r"(\S.{0,200}?)\s+(\d{1,9})\s+(?:(\S.{0,200}?)\s+)?(\d{1,9})")


@dataclass(frozen=True, slots=True)
class ListedPair:
    first: PhotoKey
    second: PhotoKey
    fold: int
    line: int

    @property
    def same(self) -> bool:
        return self.first[0] == self.second[0]


@dataclass(frozen=True, slots=True)
class PairList:
    name: str
    pairs: list[ListedPair]

    @classmethod
    def read(cls, path: StrPath) -> "PairList":
        with open_text(path) as file:
            lines = [" ".join(re.sub(r'[,;|"]', " ", line).split()) for line in file]
        heads = (n for n, line in enumerate(lines, 1) if _HEAD.fullmatch(line))
        start = next(heads, 0)
        folds, each = map(int, lines[start - 1].split()) if start else (0, 0)
        if folds < 2 or not each:
            raise TableError(
                f"{path}: not a list of pairs like LFW's pairs.txt, whose first line gives the "
                "folds and the pairs of each kind in a fold, such as `10 300`"
            )
        pairs: list[ListedPair] = []
        for number, line in enumerate(lines[start:], start + 1):
            if found := _PAIR.fullmatch(line):
                first = plain_name(found[1]), int(found[2])
                second = plain_name(found[3] or found[1]), int(found[4])
                pairs.append(ListedPair(first, second, len(pairs) // (2 * each), number))
            elif line:
                raise TableError(
                    f"{path}, line {number}: expected `NAME 1 2` or `NAME 1 OTHER 2`, "
                    f"got {line[:60]!r}"
                )
        if len(pairs) != 2 * folds * each:
            raise TableError(
                f"{path}: its first line promises {2 * folds * each} pairs, but it has "
                f"{len(pairs)}; correct that line, or use the whole file"
            )
        return cls(str(Path(path)), pairs)

    def select(self, photos: Iterable[tuple[str, str | None]]) -> dict[PhotoKey, int]:
        """The position of each listed photo among these (person, file); all must be there."""
        present = {key_of(*photo): position for position, photo in enumerate(photos)}
        for pair in self.pairs:
            for name, number in {pair.first, pair.second} - present.keys():
                raise TableError(
                    f"{self.name}, line {pair.line}: there is no photo {number} of {name}; "
                    f"expected a file such as {name}/{name}_{number:04}.jpg"
                )
        return {key: present[key] for pair in self.pairs for key in (pair.first, pair.second)}


def key_of(person: str, file: str | None) -> PhotoKey:
    number = re.search(r"\d{1,9}$", PureWindowsPath(file or "").stem)  # takes either slash
    return plain_name(person), int(number[0]) if number else -1
