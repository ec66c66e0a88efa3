"""What a gallery holds: people and their photos."""

import math
from dataclasses import dataclass, field

from facegauge.arrays import Floats
from facegauge.vision import Quality


@dataclass(frozen=True, slots=True)
class Person:
    """Someone who is enrolled.

    Attributes:
        name: The name, as it is shown.
        photos: How many photos of them the gallery holds.
    """

    name: str
    photos: int


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    """What a gallery keeps of one photo.

    Attributes:
        file: The photo's path as it was given; None if it had none.
        embedding: The face's embedding, of shape (length,).
        crop: A 224 px JPEG of the face. None for a bare embedding, or if it was not asked for.
        quality: How well the photo shows the face; None for a bare embedding.
        magnitude: The length of the network's output, which is less for a face that is hard to
            see; infinite if it is not known.
    """

    file: str | None
    embedding: Floats = field(repr=False)
    crop: bytes | None = field(default=None, repr=False)
    quality: Quality | None = None
    magnitude: float = math.inf


@dataclass(frozen=True, slots=True, eq=False)
class StoredPhoto:
    """An enrolled photo.

    Attributes:
        id: Its number in this gallery, which is never used again.
        name: Whose photo it is.
        sample: What the gallery keeps of it.
    """

    id: int
    name: str
    sample: Sample
