"""Compares two photos, with no gallery."""

from facegauge.calibration.profile import Profile, default_for
from facegauge.calibration.scale import STRANGER_RATE, STRANGER_SHARE, Scale, Strangers
from facegauge.errors import PhotoError
from facegauge.files import StrPath
from facegauge.people.model import Model, no_profile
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
    made_by, finder = Model.runnable(model, models)
    if not (measured := default_for(made_by.name) if profile is None else Profile.load(profile)):
        raise no_profile(made_by.name)
    strangers = Strangers(rate=stranger_rate, share=stranger_share)
    a, b = main_face(finder, first), main_face(finder, second)
    made_by.model_copy(update={"length": len(a.embedding)}).check(measured)
    return compare(a, b, measured, strangers)


def compare(a: Face, b: Face, profile: Profile, strangers: Strangers) -> Verification:
    """The same, for two faces that the profile's model has described."""
    scale, space = Scale(profile=profile, strangers=strangers), profile.space
    distance = space.distances(space.points(a.embedding), space.points(b.embedding[None])).item()
    reading = scale.read(distance)
    meaning = (reading.confidence, reading.band, reading.probability)
    return Verification(reading.match, distance, *meaning, (a.box, b.box))


def main_face(finder: FaceFinder, source: PhotoSource) -> Face:
    """The face that a photo is of; the error, if there is none, names the file."""
    try:
        photo = Photo.of(source)
        return finder.describe(photo, dominant(finder.locate(photo), clearly=False))
    except PhotoError as error:
        raise error.about(file_of(source)) from error.__cause__
