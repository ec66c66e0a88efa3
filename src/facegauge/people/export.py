"""Exports a gallery whole, and imports one, all or nothing."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby

from facegauge.errors import GalleryError
from facegauge.files import StrPath, path_of, writing
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import Profile
from facegauge.people import names
from facegauge.people.archive import Archive, write
from facegauge.people.choosing import choose
from facegauge.people.duplicates import find_copies
from facegauge.people.examining import Appearance, ExaminedFile
from facegauge.people.model import adopted_in, model_in, rebind
from facegauge.people.profiles import profile_for
from facegauge.people.records import Sample
from facegauge.people.store import Store


@dataclass(frozen=True, slots=True)
class ExportSummary:
    """What went into an export, or what an import added.

    Attributes:
        model: The name of the model that made the embeddings.
        people: How many people were written, or gained a photo.
        photos: How many photos were written or added.
        renamed: For an import, the people whom the gallery knows by another name:
            {name in the export: name here}.
    """

    model: str
    people: int
    photos: int
    renamed: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"people: {self.people}, photos: {self.photos}, model: {self.model}"


def export_gallery(gallery: StrPath, file: StrPath, *, overwrite: bool = False) -> ExportSummary:
    """Writes everyone, with the model and the adopted profile, to a ZIP that only you can read.

    Args:
        gallery: The gallery's file, which must exist.
        file: Where the export goes. It appears only once it is complete.
        overwrite: Whether an existing file may be replaced. An earlier export needs this too,
            because it may be the only copy of someone.

    Returns:
        How many people and photos were written.

    Raises:
        GalleryError: The gallery is missing or empty, or `file` exists.
        FacegaugeError: The file cannot be written.

    Example:
        >>> export_gallery("home.db", "home.zip").people
        1
    """
    target = path_of(file)
    with closing(Store(path_of(gallery))) as store, store.transaction():
        spec, people = model_in(store), store.people()
        if not spec or not people:
            raise GalleryError(f"{store.path}: nobody is enrolled, so there is nothing to export")
        if target.exists() and target.samefile(store.path):
            raise GalleryError(f"{file}: that is the gallery itself; export to another file")
        if target.exists() and not overwrite:
            raise GalleryError(f"{file}: it exists; choose another name, or add --overwrite")
        with writing(target, private=True) as output:
            write(store, spec, output)
    return ExportSummary(spec.name, len(people), sum(person.photos for person in people))


def import_gallery(file: StrPath, gallery: StrPath) -> ExportSummary:
    """Adds an export's people to a gallery, or changes nothing.

    An empty gallery takes the export's model and profile. One with people must have the same
    model. It keeps its own profile and names, and gains only the photos that it lacks.

    Args:
        file: A ZIP that `export_gallery` wrote.
        gallery: The gallery's file, which is created if need be.

    Returns:
        How many people and photos were added, and who has another name here.

    Raises:
        GalleryError: The export is damaged or of another model, or it gives the name of someone
            enrolled to a different face.

    Example:
        >>> import_gallery("home.zip", "copy.db").people
        1
    """
    people, photos, renamed = set(), 0, {}
    with (
        closing(Archive(path_of(file))) as archive,
        closing(Store(path_of(gallery), if_missing="create")) as store,
        store.transaction(write=True),
    ):
        _take_model(store, archive)
        merger = _Merger(store, profile_for(archive.spec, adopted_in(store) or archive.profile))
        for name, group in groupby(archive.photos(), key=lambda photo: photo[0]):
            owner, new = merger.place(name, [sample for _, sample in group])
            if names.key(owner) != names.key(name):
                renamed[name] = owner
            if new:
                store.add(owner, new)
                people.add(owner)
                photos += len(new)
    return ExportSummary(archive.spec.name, len(people), photos, renamed)


def _take_model(store: Store, archive: Archive) -> None:
    """Gives an empty gallery the export's model, and refuses to mix two models."""
    stored = model_in(store)
    conflict = stored and archive.spec.signature.conflict(stored.signature)
    if store.has_more_than(0):
        if conflict:
            raise GalleryError(
                f"{archive.path}: made with {conflict}; import it into a new gallery, "
                "or first give both one model with `facegauge switch MODEL`"
            )
    elif stored and not conflict:  # it may know where a card's weights lie
        rebind(store, stored.completed_by(archive.spec), archive.profile or adopted_in(store))
    else:
        rebind(store, archive.spec, archive.profile)


class _Merger:
    """Finds an export's people in the gallery, even if they have been renamed since.

    Otherwise a person would be enrolled twice, and `forget` would leave one of the two.
    """

    def __init__(self, store: Store, profile: Profile | None) -> None:
        self._store, self._profile = store, profile
        self._owners: dict[int, set[str]] = defaultdict(set)  # as they were before the import
        for photo in store.each_photo(crops=True):
            self._owners[_digest(photo.sample)].add(photo.name)

    def place(self, name: str, offered: list[Sample]) -> tuple[str, list[Sample]]:
        """Who this person is in the gallery, and which of their photos it lacks."""
        owners = [self._owners.get(_digest(sample), ()) for sample in offered]
        unseen = [sample for sample, found in zip(offered, owners, strict=True) if not found]
        shared = Counter(owner for found in owners for owner in sorted(found))
        namesake = self._store.person(name)
        if shared:
            owner = namesake.name if namesake and namesake.name in shared else None
            owner = owner or shared.most_common(1)[0][0]
            return owner, self._compare(owner, unseen)[1]
        for candidate in [*([namesake.name] if namesake else []), *self._store.once_called(name)]:
            same, new = self._compare(candidate, offered)
            if same:
                return candidate, new
        if namesake:
            raise GalleryError(
                f"the export's {name!r} is not clearly the {name!r} in {self._store.path}, so "
                "nothing was imported; rename the one here, and merge them afterwards if they "
                "are one person"
            )
        return name, offered

    def _compare(self, name: str, offered: list[Sample]) -> tuple[bool, list[Sample]]:
        """Whether the photos show this person, and those that are not copies of theirs."""
        held = [photo.sample for photo in self._store.photos(name)]
        copies = find_copies(offered, held)
        new = [sample for sample in offered if sample not in copies]
        if not (new and self._profile):
            return not new, new
        files = [ExaminedFile.of(sample.file, sample) for sample in new]
        decision = choose(files, held, Matcher(profile=self._profile))
        return any(isinstance(face, Appearance) for face in decision.faces), new


def _digest(sample: Sample) -> int:
    """The same for two copies of a photo. Its crop stays the same through a change of model."""
    return hash(sample.crop or sample.embedding.tobytes())
