"""The gallery: enrol people, then ask who a face is."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, tee
from pathlib import Path
from typing import Self

from numpy.typing import ArrayLike

from facegauge.errors import PhotoError, UsageError
from facegauge.files import StrPath
from facegauge.matching.index import TemplateIndex
from facegauge.matching.match import Match, Probe
from facegauge.matching.matcher import STRANGER_RATE, STRANGER_SHARE, Matcher, Strangers
from facegauge.matching.profile import Profile
from facegauge.matching.space import Metric
from facegauge.people import names
from facegauge.people.binding import Binding
from facegauge.people.embeddings import checked
from facegauge.people.enrolment import Enrolment, Skipped, enrol, take_samples
from facegauge.people.identify import identify_faces
from facegauge.people.model import no_profile
from facegauge.people.results import IdentifiedFace, IdentifiedPhoto
from facegauge.people.store import Person, Sample, Store, StoredPhoto, Version
from facegauge.vision import FaceFinder, PhotoSource
from facegauge.vision.batch import apply
from facegauge.vision.sources import Photos, each_photo, file_of

_ADVISED_UP_TO = 2000  # people; beyond this, looking for a double would slow every enrolment


class Gallery:
    """People in one SQLite file, which is created if need be. Safe to share between threads.

    Args:
        path: The gallery's file.
        model: "sface", "facenet", a card's path, or the name of whatever makes your own
            embeddings. The gallery remembers it; a new one takes "sface".
        metric: How your own embeddings are compared; by default as `profile` says, else cosine.
        models: A folder of model files; by default FACEGAUGE_MODELS, else they are downloaded.
        profile: A profile's name or file, in place of the gallery's own.
        stranger_rate: At most this share of strangers get a name.
        stranger_share: The share of faces that are strangers'; it moves only `probability`.
        cluster: A Dask scheduler's address, for the photos of `enroll_all` and `identify_all`.
    """

    def __init__(
        self,
        path: StrPath,
        *,
        model: StrPath | None = None,
        metric: Metric | None = None,
        models: StrPath | None = None,
        profile: StrPath | Profile | None = None,
        stranger_rate: float = STRANGER_RATE,
        stranger_share: float = STRANGER_SHARE,
        cluster: str | None = None,
    ) -> None:
        self._cluster = cluster
        self.strangers = Strangers(rate=stranger_rate, share=stranger_share)
        self._loaded: tuple[Version, Matcher] | None = None
        self.store = Store(Path(path).expanduser())
        try:
            self.binding = Binding(
                self.store, model=model, metric=metric, profile=profile, models=models
            )
        except BaseException:
            self.close()
            raise
        self.model = self.binding.name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Gallery({os.fspath(self.store.path)!r})"

    def close(self) -> None:
        self.store.close()

    def enroll(self, name: str, photos: Photos, *, force: bool = False) -> Enrolment:
        """Adds the clearly dominant face of each photo to a person, who may be new.

        Unusable photos are skipped with a reason; `force` keeps duplicates and photos that look
        like someone else.
        """
        for enrolment in self.enroll_all([(name, photos)], force=force):
            return enrolment
        raise UsageError(f"no photos given for {name}")

    def enroll_all(
        self, people: Iterable[tuple[str, Photos]], *, force: bool = False
    ) -> Iterator[Enrolment]:
        """Enrols (name, photos) pairs on all cores; each is saved before it is yielded."""
        jobs = ((names.tidy(name), each) for name, photos in people for each in each_photo(photos))
        owners, sources = tee(jobs)
        taken = take_samples(self.finder, (source for _, source in sources), self._cluster)
        for name, group in groupby(zip(owners, taken, strict=True), key=lambda job: job[0][0]):
            yield self.enroll_samples(name, [outcome for _, outcome in group], force=force)

    def enroll_samples(
        self,
        name: str,
        taken: Sequence[tuple[str | None, Sample | Skipped]],
        *,
        force: bool = False,
    ) -> Enrolment:
        """Enrols photos that were already examined, as (file, outcome) pairs."""
        with self.store.transaction(write=True):
            self.binding.admit([each.embedding for _, each in taken if isinstance(each, Sample)])
            profile = self.profile
            advisable = profile and not self.store.has_more_than(_ADVISED_UP_TO)
            others = self.matcher() if advisable else None
            return enrol(self.store, name, taken, profile, others, force=force)

    def enroll_embeddings(
        self, name: str, embeddings: ArrayLike, *, force: bool = False
    ) -> Enrolment:
        """Enrols one embedding, or one in each row, that the gallery's model made elsewhere."""
        taken = [(None, Sample(None, row)) for row in self.binding.prepare(embeddings)]
        return self.enroll_samples(name, taken, force=force)

    def identify_embedding(self, embedding: ArrayLike) -> Match:
        """Who one embedding is, if anyone."""
        rows = checked(embedding, self.binding.current().length)
        if len(rows) > 1:
            raise UsageError(f"expected one embedding, got {len(rows)}; identify each in turn")
        return self.matcher().match(Probe(rows[0]))

    def identify(self, photo: PhotoSource) -> list[IdentifiedFace]:
        """Every face in a photo, largest first, with who it is."""
        try:
            return identify_faces(self.matcher(), self.finder.find(photo))
        except PhotoError as error:
            raise error.about(file_of(photo)) from error.__cause__

    def identify_all(self, photos: Photos) -> Iterator[IdentifiedPhoto]:
        """Identifies photos in order, on all cores. A bad file has an `error`; the rest go on."""
        matcher = self.matcher()
        for file, found in apply(self.finder, FaceFinder.find, each_photo(photos), self._cluster):
            if isinstance(found, PhotoError):
                yield IdentifiedPhoto(file, str(found), [])
            else:
                yield IdentifiedPhoto(file, None, identify_faces(matcher, found))

    def people(self) -> list[Person]:
        """Everyone enrolled, by name."""
        return self.store.people()

    def photos(self, name: str | None = None, *, crops: bool = False) -> list[StoredPhoto]:
        """One person's photos, or everyone's."""
        with self.store.transaction():
            return self.store.photos(
                None if name is None else self.store.require(name).name, crops=crops
            )

    def rename(self, old: str, new: str, *, merge: bool = False) -> Person:
        """Renames a person. With `merge`, `new` may be someone enrolled, who gets their photos."""
        return self.store.rename(old, new, merge=merge)

    def remove_photo(self, id: int) -> StoredPhoto:
        """Removes one photo; with the last one, the person is forgotten."""
        removed = self.store.remove_photo(id)
        if not self.store.person(removed.name):
            self.store.scrub()
        return removed

    def forget(self, name: str) -> Person:
        """Removes a person, leaving no bytes of them in the file."""
        person = self.store.forget(name)
        self.store.scrub()
        return person

    def adopt(self, profile: StrPath | Profile | None) -> None:
        """Keeps a profile in the gallery, for every program that uses it. None drops it."""
        self.binding.adopt(profile)

    @property
    def finder(self) -> FaceFinder:
        """Finds faces and embeds them with this gallery's model."""
        return self.binding.finder

    @property
    def profile(self) -> Profile | None:
        """What gives this gallery's distances their meaning; None until its model is calibrated."""
        return self.binding.profile

    def matcher(self) -> Matcher:
        """The matcher for everyone enrolled as of now, by any process."""
        with self.store.transaction():
            version = self.store.version()
            if self._loaded and self._loaded[0] == version:
                return self._loaded[1]
            if self._loaded and self._loaded[0].rebuilt == version.rebuilt:
                seen, last = self._loaded
                self.binding.current()  # photos and bare embeddings may have crossed
                profile, index = (
                    last.profile,
                    last.index.updated(self.store.means(since=seen.revision)),
                )
            elif current := self.profile:
                profile, index = current, TemplateIndex(current.space).updated(self.store.means())
            else:
                raise no_profile(self.model)
            self._loaded = (version, Matcher.of(profile, index, self.strangers))
            return self._loaded[1]
