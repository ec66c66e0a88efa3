"""Compares two photos, with no gallery."""

from dataclasses import replace

from facegauge.errors import PhotoError
from facegauge.files import StrPath
from facegauge.matching.matcher import STRANGER_RATE, STRANGER_SHARE, Matcher, Strangers
from facegauge.matching.profile import Profile
from facegauge.models.registry import runnable_model
from facegauge.people.identify import probe_of
from facegauge.people.profiles import check_profile, no_profile, profile_for
from facegauge.people.results import Verification
from facegauge.vision import Face, FaceFinder, Photo, PhotoSource, dominant
from facegauge.vision.sources import file_of


def verify(
    first: PhotoSource,
    second: PhotoSource,
    *,
    model: StrPath | None = None,
    models: StrPath | None = None,
    profile: StrPath | Profile | None = None,
    stranger_rate: float = STRANGER_RATE,
    stranger_share: float = STRANGER_SHARE,
) -> Verification:
    """Whether the main faces of two photos are one person, as a gallery of one would answer."""
    spec = runnable_model(model, models)
    if not (measured := profile_for(spec, None if profile is None else Profile.load(profile))):
        raise no_profile(spec)
    finder = FaceFinder.shared(models=models, spec=spec)
    strangers = Strangers(rate=stranger_rate, share=stranger_share)
    a, b = main_face(finder, first), main_face(finder, second)
    check_profile(replace(spec, length=len(a.embedding)), measured)
    return compare(Matcher(profile=measured, strangers=strangers), a, b)


def compare(matcher: Matcher, a: Face, b: Face) -> Verification:
    """The same, for two faces that the matcher's model has described."""
    match = matcher.against("first", a.embedding).match(probe_of(b))
    assert match.distance is not None
    meaning = (match.confidence, match.band, match.probability)
    return Verification(match.name is not None, match.distance, *meaning, (a.box, b.box))


def main_face(finder: FaceFinder, source: PhotoSource) -> Face:
    """The face that a photo is of; the error, if there is none, names the file."""
    try:
        photo = Photo.of(source)
        return finder.describe(photo, dominant(finder.locate(photo), clearly=False))
    except PhotoError as error:
        raise error.about(file_of(source)) from error.__cause__
