"""Gives a gallery another model, by embedding its stored crops again."""

from contextlib import closing
from dataclasses import dataclass, replace

from facegauge.arrays import Floats
from facegauge.errors import GalleryError, ModelError, PhotoError, UsageError
from facegauge.files import StrPath, path_of
from facegauge.matching.profile import Profile
from facegauge.models.registry import runnable_model
from facegauge.models.spec import ModelSpec
from facegauge.people.embeddings import checked
from facegauge.people.model import adopted_in, model_in, rebind
from facegauge.people.profiles import check_profile
from facegauge.people.store import Store
from facegauge.people.visits import lookalikes
from facegauge.progress import Progress
from facegauge.vision import FaceFinder


@dataclass(frozen=True, slots=True)
class SwitchSummary:
    """What a gallery has after `switch_model`.

    Attributes:
        model: The name of its model.
        profile: The name of its profile; None until the model is calibrated.
        photos: How many photos were embedded again; 0 if it had this model already.
        saved_profile: The file to which the profile that it had adopted was saved, if any.
    """

    model: str
    profile: str | None
    photos: int
    saved_profile: str | None = None

    def __str__(self) -> str:
        saved = f"; the old one is in {self.saved_profile}" if self.saved_profile else ""
        profile = self.profile or "none yet"
        return f"{self.model}: {self.photos} re-embedded, profile {profile}{saved}"


def switch_model(
    gallery: StrPath,
    model: StrPath,
    *,
    profile: StrPath | Profile | None = None,
    models: StrPath | None = None,
    progress: Progress | None = None,
) -> SwitchSummary:
    """Embeds every photo of a gallery again with another model, or changes nothing.

    A profile that the gallery had adopted is saved to a file beside it. Other programs can use
    the gallery until the last step, and must then open it again.

    Args:
        gallery: The gallery's file, which must exist.
        model: "sface", "facenet" or a card's path.
        profile: A profile for the new model, which the gallery adopts.
        models: A folder of model files; by default FACEGAUGE_MODELS, else they are downloaded.
        progress: Wraps the list of work, as `tqdm` does.

    Returns:
        The gallery's new model and profile, and how many photos were embedded.

    Raises:
        GalleryError: The gallery is missing, or holds bare embeddings or a damaged crop.
        ModelError: The model cannot be run.
        ProfileError: The profile is for another model.

    Example:
        >>> switch_model("home.db", "facenet", profile="djl").model
        'facenet'
    """
    with closing(Store(path_of(gallery))) as store:
        wanted = runnable_model(model, models)
        chosen = None if profile is None else check_profile(wanted, Profile.load(profile))
        finder = FaceFinder.shared(models=models, spec=wanted)
        ahead = {} if _has(store, wanted) else _embed(store, finder, {}, progress or iter)
        with store.transaction(write=True):
            embeddings = {}
            if stored := _has(store, wanted):
                chosen, length = chosen or adopted_in(store), stored.length
            else:
                embeddings = _embed(store, finder, ahead, iter)  # whatever was enrolled meanwhile
                length = next(map(len, embeddings.values()), wanted.length)
                store.replace_embeddings(embeddings)
                lookalikes.embed_again(store, finder.embed_crop)
            saved = rebind(store, replace(wanted, length=length), chosen)
    name = chosen.name if chosen else wanted.profile
    return SwitchSummary(wanted.name, name, len(embeddings), str(saved) if saved else None)


def _has(store: Store, wanted: ModelSpec) -> ModelSpec | None:
    """The gallery's model, if it is the wanted one already."""
    stored = model_in(store)
    return stored if stored and not stored.signature.conflict(wanted.signature) else None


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
            raise ModelError(f"{finder.spec.name!r} gives no embedding: {error}") from error

    ids = store.photo_ids()
    waiting = progress([id for id in ids if id not in done])
    photos = (photo for id in waiting for photo in store.photos(id=id, crops=True))
    crops = ((photo.id, photo.sample.crop or b"") for photo in photos)
    fresh = dict(each for each in finder.map(embed, crops) if isinstance(each, tuple))
    return {id: done[id] for id in ids if id in done} | fresh
