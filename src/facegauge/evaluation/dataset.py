"""What `calibrate` and `evaluate` start from: labelled embeddings, their model and its profile."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from facegauge.errors import FacegaugeError, UsageError
from facegauge.evaluation.labelled import Labelled, Progress
from facegauge.evaluation.labelled_photos import embed_photos, photos_by_person
from facegauge.evaluation.labelled_tables import read_embeddings
from facegauge.evaluation.pair_list import PairList
from facegauge.files import StrPath
from facegauge.matching.profile import Profile, default_for
from facegauge.matching.space import EmbeddingSpace, Metric
from facegauge.models.spec import DEFAULT_RECOGNISER
from facegauge.people.gallery import Gallery
from facegauge.people.model import Model

Source = StrPath | Gallery | Labelled  # a path is a folder per person, a gallery or a table

UNNAMED = "custom"  # the model of a table, unless the user or their profile names it
_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    faces: Labelled
    model: Model
    profile: Profile | None  # what judges these faces today

    @property
    def space(self) -> EmbeddingSpace:
        return self.profile.space if self.profile else EmbeddingSpace(self.model.metric)


@contextmanager
def open_dataset(
    source: Source,
    *,
    model: StrPath | None = None,
    metric: Metric | None = None,
    profile: StrPath | Profile | None = None,
    models: StrPath | None = None,
    pairs: PairList | None = None,
    cluster: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Dataset]:
    """Gathers the faces. A gallery that is opened here stays open, for its crops, in the block."""
    chosen = None if profile is None else Profile.load(profile)
    if isinstance(source, Gallery):
        yield _dataset(Labelled.from_gallery(source), model, metric, chosen)
    elif isinstance(source, Labelled):
        yield _dataset(source, model, metric, chosen)
    elif is_gallery(source):
        with Gallery(source, models=models) as gallery:
            yield _dataset(Labelled.from_gallery(gallery), model, metric, chosen)
    elif Path(source).is_dir():
        made_by, finder = Model.runnable(model, models)
        Model.of(model or made_by.name, metric)  # refuses another metric before the long part
        if chosen:
            made_by.check(chosen)  # before the long part
        photos = photos_by_person(source)
        if pairs:
            photos = [photos[position] for position in sorted(pairs.select(photos).values())]
        faces = embed_photos(
            source, photos, finder, centred=bool(pairs), cluster=cluster, progress=progress
        )
        yield _dataset(replace(faces, model=made_by), model, metric, chosen)
    else:
        yield _dataset(read_embeddings(source), model, metric, chosen)


def is_gallery(path: StrPath) -> bool:
    """Whether this is a gallery's file. Raises an error if there is nothing there to read."""
    if Path(path).is_dir():
        return False
    try:
        # Judged without opening it where that may be avoided: closing a gallery's file would
        # drop this process's SQLite locks on it.
        if Path(path).stat().st_size and Path(path).suffix.lower() == ".db":
            return True
        with Path(path).open("rb") as file:
            return file.read(len(_SQLITE)) == _SQLITE
    except OSError as error:
        raise FacegaugeError(
            f"{path}: {error.strerror}; give a folder per person, a gallery, or a table of "
            "embeddings (CSV, NPZ or JSON Lines)"
        ) from error


def _dataset(
    faces: Labelled, model: StrPath | None, metric: Metric | None, chosen: Profile | None
) -> Dataset:
    if made_by := faces.model:
        asked = Model.of(model).name if model else made_by.name, metric or made_by.metric
        if asked != (made_by.name, made_by.metric):
            raise UsageError(
                f"{faces.source} holds {made_by.name!r} embeddings, compared by {made_by.metric} "
                "distance; leave out the model and the metric"
            )
    else:
        # Only the user can say what made a table, so it never falls to the default model.
        name = model or (chosen.model if chosen else UNNAMED)
        made_by = Model.of(name, metric or (chosen.metric if chosen else None))
        length = faces.embeddings.shape[1]
        if made_by.name == DEFAULT_RECOGNISER.name and made_by.length != length:
            raise UsageError(
                f"{faces.source}: its embeddings have {length} values, not the {made_by.length} "
                f"of {made_by.name!r}; give their model another name"
            )
        made_by = made_by.model_copy(update={"length": length})
    profile = chosen or faces.profile or default_for(made_by.name)
    return Dataset(faces, made_by, profile and made_by.check(profile))
