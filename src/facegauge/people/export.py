"""Exports a gallery whole, and imports one, all or nothing."""

import os
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from facegauge.errors import GalleryError
from facegauge.files import StrPath, replacing
from facegauge.matching.profile import Profile, default_for
from facegauge.people.archive import Archive, write
from facegauge.people.enrolment import Skip, screen
from facegauge.people.model import Model, adopted_in
from facegauge.people.store import Sample, Store


@dataclass(frozen=True, slots=True)
class Moved:
    """What went into an export, or what an import added."""

    model: str
    people: int
    photos: int

    def __str__(self) -> str:
        return f"people: {self.people}, photos: {self.photos}, model: {self.model}"


def export_gallery(gallery: StrPath, file: StrPath, *, overwrite: bool = False) -> Moved:
    """Writes everyone, with the model and the adopted profile, to a file only its owner reads."""
    target = Path(file).expanduser()
    with closing(Store(Path(gallery).expanduser())) as store, store.transaction():
        model, people = Model.within(store), store.people()
        if not model or not people:
            raise GalleryError(f"{store.path}: nobody is enrolled, so there is nothing to export")
        if target.exists() and target.samefile(store.path):
            raise GalleryError(f"{file}: that is the gallery itself; export to another file")
        if target.exists() and not overwrite:
            raise GalleryError(f"{file}: it exists; choose another name, or add --overwrite")
        with replacing(target) as scratch, open(scratch, "xb", opener=_private) as output:
            write(store, model, output)
            output.flush()
            os.fsync(output.fileno())
    return Moved(model.name, len(people), sum(person.photos for person in people))


def import_gallery(file: StrPath, gallery: StrPath) -> Moved:
    """Adds an export's people to a gallery, or changes nothing.

    An empty gallery takes the export's model and profile. One with people must have the same
    model, keeps its own profile, and gains only the photos that it lacks.
    """
    people, photos = set(), 0
    with (
        closing(Archive(Path(file).expanduser())) as archive,
        closing(Store(Path(gallery).expanduser())) as store,
        store.transaction(write=True),
    ):
        model = archive.contents.model
        _make_room(store, archive)
        profile = adopted_in(store) or archive.contents.profile or default_for(model.name)
        for name, group in groupby(archive.photos(), key=lambda photo: photo[0]):
            if new := _lacking(store, name, [sample for _, sample in group], profile):
                store.add(name, new)
                people.add(name)
                photos += len(new)
    return Moved(model.name, len(people), photos)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _make_room(store: Store, archive: Archive) -> None:
    """Binds an empty gallery to the export's model, and refuses to mix two models."""
    model, profile, stored = archive.contents.model, archive.contents.profile, Model.within(store)
    if stored and stored.agrees_with(model) and stored.sha256 == model.sha256:
        if not store.has_more_than(0):  # it may know where a card's weights lie
            model.model_copy(update={"card": stored.card}).bind(store, profile or adopted_in(store))
    elif stored and store.has_more_than(0):
        raise GalleryError(
            f"{archive.path}: made with {model.contrast(stored)}; import it into a new gallery, "
            "or first give both one model with `facegauge switch MODEL`"
        )
    else:
        model.bind(store, profile)


def _lacking(
    store: Store, name: str, offered: list[Sample], profile: Profile | None
) -> list[Sample]:
    """The photos that a person does not have yet. A namesake is refused, never blended in."""
    held = [photo.sample for photo in store.photos(name)]
    if not held:
        return offered
    verdicts = screen(offered, held, profile)
    codes = [verdict and verdict.code for verdict in verdicts]
    known = {sample.embedding.tobytes() for sample in held}
    shared = any(sample.embedding.tobytes() in known for sample in offered)
    if not shared and not (profile and None in codes) and set(codes) != {Skip.DUPLICATE}:
        raise GalleryError(
            f"the export's {name!r} is not clearly the {name!r} in {store.path}, so nothing was "
            "imported; rename the one here, and merge them afterwards if they are one person"
        )
    return [each for each, code in zip(offered, codes, strict=True) if code is not Skip.DUPLICATE]
