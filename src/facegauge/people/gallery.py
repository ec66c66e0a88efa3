"""The gallery: enrol people, then ask who a face is."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import groupby, tee
from typing import Self

from numpy.typing import ArrayLike

from facegauge.arrays import Floats, Metric
from facegauge.errors import GalleryError, ModelError, PhotoError, UsageError
from facegauge.files import StrPath, path_of
from facegauge.matching.index import TemplateIndex
from facegauge.matching.match import Match, Probe
from facegauge.matching.matcher import STRANGER_RATE, STRANGER_SHARE, Matcher, Strangers
from facegauge.matching.profile import Profile
from facegauge.matching.space import EmbeddingSpace
from facegauge.models.registry import BUILT_IN, find_model
from facegauge.models.spec import ModelSpec
from facegauge.people import names
from facegauge.people.choosing import FacePlace
from facegauge.people.database import IfMissing
from facegauge.people.embeddings import checked, have_unit_length
from facegauge.people.enrolment import Enrolment, enrol
from facegauge.people.examining import ExaminedFile, Skipped, check_face_number, examine_photos
from facegauge.people.identify import identify_faces
from facegauge.people.model import adopted_in, bind, model_in, save_model, settle_model
from facegauge.people.profiles import check_profile, no_profile, profile_for, signature_of
from facegauge.people.records import Person, Sample, StoredPhoto
from facegauge.people.results import IdentifiedFace, IdentifiedPhoto
from facegauge.people.store import Store, Version
from facegauge.people.visits import lookalikes, recording
from facegauge.vision import FaceFinder, PhotoSource
from facegauge.vision.cache import Found, find_in_each
from facegauge.vision.sources import Photos, each_photo, file_of

_ADVISED_UP_TO = 2000  # people; beyond this, looking for a double would slow every enrolment


class Gallery:
    """The people who are enrolled, in one SQLite file.

    It is safe to share between threads, and several programs may open the same file. Use it in a
    `with` block, or call `close`. `"Ada" in gallery` says whether someone is enrolled.

    Args:
        path: The gallery's file.
        model: "sface", "facenet", a card's path, or the name of whatever makes your own
            embeddings. The gallery remembers it; a new one takes "sface".
        metric: How your own embeddings are compared; by default as `profile` says, else cosine.
        models: A folder of model files; by default FACEGAUGE_MODELS, else they are downloaded.
        profile: A profile's name or file, to use in place of the gallery's own.
        stranger_rate: At most this share of strangers get a name.
        stranger_share: The share of faces that are strangers'; it moves only `probability`.
        cluster: A Dask scheduler's address, for the photos of `enroll_all` and `identify_all`.
        if_missing: If there is no such file, "create" it, "refuse" with a GalleryError, or read
            it as "empty" until it appears.

    Attributes:
        path: The gallery's file, as a `Path`.
        models: The folder of model files that was given, or None.

    Raises:
        GalleryError: The file is not a gallery, cannot be opened, or holds another model's people.
        ModelError: The card cannot be used.
        ProfileError: The profile cannot be read, or is for another model.
        UsageError: A rate, a share or the metric is out of range.

    Example:
        >>> with Gallery("home.db") as gallery:
        ...     enrolment = gallery.enroll("Ada", ["ada1.jpg", "ada2.heic"])
        ...     gallery.identify("ada3.png")[0].name
        'Ada'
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
        if_missing: IfMissing = "create",
    ) -> None:
        self.path = path_of(path)
        self.strangers = Strangers(rate=stranger_rate, share=stranger_share)
        self.models, self._cluster, self._model_was_named = models, cluster, model is not None
        self._chosen = None if profile is None else Profile.load(profile)
        self._loaded: tuple[Version, Matcher] | None = None
        self._spec: ModelSpec
        self._store = Store(self.path, if_missing=if_missing)
        try:
            self._choose_model(model, metric)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __contains__(self, name: str) -> bool:
        return self._store.person(name) is not None

    def __repr__(self) -> str:
        return f"Gallery({os.fspath(self.path)!r})"

    def close(self) -> None:
        """Closes the file. Every change is saved already."""
        self._store.close()

    def enroll(
        self, name: str, photos: Photos, *, force: bool = False, face: int | None = None
    ) -> Enrolment:
        """Adds photos to a person, who is created if new. They may show other people too.

        A new person is whoever is in most of the photos, and an enrolled one is whoever matches.
        If two people have an equal claim, nothing is kept, and the result lists them as `choices`.

        Args:
            name: The person's name. Case, spacing and Unicode form do not matter.
            photos: One photo, a folder or several photos.
            force: Also keep copies, and photos that look like someone else.
            face: Look only at the Nth largest face of each photo; 1 is the largest.

        Returns:
            Which photos were kept, and why the others were skipped. A bad photo raises no error.

        Raises:
            UsageError: The name is empty or too long, no photo was given, or `face` is below 1.
            ModelError: The model cannot be run, or the gallery is for bare embeddings.

        Example:
            >>> gallery.enroll("Ada", ["ada1.jpg", "ada2.heic"]).total
            2
        """
        for enrolment in self.enroll_all([(name, photos)], force=force, face=face):
            return enrolment
        raise UsageError(f"no photos given for {name}")

    def enroll_all(
        self, people: Iterable[tuple[str, Photos]], *, force: bool = False, face: int | None = None
    ) -> Iterator[Enrolment]:
        """Enrols many people, using all cores. Nothing happens until you iterate.

        Args:
            people: Pairs of a name and that person's photos, as `enroll` takes them.
            force: Also keep copies, and photos that look like someone else.
            face: Look only at the Nth largest face of each photo; 1 is the largest.

        Yields:
            One result per person, who is saved by then.

        Raises:
            UsageError: A name is empty or too long.
            ModelError: The model cannot be run, or the gallery is for bare embeddings.
        """
        check_face_number(face)
        jobs = ((names.tidy(name), each) for name, photos in people for each in each_photo(photos))
        owners, sources = tee(jobs)
        files = examine_photos(self.finder, (source for _, source in sources), self._cluster, face)
        for name, group in groupby(zip(owners, files, strict=True), key=lambda job: job[0][0]):
            yield self.enroll_examined(name, [file for _, file in group], force=force)

    def enroll_examined(
        self,
        name: str,
        files: Sequence[ExaminedFile],
        *,
        force: bool = False,
        pointed: FacePlace | None = None,
    ) -> Enrolment:
        """Decides who is meant in files that were already examined. Every enrolment ends here.

        Args:
            name: The person's name.
            files: Everything that was given for them, from `people.examining.examine_photo`.
            force: Also keep copies, and photos that look like someone else.
            pointed: One of the faces in `files`, which the user says is theirs.

        Returns:
            Which photos were kept, and why the others were skipped.

        Raises:
            UsageError: The name is empty or too long, or an embedding has the wrong length.
        """
        with self._store.transaction(write=True):
            self._admit([s.embedding for file in files for f in file.faces for s in f.samples])
            matcher = None
            if profile := self.profile:
                large = self._store.has_more_than(_ADVISED_UP_TO)
                matcher = Matcher(profile=profile) if large else self.matcher()
            return enrol(self._store, name, files, matcher, force=force, pointed=pointed)

    def enroll_samples(
        self,
        name: str,
        taken: Sequence[tuple[str | None, Sample | Skipped]],
        *,
        force: bool = False,
    ) -> Enrolment:
        """Enrols faces that are already embedded, one for each photo.

        Args:
            name: The person's name.
            taken: For each photo, its file and either its sample or why it gave none.
            force: Also keep copies, and photos that look like someone else.

        Returns:
            Which samples were kept, and why the others were skipped.

        Raises:
            UsageError: The name is empty or too long, or an embedding has the wrong length.
        """
        return self.enroll_examined(name, [ExaminedFile.of(*each) for each in taken], force=force)

    def enroll_embeddings(
        self,
        name: str,
        embeddings: ArrayLike,
        *,
        force: bool = False,
        files: Sequence[str | None] | None = None,
    ) -> Enrolment:
        """Enrols embeddings that the gallery's model made in another program.

        Args:
            name: The person's name.
            embeddings: One embedding of shape (length,), or several of shape (n, length).
            force: Also keep copies, and embeddings that look like someone else.
            files: The photo that each embedding came from, to keep with it.

        Returns:
            Which embeddings were kept, and why the others were skipped.

        Raises:
            UsageError: An embedding has the wrong length, is all zeros, or holds NaN or infinity.
                Then none of them is stored.
        """
        spec = self.spec
        rows = checked(embeddings, spec.length)
        # dlib's embeddings have as many values as SFace's, whose profile would name everyone.
        assumed = spec.profile and not self._model_was_named and not self._store.has_more_than(0)
        if assumed and not have_unit_length(rows):
            raise UsageError(
                "these embeddings are not of length 1, so facegauge did not make them; "
                f'say what did, as in --model dlib, or Gallery(path, model="{spec.name}")'
            )
        rows = EmbeddingSpace(spec.metric).prepare(rows)
        named = zip(files or [None] * len(rows), rows, strict=True)
        taken = [(file, Sample(file, row)) for file, row in named]
        return self.enroll_samples(name, taken, force=force)

    def identify_embedding(self, embedding: ArrayLike) -> Match:
        """Says who one embedding is.

        Args:
            embedding: Of shape (length,), made by the gallery's model.

        Returns:
            The match, whose `name` is None for a stranger.

        Raises:
            UsageError: The embedding has the wrong shape, is all zeros, or holds NaN or infinity.
            ProfileError: The model has no profile yet.
        """
        rows = checked(embedding, self.spec.length)
        if len(rows) > 1:
            raise UsageError(f"expected one embedding, got {len(rows)}; identify each in turn")
        return self.matcher().match(Probe(rows[0]))

    def identify(self, photo: PhotoSource) -> list[IdentifiedFace]:
        """Says who each face in a photo is.

        Args:
            photo: A path, a file's bytes, a Pillow image or a `Photo`.

        Returns:
            One result per face, largest first. The list is empty if there is no face.

        Raises:
            PhotoError: The photo cannot be read.
            ProfileError: The model has no profile yet.
            ModelError: The model cannot be run, or the gallery is for bare embeddings.

        Example:
            >>> [(face.name, str(face.band)) for face in gallery.identify("ada3.png")]
            [('Ada', 'green')]
        """
        try:
            return identify_faces(self.matcher(), self.finder.find(photo))
        except PhotoError as error:
            raise error.about(file_of(photo)) from error.__cause__

    def identify_all(
        self, photos: Photos, *, cache: StrPath | None = None
    ) -> Iterator[IdentifiedPhoto]:
        """Identifies many photos, using all cores.

        Args:
            photos: One photo, a folder or any number of photos.
            cache: A file that remembers each photo's faces, so that an unchanged photo is not read
                again. It holds everyone's embeddings and no names, and only you can read it.

        Yields:
            One result per photo, in order. An unreadable photo has an `error`, and the rest go on.

        Raises:
            ProfileError: The model has no profile yet.
            ModelError: The model cannot be run, or the gallery is for bare embeddings.
            FacegaugeError: `cache` is some other file, or cannot be written.
        """
        self.matcher()  # a missing profile is reported before any photo is read
        for file, found in self.find_all(photos, cache=cache):
            if isinstance(found, PhotoError):
                yield IdentifiedPhoto(file, str(found), [])
            else:
                yield IdentifiedPhoto(file, None, identify_faces(self.matcher(), found))

    def find_all(self, photos: Photos, *, cache: StrPath | None = None) -> Iterator[Found]:
        """Finds and embeds the faces in many photos, without asking who they are.

        Args:
            photos: One photo, a folder or any number of photos.
            cache: As for `identify_all`. Faces from a cache have no mesh.

        Yields:
            For each photo in order, its file and either its faces or a `PhotoError`.
        """
        yield from find_in_each(self.finder, each_photo(photos), self._cluster, cache)

    def people(self) -> list[Person]:
        """Lists everyone who is enrolled.

        Returns:
            The people, sorted by name.
        """
        return self._store.people()

    def person(self, name: str) -> Person:
        """Looks one person up.

        Args:
            name: Their name, in any case.

        Returns:
            The person, with the name as the gallery spells it.

        Raises:
            UnknownPersonError: Nobody has this name.
        """
        return self._store.require(name)

    def photo(self, id: int) -> StoredPhoto | None:
        """Looks one photo up.

        Args:
            id: The photo's id, as `photos` gives it.

        Returns:
            The photo with its crop, or None if no photo has this id.
        """
        return next(iter(self._store.photos(id=id, crops=True)), None)

    def photos(self, name: str | None = None, *, crops: bool = False) -> list[StoredPhoto]:
        """Lists the enrolled photos.

        Args:
            name: Whose photos; None means everyone's.
            crops: Whether to load each face's picture too.

        Returns:
            The photos, by person and then oldest first.

        Raises:
            UnknownPersonError: Nobody has this name.
        """
        with self._store.transaction():
            return self._store.photos(
                None if name is None else self._store.require(name).name, crops=crops
            )

    def rename(self, old: str, new: str, *, merge: bool = False) -> Person:
        """Gives a person another name.

        Args:
            old: Their present name.
            new: The new name.
            merge: Whether `new` may be someone who is enrolled, and who then gets the photos.

        Returns:
            The person under the new name.

        Raises:
            UnknownPersonError: Nobody is called `old`.
            GalleryError: Someone else is called `new`, and `merge` is false.
        """
        return self._store.rename(old, new, merge=merge)

    def remove_photo(self, id: int) -> StoredPhoto:
        """Removes one photo. Removing a person's last photo forgets the person.

        Args:
            id: The photo's id, as `photos` gives it.

        Returns:
            The photo that was removed.

        Raises:
            GalleryError: No photo has this id.
        """
        removed = self._store.remove_photo(id)
        if not self._store.person(removed.name):
            self._store.scrub()
        return removed

    def forget(self, name: str) -> Person:
        """Removes a person and their visits, and leaves no bytes of them in the file.

        Args:
            name: Who to forget.

        Returns:
            The person who was removed.

        Raises:
            UnknownPersonError: Nobody has this name.
        """
        with self._store.transaction(write=True):
            if recording.has_unnamed(self._store) and self.profile:
                recording.erase_unnamed(self._store, self.matcher(), self._store.require(name).name)
            person = self._store.forget(name)
        self._store.scrub()
        return person

    def adopt(self, profile: StrPath | Profile | None) -> None:
        """Stores a profile in the gallery, so that every program uses it from its next face.

        Args:
            profile: A profile, its file or a shipped profile's name. None drops the adopted one.

        Raises:
            ProfileError: The profile cannot be read, or is for another model.
        """
        loaded = None if profile is None else Profile.load(profile)
        if loaded:
            self._pin_for(loaded)
        with self._store.transaction(write=True):
            bind(self._store, self.spec, loaded)
        self._chosen = None

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[None]:
        """Joins the calls in a `with` block, so that no other program's change comes between them.

        Args:
            write: Whether the block changes the gallery. Its changes are then saved together, or
                not at all after an error. `forget` cannot be among them, as it rewrites the file.
        """
        with self._store.transaction(write=write):
            yield

    @property
    def model(self) -> str:
        """The name of the model that makes this gallery's embeddings."""
        return self._spec.name

    @property
    def spec(self) -> ModelSpec:
        """All that is known of that model. Raises GalleryError if it was switched meanwhile."""
        with self._store.transaction():
            stored = model_in(self._store) or self._spec
            if stored == self._spec:
                return stored
            if not stored.signature.conflict(self._spec.signature):
                self._spec = stored.completed_by(self._spec)
                return self._spec
            if stored.name == self.model and not stored.weights:
                raise self._takes_no_photos()
        raise GalleryError(f"{self.path}: its model was switched meanwhile; open it again")

    @cached_property
    def finder(self) -> FaceFinder:
        """Finds faces and embeds them with this gallery's model."""
        if not (spec := self.spec).weights:
            raise self._takes_no_photos()
        spec = self._spec = spec.pinned(self.models)
        return FaceFinder.shared(models=self.models, spec=spec)

    @property
    def profile(self) -> Profile | None:
        """What gives the distances their meaning; None until the model is calibrated.

        It is the profile given on opening, else the adopted one, else the model's own.
        """
        with self._store.transaction():
            return profile_for(self.spec, self._chosen or adopted_in(self._store))

    def matcher(self) -> Matcher:
        """Gives the matcher that turns this gallery's distances into answers.

        Returns:
            The matcher for everyone who is enrolled now. It does not follow later changes.

        Raises:
            ProfileError: The model has no profile yet.
        """
        with self._store.transaction():
            version = self._store.version()
            if self._loaded and self._loaded[0] == version:
                return self._loaded[1]
            spec = self.spec
            if self._loaded and version.follows(self._loaded[0]):
                seen, last = self._loaded
                profile = last.profile
                index = last.index.updated(self._store.means(last.space, since=seen.revision))
            elif current := self.profile:
                profile, space = current, current.space
                index = TemplateIndex(space).updated(self._store.means(space))
            else:
                raise no_profile(spec)
            matcher = Matcher.of(profile, index, self.strangers)
            self._loaded = (
                version,
                replace(matcher, lookalikes=lookalikes.load(self._store, index)),
            )
            return self._loaded[1]

    def _choose_model(self, model: StrPath | None, metric: Metric | None) -> None:
        """The stored model, unless the caller asks for another and the gallery can take it."""
        stored, chosen = model_in(self._store), self._chosen
        if stored and model in (None, stored.name) and metric in (None, stored.metric):
            self._spec = stored
        else:
            if chosen and chosen.model == model:
                metric = metric or chosen.metric
            self._spec = find_model(stored.name if stored and model is None else model, metric)
        if chosen:
            self._pin_for(chosen)
            check_profile(self._spec, chosen)
        if self._spec != stored and self._store.exists:
            self._spec = settle_model(self._store, self._spec)

    def _pin_for(self, profile: Profile) -> None:
        """A profile for one set of weights can be checked only against the weights at hand."""
        if signature_of(profile, self._spec).fingerprint and not self._store.has_more_than(0):
            self._spec = self._spec.pinned(self.models)

    def _admit(self, embeddings: list[Floats]) -> None:
        """Checks what is about to be stored, and notes its length and the weights that made it."""
        spec = self.spec
        if embeddings:
            spec = replace(spec, length=checked(embeddings, spec.length).shape[1])
            profile_for(spec, self.profile)
            save_model(self._store, spec)

    def _takes_no_photos(self) -> ModelError:
        return ModelError(
            f"{self.path}: it is for another program's {self.model!r} embeddings, which cannot be "
            "compared with photos here; give embeddings, or use a gallery whose model is "
            f"{', '.join(BUILT_IN)} or a card"
        )
