"""Gives a gallery another model, by embedding its stored crops again."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from facegauge.arrays import Floats
from facegauge.errors import GalleryError, ModelError, PhotoError, UsageError
from facegauge.files import StrPath
from facegauge.matching.profile import Profile, default_for
from facegauge.people.embeddings import checked
from facegauge.people.model import Model, adopted_in
from facegauge.people.store import Store
from facegauge.vision import FaceFinder

Progress = Callable[[Sequence[int]], Iterable[int]]


@dataclass(frozen=True, slots=True)
class Switch:
    """What a gallery has after a switch."""

    model: str
    profile: str | None  # null until the model is calibrated
    photos: int  # embedded again; none if it had this model already

    def __str__(self) -> str:
        return f"{self.model}: {self.photos} re-embedded, profile {self.profile or 'none yet'}"


def switch_model(
    gallery: StrPath,
    model: StrPath,
    *,
    profile: StrPath | Profile | None = None,
    models: StrPath | None = None,
    progress: Progress = iter,
) -> Switch:
    """Re-embeds every photo with `model`, or changes nothing.

    The old model's profile goes, and `profile` is adopted in its place. Other programs can use
    the gallery until the last step, and must then open it again. `progress` may wrap the list of
    work, as `tqdm` does.
    """
    wanted, finder = Model.runnable(model, models)
    chosen = None if profile is None else wanted.check(Profile.load(profile))
    with closing(Store(Path(gallery).expanduser())) as store:
        ahead = {} if _has(store, wanted) else _embed(store, finder, {}, progress)
        with store.transaction(write=True):
            embeddings = {}
            if stored := _has(store, wanted):
                chosen, length = chosen or adopted_in(store), stored.length
            else:
                embeddings = _embed(store, finder, ahead, iter)  # whatever was enrolled meanwhile
                length = next(map(len, embeddings.values()), wanted.length)
                store.replace_embeddings(embeddings)
            wanted.model_copy(update={"length": length}).bind(store, chosen)
    chosen = chosen or default_for(wanted.name)
    return Switch(wanted.name, chosen.name if chosen else None, len(embeddings))


def _has(store: Store, wanted: Model) -> Model | None:
    """The gallery's model, if it is the wanted one already."""
    stored = Model.within(store)
    return stored if stored and stored.sha256 and stored.agrees_with(wanted) else None


def _embed(
    store: Store, finder: FaceFinder, done: dict[int, Floats], progress: Progress
) -> dict[int, Floats]:
    """The new embedding of every photo that the gallery holds now, by id."""
    if bare := store.without_crops():
        raise GalleryError(
            f"{store.path}: {', '.join(bare[:3])}{' and others' * (len(bare) > 3)} came as bare "
            "embeddings, which no other model can read; remove those, or start a new gallery"
        )

    def embed(job: tuple[int, bytes]) -> tuple[int, Floats]:
        id, crop = job
        try:
            return id, checked(finder.embed_crop(crop))[0]
        except PhotoError as error:
            raise GalleryError(
                f"{store.path}: the crop of photo {id} is damaged; run `facegauge remove {id}`"
            ) from error
        except UsageError as error:
            raise ModelError(f"{finder.recogniser.name!r} gives no embedding: {error}") from error

    ids = store.photo_ids()
    waiting = progress([id for id in ids if id not in done])
    photos = (photo for id in waiting for photo in store.photos(id=id, crops=True))
    crops = ((photo.id, photo.sample.crop or b"") for photo in photos)
    fresh = dict(each for each in finder.map(embed, crops) if isinstance(each, tuple))
    return {id: done[id] for id in ids if id in done} | fresh
