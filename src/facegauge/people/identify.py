"""Hands the faces of a photo to the matcher."""

from facegauge.matching.match import Probe
from facegauge.matching.matcher import Matcher
from facegauge.people.results import IdentifiedFace
from facegauge.vision import Face


def probe_of(face: Face) -> Probe:
    """The face's embedding, with what is known of its quality."""
    return Probe(face.embedding)


def identify_faces(matcher: Matcher, faces: list[Face]) -> list[IdentifiedFace]:
    """Who each face is, and where."""
    return [IdentifiedFace.of(matcher.match(probe_of(face)), face.box) for face in faces]
