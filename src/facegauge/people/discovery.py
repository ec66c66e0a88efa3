"""Finds out who is in an unlabelled album, by grouping its faces."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from facegauge.errors import PhotoError
from facegauge.files import StrPath
from facegauge.matching.grouping import group_faces, show_two_people
from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher, Strangers
from facegauge.people.examining import why_unusable
from facegauge.people.gallery import Gallery
from facegauge.people.identify import probe_of
from facegauge.progress import Progress
from facegauge.vision import Box
from facegauge.vision.sources import Photos, each_photo

# Stricter than naming: one wrong link joins two whole groups, and a missed one only splits a group.
_GROUPING = Strangers(rate=0.003)


@dataclass(frozen=True, slots=True)
class GroupedFace:
    """One face in an album.

    Attributes:
        file: The photo's path as given, or None.
        box: Where in the photo the face is.
        photo: The photo's place among those given, from 0.
        face: The face's number in the photo; 1 is the largest.
    """

    file: str | None
    box: Box
    photo: int
    face: int


@dataclass(frozen=True, slots=True)
class FaceGroup:
    """The faces of one person.

    Attributes:
        group: Its number, from 1 for the person with most faces.
        name: Who it is, if they are enrolled; else None.
        faces: Their faces, in the order of the photos.
    """

    group: int
    name: str | None
    faces: list[GroupedFace]


@dataclass(frozen=True, slots=True)
class Discovery:
    """Who is in an album.

    Attributes:
        groups: One for each person, the commonest first. Every face is in exactly one.
        photos: How many photos were given.
        errors: For each photo that could not be read, its file and the cause.
    """

    groups: list[FaceGroup]
    photos: int
    errors: list[tuple[str | None, str]]


class AlbumFace(NamedTuple):
    """A face that is to be grouped."""

    found: GroupedFace
    probe: Probe
    is_usable: bool = True  # false for a side view or a tiny face


def discover(
    gallery: Gallery,
    photos: Photos,
    *,
    cache: StrPath | None = None,
    progress: Progress | None = None,
) -> Discovery:
    """Groups the faces in unlabelled photos by person, and names those who are enrolled.

    It stores nothing, unless you give a `cache`.

    Args:
        gallery: Gives the model, the profile and the names. It may be empty.
        photos: A folder, or any number of photos.
        cache: A file that remembers each photo's faces, as for `Gallery.identify_all`.
        progress: Wraps the list of photos, as `tqdm` does.

    Returns:
        The groups, commonest first. A photo that cannot be read is listed in `errors`.

    Raises:
        ProfileError: The model has no profile yet.
        ModelError: The model cannot be run, or the gallery is for bare embeddings.
        FacegaugeError: `cache` is some other file, or cannot be written.

    Example:
        >>> album = discover(gallery, ["ada1.jpg", "ada2.heic", "door.jpg"])
        >>> [len(group.faces) for group in album.groups]
        [3, 1]
    """
    gallery.matcher()  # a missing profile is reported before any photo is read
    sources, faces, errors = list(each_photo(photos)), [], []
    results = zip((progress or iter)(sources), gallery.find_all(sources, cache=cache), strict=True)
    for place, (_, (file, found)) in enumerate(results):
        if isinstance(found, PhotoError):
            errors.append((file, str(found)))
            continue
        for number, face in enumerate(found, 1):
            where = GroupedFace(file, face.box, place, number)
            faces.append(AlbumFace(where, probe_of(face), not why_unusable(face)))
    return Discovery(group_album(gallery.matcher(), faces), len(sources), errors)


def group_album(matcher: Matcher, faces: Sequence[AlbumFace]) -> list[FaceGroup]:
    """Groups faces that are already embedded, and names the groups as `matcher` would."""
    probes, photos = [face.probe for face in faces], [face.found.photo for face in faces]
    grouping = Matcher(profile=matcher.profile, strangers=_GROUPING)
    named: dict[str, list[int]] = {}
    groups: list[tuple[str | None, list[int]]] = []
    for rows in group_faces(grouping, probes, photos, [not face.is_usable for face in faces]):
        name = _name_of(matcher, [probes[row] for row in rows]) if matcher.people else None
        if name in named:  # the same person in another light, unless the two are seen together
            if not show_two_people({photos[r] for r in rows}, {photos[r] for r in named[name]}):
                named[name] += rows
                continue
            name = None
        if name:
            named[name] = rows
        groups.append((name, rows))
    groups.sort(key=lambda group: -len(group[1]))
    return [
        FaceGroup(number, name, [faces[row].found for row in sorted(rows)])
        for number, (name, rows) in enumerate(groups, 1)
    ]


def _name_of(matcher: Matcher, probes: Sequence[Probe]) -> str | None:
    """The name that most of the faces get. Their mean is not used, as no rate holds for it."""
    names = [matcher.match(probe).name for probe in probes[:: 1 + len(probes) // 15]]
    commonest = max(names, key=names.count)
    return commonest if 2 * names.count(commonest) > len(names) else None
