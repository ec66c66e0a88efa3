"""`demo`: a tour on bundled photos, in a throwaway gallery."""

from dataclasses import replace
from pathlib import Path

from facegauge.cli import options
from facegauge.cli.animal import emit_result, show_result
from facegauge.cli.identify import show_photo
from facegauge.cli.output import count, emit, show, styled

PHOTOS = Path(__file__).parents[1] / "data" / "demo"
_PEOPLE = {"Barack Obama": ("obama_1.jpg", "obama_2.jpg"), "Grace Hopper": ("hopper.jpg",)}
_VISITORS = {
    "obama_3.jpg": "A photo that the gallery has not seen",
    "biden.jpg": "A stranger, who should get no name",
}
_PORTRAIT = "collins.jpg"


def demo(models: options.Models = None, json: options.Json = False) -> None:
    """Take a tour on bundled photos. Your own gallery is not touched."""
    import tempfile

    from facegauge.animals import CAVEAT, AnimalMatcher

    def tell(text: str = "", style: str = "") -> None:
        if not json:
            show(styled(text, style))

    with (
        tempfile.TemporaryDirectory() as folder,
        options.open_gallery(Path(folder, "demo.db"), models, create=True) as gallery,
    ):
        tell("Enrol two people", "bold")
        for name, files in _PEOPLE.items():
            enrolment = gallery.enroll(name, [PHOTOS / file for file in files])
            tell(f"  {name}: {count(enrolment.total, 'photo')}")
        for file, title in _VISITORS.items():
            [found] = gallery.identify_all(PHOTOS / file)
            tell()
            tell(title, "bold")
            (emit if json else show_photo)(replace(found, file=file))
    tell()
    tell(
        "Green is a good match, yellow a weak one, red unknown. At most 1% of strangers get a name."
    )
    tell()
    tell("Which of twelve animals?", "bold")
    resemblance = AnimalMatcher(models=models).match(PHOTOS / _PORTRAIT)
    (emit_result if json else show_result)(_PORTRAIT, resemblance)
    tell(CAVEAT, "dim")
    tell()
    tell("Now yours:  facegauge enroll NAME PHOTO...   then   facegauge identify PHOTO...", "bold")
    tell("Photos: the White House, NASA and the US Navy; public domain.", "dim")
