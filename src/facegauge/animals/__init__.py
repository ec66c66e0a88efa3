"""Which of twelve animals does a face resemble? For fun, but fair and repeatable."""

from facegauge.animals.audit import Audit, audit_cast
from facegauge.animals.build import BuiltCast, SkippedSpecies, build_cast
from facegauge.animals.cast import Animal, Cast
from facegauge.animals.frontality import Frontality, TurnedFaceError
from facegauge.animals.matcher import AnimalMatcher
from facegauge.animals.outcome import AuditPopulation
from facegauge.animals.ranking import Balanced, Percentile, Raw
from facegauge.animals.resemblance import CAVEAT, AnimalMatch, Resemblance, TraitReason
from facegauge.animals.stored import CastError

__all__ = [
    "CAVEAT",
    "Animal",
    "AnimalMatch",
    "AnimalMatcher",
    "Audit",
    "AuditPopulation",
    "Balanced",
    "BuiltCast",
    "Cast",
    "CastError",
    "Frontality",
    "Percentile",
    "Raw",
    "Resemblance",
    "SkippedSpecies",
    "TraitReason",
    "TurnedFaceError",
    "audit_cast",
    "build_cast",
]
