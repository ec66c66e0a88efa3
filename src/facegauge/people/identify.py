"""Hands the faces of a photo to the matcher."""

from facegauge.matching.match import Probe, Reason
from facegauge.matching.matcher import Matcher
from facegauge.people.records import Sample
from facegauge.people.results import IdentifiedFace
from facegauge.vision import Face

_LEAST_SIZE, _LEAST_BRIGHTNESS = 20, 35  # nothing poorer was measured
_NOTICEABLE, _TURNED = 0.5, 0.35  # a shortfall, and a turn, that are worth giving as a reason


def probe_of(face: Face | Sample) -> Probe:
    """A face's embedding, with what is known of its quality."""
    if (quality := face.quality) is None:
        return Probe(face.embedding)
    side_view = covered = False  # enrolment refuses side views
    if isinstance(face, Face):
        side_view, covered = face.is_side_view, not face.mesh_fits
    small, dark, blurred = (each >= _NOTICEABLE for each in quality.shortfalls)
    flaws = {
        Reason.TURNED: side_view,
        Reason.SMALL: small,
        Reason.DARK: dark,
        Reason.BLURRED: blurred,
        Reason.COVERED: covered,
    }
    turned = Reason.TURNED if abs(quality.turn) >= _TURNED else None
    flaw = next((reason for reason, applies in flaws.items() if applies), turned)
    too_poor = quality.size < _LEAST_SIZE or quality.brightness < _LEAST_BRIGHTNESS
    conclusive = not (side_view or covered or too_poor)
    return Probe(face.embedding, quality.poorness, face.magnitude, flaw, conclusive)


def identify_faces(matcher: Matcher, faces: list[Face]) -> list[IdentifiedFace]:
    """Who each face is, and where."""
    return [IdentifiedFace.of(matcher.match(probe_of(face)), face.box) for face in faces]
