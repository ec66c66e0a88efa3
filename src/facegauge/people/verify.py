"""Compares two faces, with no gallery."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from facegauge.arrays import Floats
from facegauge.errors import PhotoError, UsageError
from facegauge.files import StrPath
from facegauge.matching.match import Probe
from facegauge.matching.matcher import STRANGER_RATE, STRANGER_SHARE, Matcher, Strangers
from facegauge.matching.profile import Profile
from facegauge.models.registry import DEFAULT_MODEL, find_model, runnable_model
from facegauge.models.spec import ModelSpec
from facegauge.people.embedding_tables import is_table, read_embedding_table
from facegauge.people.embeddings import checked, have_unit_length
from facegauge.people.identify import probe_of
from facegauge.people.profiles import check_profile, no_profile, profile_for
from facegauge.people.results import Verification
from facegauge.vision import Box, FaceFinder, Photo, PhotoSource, dominant
from facegauge.vision.sources import file_of

Comparable = PhotoSource | Floats | Sequence[float]  # a path may be a file with one embedding


class Side(NamedTuple):
    """One of the two faces."""

    probe: Probe
    box: Box | None = None  # None for a bare embedding
    model: str | None = None  # what made a bare embedding, if its file says so


def verify(
    first: Comparable,
    second: Comparable,
    *,
    model: StrPath | None = None,
    models: StrPath | None = None,
    profile: StrPath | Profile | None = None,
    stranger_rate: float = STRANGER_RATE,
    stranger_share: float = STRANGER_SHARE,
) -> Verification:
    """Says whether two faces are one person, as a gallery of one would answer.

    Args:
        first: A photo, whose main face is used; or an embedding, as a list, a 1-D array, or a
            JSON, CSV or NPY file that holds one.
        second: Another photo or embedding.
        model: "sface" (the default), "facenet", a card's path, or the name of whatever made the
            embeddings. Two embeddings need no model files.
        models: A folder of model files; by default FACEGAUGE_MODELS, else they are downloaded.
        profile: A profile's name or file. For two embeddings, it also says which model made them.
        stranger_rate: At most this share of pairs of strangers are called the same.
        stranger_share: The share of pairs that are strangers; it moves only `probability`.

    Returns:
        A `Verification`, which is true in a condition when they are the same person.

    Raises:
        PhotoError: A photo cannot be read, or has no main face.
        ProfileError: The model has no profile, or the profile is another model's.
        UsageError: An embedding is malformed, or is another model's.

    Example:
        >>> verify("ada1.jpg", "ada2.heic").same
        True
        >>> verify([0.1, 0.2, 0.3], [0.1, 0.2, 0.4], profile="dlib").band
        <Band.GREEN: 'green'>
    """
    strangers = Strangers(rate=stranger_rate, share=stranger_share)
    chosen = None if profile is None else Profile.load(profile)
    given = [_given_embedding(source) for source in (first, second)]
    bare = [side for side in given if side]
    stated = next((side.model for side in bare if side.model), None)
    if len(bare) == 2:
        spec = model_of_embeddings(model or stated, chosen)
    else:
        spec = runnable_model(model or stated, models)
    if not (measured := profile_for(spec, chosen)):
        raise no_profile(spec)
    a, b = (
        side or photo_side(FaceFinder.shared(models=models, spec=spec), source)  # type: ignore[arg-type]
        for side, source in zip(given, (first, second), strict=True)
    )
    _check_sides(a, b, spec, named=bool(model or stated or chosen))
    check_profile(replace(spec, length=len(a.probe.embedding)), measured)
    return compare(Matcher(profile=measured, strangers=strangers), a, b)


def model_of_embeddings(model: StrPath | None, profile: Profile | None) -> ModelSpec:
    """The model that was named, else the profile's, else the default one."""
    if profile is None:
        return find_model(model)
    return find_model(model or profile.model.partition("@")[0], profile.metric)


def compare(matcher: Matcher, a: Side, b: Side) -> Verification:
    """The same as `verify`, for two faces that the matcher's model has described."""
    # The harder face is the probe, so that the order of the two makes no difference.
    easier, harder = sorted((a.probe, b.probe), key=lambda p: (not p.conclusive, -p.magnitude))
    match = matcher.against("", [easier]).match(replace(harder, flaw=harder.flaw or easier.flaw))
    assert match.distance is not None
    meaning = (match.confidence, match.band, match.probability, match.verdict, match.reason)
    return Verification(match.name is not None, match.distance, *meaning, (a.box, b.box))


def photo_side(finder: FaceFinder, source: PhotoSource) -> Side:
    """The face that a photo is of; the error, if there is none, names the file."""
    try:
        photo = Photo.of(source)
        face = finder.describe(photo, dominant(finder.locate(photo), clearly=False))
    except PhotoError as error:
        raise error.about(file_of(source)) from error.__cause__
    return Side(probe_of(face), face.box)


def _given_embedding(source: Comparable) -> Side | None:
    """None for a photo. An array of pixels counts as one, so that Photo can say what it lacks."""
    if is_table(source):
        table = read_embedding_table(source)
        return Side(Probe(table.only_embedding()), model=table.model)
    if isinstance(source, list | tuple) or (
        isinstance(source, np.ndarray) and source.squeeze().ndim < 2
    ):
        rows = checked(source)
        if len(rows) > 1:
            raise UsageError(f"expected one embedding on each side, got {len(rows)}")
        return Side(Probe(rows[0]))
    return None


def _check_sides(a: Side, b: Side, spec: ModelSpec, *, named: bool) -> None:
    way_out = "say which model made them, as in --model dlib --profile dlib"
    lengths = len(a.probe.embedding), len(b.probe.embedding)
    if lengths[0] != lengths[1]:
        raise UsageError("the embeddings have {} and {} values; use one model's".format(*lengths))
    for side in (a, b):
        theirs = spec.signature._replace(name=side.model or spec.name, length=lengths[0])
        if conflict := theirs.conflict(spec.signature):
            raise UsageError(f"these were made with {conflict}; {way_out}")
        if not named and not have_unit_length(side.probe.embedding):
            raise UsageError(
                f"these embeddings are not of length 1, as {DEFAULT_MODEL.name}'s are; {way_out}"
            )
