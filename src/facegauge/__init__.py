"""Face matching whose numbers mean something.

from facegauge import Gallery

with Gallery("home.db") as gallery:
    gallery.enroll("Ada", ["ada1.jpg", "ada2.heic", "ada3.png"])
    for face in gallery.identify("door.jpg"):
        print(face.name, face.band, face.confidence, face.probability)
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from facegauge.animals import AnimalMatcher as AnimalMatcher
    from facegauge.animals import Cast as Cast
    from facegauge.animals import audit_cast as audit_cast
    from facegauge.animals import build_cast as build_cast
    from facegauge.errors import FacegaugeError as FacegaugeError
    from facegauge.evaluation.calibrate import calibrate as calibrate
    from facegauge.evaluation.evaluate import evaluate as evaluate
    from facegauge.evaluation.labelled import Labelled as Labelled
    from facegauge.live.watcher import watch as watch
    from facegauge.matching.gauge import Band as Band
    from facegauge.matching.matcher import gauge as gauge
    from facegauge.matching.profile import Profile as Profile
    from facegauge.people.embed import embed as embed
    from facegauge.people.export import export_gallery as export_gallery
    from facegauge.people.export import import_gallery as import_gallery
    from facegauge.people.gallery import Gallery as Gallery
    from facegauge.people.switching import switch_model as switch_model
    from facegauge.people.table_input import enroll_table as enroll_table
    from facegauge.people.table_input import identify_table as identify_table
    from facegauge.people.verify import verify as verify
    from facegauge.reports.audit import audit_report as audit_report
    from facegauge.reports.card import animal_card as animal_card
    from facegauge.reports.evaluation import evaluation_report as evaluation_report
    from facegauge.vision.photo import Photo as Photo

__version__ = "0.1.0"

# Each name is imported on first use, so that the command starts fast.
_HOMES = {
    "AnimalMatcher": "animals",
    "Band": "matching.gauge",
    "Cast": "animals",
    "FacegaugeError": "errors",
    "Gallery": "people.gallery",
    "Labelled": "evaluation.labelled",
    "Photo": "vision.photo",
    "Profile": "matching.profile",
    "animal_card": "reports.card",
    "audit_cast": "animals",
    "audit_report": "reports.audit",
    "build_cast": "animals",
    "export_gallery": "people.export",
    "calibrate": "evaluation.calibrate",
    "embed": "people.embed",
    "enroll_table": "people.table_input",
    "evaluate": "evaluation.evaluate",
    "evaluation_report": "reports.evaluation",
    "gauge": "matching.matcher",
    "identify_table": "people.table_input",
    "import_gallery": "people.export",
    "switch_model": "people.switching",
    "verify": "people.verify",
    "watch": "live.watcher",
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'facegauge' has no attribute {name!r}")
        return getattr(import_module(f"facegauge.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
