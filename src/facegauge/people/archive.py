"""The export file: a ZIP of a whole gallery. Reading trusts nothing in it."""

import io
import json
import math
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import numpy as np
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, ValidationError, field_validator

from facegauge.arrays import EMBEDDING
from facegauge.errors import GalleryError, ProfileError
from facegauge.formats import JsonFormat, first_problem
from facegauge.matching.profile import Profile
from facegauge.models.spec import ModelSpec
from facegauge.people import names
from facegauge.people.embeddings import checked
from facegauge.people.model import ModelRecord, adopted_in
from facegauge.people.profiles import check_profile
from facegauge.people.records import Sample
from facegauge.people.store import Store
from facegauge.vision import Quality
from facegauge.vision.crop import CROP_SIDE

# Format 2 only adds a magnitude to each photo, so there is nothing to convert.
FORMAT = JsonFormat("export", GalleryError, migrations=[lambda fields: None])
_MAX_PART = 1_000_000  # bytes in the contents, one photo's line or one crop
_MAX_GROWTH = 20  # on unpacking; crops and embeddings hardly compress
_CONTENTS, _PHOTOS, _CROP = "gallery.json", "photos.jsonl", "crops/{}.jpg"
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, OSError, RuntimeError)


class _ExportPart(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        ser_json_bytes="base64",
        val_json_bytes="base64",
        defer_build=True,
    )


class Contents(_ExportPart):
    """What the photos in an export have in common."""

    format: int = FORMAT.version
    model: ModelRecord
    profile: Profile | None
    photos: int = Field(gt=0)

    @field_validator("profile", mode="before")
    @classmethod
    def _migrated(cls, profile: object) -> object:
        """A profile has a format of its own."""
        return Profile.parse(json.dumps(profile)) if isinstance(profile, dict) else profile

    @field_validator("model")
    @classmethod
    def _portable(cls, model: ModelRecord) -> ModelRecord:
        """A card keeps only its file's name: a path tells of one machine, and may lead anywhere."""
        if not model.card:
            return model
        card = model.card.model_copy(update={"file": PureWindowsPath(model.card.file).name})
        return model.model_copy(update={"card": card})


class _Photo(_ExportPart):
    name: str
    file: str | None
    quality: Quality | None
    magnitude: PositiveFloat | None = None
    crop: bool
    embedding: bytes


def write(store: Store, spec: ModelSpec, file: BinaryIO) -> None:
    """Writes everything in `store`, within the caller's transaction."""
    model, profile = ModelRecord.of(spec), adopted_in(store)
    contents = Contents(model=model, profile=profile, photos=len(store.photo_ids()))
    cropped = set()
    with ZipFile(file, "w") as archive:
        archive.writestr(_CONTENTS, contents.model_dump_json(indent=1))
        for number, photo in enumerate(store.each_photo(crops=True), 1):
            if photo.sample.crop:
                archive.writestr(_CROP.format(number), photo.sample.crop)
                cropped.add(photo.id)
        with archive.open(_PHOTOS, "w", force_zip64=True) as lines:
            for photo in store.each_photo():
                magnitude = photo.sample.magnitude
                line = _Photo(
                    name=photo.name,
                    file=photo.sample.file,
                    quality=photo.sample.quality,
                    magnitude=None if math.isinf(magnitude) else magnitude,
                    crop=photo.id in cropped,
                    embedding=photo.sample.embedding.tobytes(),
                )
                lines.write(line.model_dump_json().encode() + b"\n")


class Archive:
    """An export, open for reading."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._zip = ZipFile(path)
        except OSError as error:
            raise GalleryError(f"{path}: {error.strerror}") from error
        except _DAMAGE as error:
            raise GalleryError(
                f"{path}: not a whole export; make one with `facegauge export`"
            ) from error
        try:
            with self._explained(_CONTENTS):
                contents = self._contents()
                self.spec, self._count = contents.model.spec(in_use=True), contents.photos
                self.profile = contents.profile and check_profile(self.spec, contents.profile)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._zip.close()

    def photos(self) -> Iterator[tuple[str, Sample]]:
        """Each photo and whose it is. Only reaching the end shows that the file is whole."""
        number, last, seen = 0, "", set()
        with self._explained(_PHOTOS), self._zip.open(_PHOTOS) as lines:
            while line := lines.readline(_MAX_PART):
                number += 1
                with self._explained(f"photo {number}"):
                    photo = _Photo.model_validate_json(line)
                    name, sample = names.tidy(photo.name), self._sample(photo)
                    if name != last and names.key(name) in seen:
                        raise ValueError(f"{name!r} is listed twice")
                    seen.add(names.key(last := name))
                    if photo.crop:
                        sample = replace(sample, crop=self._crop(number))
                yield name, sample
            if number != self._count:
                raise ValueError(f"it lists {number} photos of {self._count}")

    def _contents(self) -> Contents:
        unpacked = sum(entry.file_size for entry in self._zip.infolist())
        if unpacked > _MAX_PART + _MAX_GROWTH * self.path.stat().st_size:
            raise ValueError(f"the file unpacks to over {_MAX_GROWTH} times its size")
        if {entry.compress_type for entry in self._zip.infolist()} - {ZIP_STORED, ZIP_DEFLATED}:
            raise ValueError("it is packed in an unusual way")  # which unpacks without bound
        contents = FORMAT.parse(Contents, self._read(_CONTENTS), f"{self.path}, {_CONTENTS}")
        if not contents.model.length:
            raise ValueError("it does not give the embeddings' length")
        return contents

    def _sample(self, photo: _Photo) -> Sample:
        [embedding] = checked(np.frombuffer(photo.embedding, EMBEDDING), self.spec.length)
        if self.spec.metric == "cosine" and abs(np.linalg.norm(embedding) - 1) > 1e-3:
            raise ValueError("its embedding is not of length 1")
        if photo.quality and not 0 <= photo.quality.size < 2**31:
            raise ValueError(f"no face is {photo.quality.size} px high")
        return Sample(photo.file, embedding, None, photo.quality, photo.magnitude or math.inf)

    def _crop(self, number: int) -> bytes:
        crop = self._read(_CROP.format(number))
        try:
            with Image.open(io.BytesIO(crop), formats=["JPEG"]) as image:
                if image.size == (CROP_SIDE, CROP_SIDE):
                    image.load()
                    return crop
        except (OSError, Image.DecompressionBombError) as error:
            raise ValueError("its crop is not a whole JPEG") from error
        raise ValueError(f"its crop is not {CROP_SIDE} px square")

    def _read(self, name: str) -> bytes:
        if self._zip.getinfo(name).file_size > _MAX_PART:
            raise ValueError(f"{name} is larger than {_MAX_PART:,} bytes")
        with self._zip.open(name) as part:
            return part.read(_MAX_PART)

    @contextmanager
    def _explained(self, part: str) -> Iterator[None]:
        try:
            yield
        except (*_DAMAGE, ProfileError) as error:
            cause = first_problem(error) if isinstance(error, ValidationError) else error
            raise GalleryError(
                f"{self.path}: not a valid export, so nothing was imported; {part}: {cause}"
            ) from error
