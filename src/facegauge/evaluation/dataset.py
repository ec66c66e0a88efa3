"""What `calibrate` and `evaluate` start from: labelled embeddings, their model and its profile."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from facegauge.arrays import Metric
from facegauge.errors import FacegaugeError, UsageError
from facegauge.evaluation.distance_log import DistanceLog, read_distance_log
from facegauge.evaluation.labelled import Labelled
from facegauge.evaluation.labelled_photos import embed_photos
from facegauge.evaluation.labelled_tables import read_embeddings
from facegauge.evaluation.pair_list import PairList
from facegauge.files import StrPath
from facegauge.matching.matcher import Matcher
from facegauge.matching.profile import Profile
from facegauge.matching.space import EmbeddingSpace
from facegauge.models.registry import find_model, runnable_model, with_metric
from facegauge.models.spec import ModelSpec
from facegauge.people.gallery import Gallery
from facegauge.people.profiles import profile_for
from facegauge.progress import Progress
from facegauge.vision import FaceFinder
from facegauge.vision.sources import photos_by_person

Source = (
    StrPath | Gallery | Labelled | DistanceLog
)  # a path is a folder per person, a gallery or a table

UNNAMED = "custom"  # the model of a table, unless the user or their profile names it
_SQLITE = b"SQLite format 3\0"


@dataclass(frozen=True, slots=True, eq=False)
class Dataset:
    faces: Labelled
    model: ModelSpec
    profile: Profile | None  # what judges these faces today

    @property
    def space(self) -> EmbeddingSpace:
        return (
            Matcher(profile=self.profile).space
            if self.profile
            else EmbeddingSpace(self.model.metric)
        )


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
    assert not isinstance(source, DistanceLog)
    if isinstance(source, Gallery):
        yield _dataset(Labelled.from_gallery(source), model, metric, chosen)
    elif isinstance(source, Labelled):
        yield _dataset(source, model, metric, chosen)
    elif is_gallery(source):
        with Gallery(source, models=models, if_missing="refuse") as gallery:
            yield _dataset(Labelled.from_gallery(gallery), model, metric, chosen)
    elif Path(source).is_dir():
        spec = with_metric(runnable_model(model, models), metric)
        profile_for(spec, chosen)  # refuses another model's before the long part
        finder = FaceFinder.shared(models=models, spec=spec)
        photos = photos_by_person(source)
        if pairs:
            photos = [photos[position] for position in sorted(pairs.select(photos).values())]
        faces = embed_photos(
            source, photos, finder, centred=bool(pairs), cluster=cluster, progress=progress
        )
        yield _dataset(replace(faces, model=spec), model, metric, chosen)
    else:
        yield _dataset(read_embeddings(source), model, metric, chosen)


def log_in(source: Source) -> DistanceLog | None:
    """The logged distances, if that is what the source holds."""
    if isinstance(source, DistanceLog):
        return source
    if isinstance(source, Gallery | Labelled) or is_gallery(source) or Path(source).is_dir():
        return None
    return read_distance_log(source)


def model_of_table(
    model: StrPath | None, metric: Metric | None, chosen: Profile | None
) -> ModelSpec:
    """Only the user can say what made a table, so it never falls to the default model."""
    return find_model(
        model or (chosen.model if chosen else UNNAMED),
        metric or (chosen.metric if chosen else None),
    )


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
            "embeddings or distances (CSV, JSON or NPZ)"
        ) from error


def _dataset(
    faces: Labelled, model: StrPath | None, metric: Metric | None, chosen: Profile | None
) -> Dataset:
    if spec := faces.model:
        name = spec.name if model in (None, spec.name) else find_model(model).name
        if (name, metric or spec.metric) != (spec.name, spec.metric):
            raise UsageError(
                f"{faces.source} holds {spec.name!r} embeddings, compared by {spec.metric} "
                "distance; leave out the model and the metric"
            )
    else:
        named = model_of_table(model, metric, chosen)
        spec = replace(named, length=faces.embeddings.shape[1])
        if named.profile and spec.signature.conflict(named.signature):
            raise UsageError(
                f"{faces.source}: its embeddings have {spec.length} values, not the {named.length} "
                f"of {spec.name!r}; give their model another name"
            )
    return Dataset(faces, spec, profile_for(spec, chosen or faces.profile))
