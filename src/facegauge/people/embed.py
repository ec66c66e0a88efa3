"""Photos to embeddings, for programs that store and compare faces themselves."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from facegauge.errors import PhotoError
from facegauge.files import StrPath
from facegauge.models.registry import runnable_model
from facegauge.vision import Box, Face, FaceFinder, dominant
from facegauge.vision.batch import apply
from facegauge.vision.sources import Photos, each_photo


@dataclass(frozen=True, slots=True)
class EmbeddedFace:
    """One face and its embedding.

    Attributes:
        box: Where the face is.
        embedding: The model's description of it, scaled to length 1.
        main: Whether the photo is clearly of this face. True for one face at most.
    """

    box: Box
    embedding: list[float] = field(repr=False)
    main: bool


@dataclass(frozen=True, slots=True)
class EmbeddedPhoto:
    """One photo's faces and their embeddings.

    Attributes:
        file: The path as it was given.
        error: Why the photo could not be read; None if it could.
        faces: The faces, largest first.
        model: The model that made the embeddings. Those of different models cannot be compared.
    """

    file: str | None
    error: str | None
    faces: list[EmbeddedFace]
    model: str

    @classmethod
    def of(cls, file: str | None, found: Sequence[Face] | PhotoError, model: str) -> Self:
        if isinstance(found, PhotoError):
            return cls(file, str(found), [], model)
        main = None
        with suppress(PhotoError):
            main = dominant(found)
        faces = [EmbeddedFace(face.box, face.embedding.tolist(), face is main) for face in found]
        return cls(file, None, faces, model)


def embed(
    photos: Photos,
    *,
    model: StrPath | None = None,
    models: StrPath | None = None,
    cluster: str | None = None,
) -> list[EmbeddedPhoto]:
    """Finds every face in the photos, and gives its embedding. Uses all cores and stores nothing.

    Args:
        photos: One photo or several: paths, folders, bytes, PIL images or `Photo`s.
        model: "sface" (the default, 128 values), "facenet", or the path of a model card.
        models: A folder of model files; by default FACEGAUGE_MODELS, else they are downloaded.
        cluster: A Dask scheduler's address, to do the work there.

    Returns:
        One result for each photo, in order. A photo that cannot be read has an `error`, and
        does not stop the others.

    Raises:
        ModelError: The model cannot be downloaded or loaded.
        UsageError: No model has that name.

    Example:
        >>> [photo] = embed("ada1.jpg")
        >>> len(photo.faces[0].embedding)
        128
    """
    return list(embed_each(photos, model=model, models=models, cluster=cluster))


def embed_each(
    photos: Photos,
    *,
    model: StrPath | None = None,
    models: StrPath | None = None,
    cluster: str | None = None,
) -> Iterator[EmbeddedPhoto]:
    """As `embed`, but yields each result when it is ready, so a large folder needs no memory."""
    spec = runnable_model(model, models)
    finder = FaceFinder.shared(models=models, spec=spec)
    for file, found in apply(finder, FaceFinder.find, each_photo(photos), cluster):
        yield EmbeddedPhoto.of(file, found, spec.name)
