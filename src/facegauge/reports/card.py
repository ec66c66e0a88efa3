"""A resemblance as one picture to share."""

import io
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import resvg_py
from PIL import ExifTags, Image, ImageFont

from facegauge.animals import CAVEAT, Resemblance
from facegauge.animals.proportions import IN_MESH
from facegauge.errors import UsageError
from facegauge.files import StrPath, check_output
from facegauge.reports.fonts import font_file
from facegauge.reports.pictures import save_picture
from facegauge.reports.portraits import backdrop_of, portrait_uri, thumbnail_uri
from facegauge.reports.templating import data_uri, render
from facegauge.vision import Photo, PhotoSource
from facegauge.vision.mesh import square_around

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")
_MARK = "facegauge card"
_FACE_SIDE = 420
_FONTS = ("DejaVuSerif-Bold.ttf", "DejaVuSans-Bold.ttf", "DejaVuSans.ttf")


def animal_card(result: Resemblance, photo: PhotoSource) -> bytes:
    """Draws a resemblance as a picture to share.

    Args:
        result: What `AnimalMatcher.match` returned.
        photo: The photo that was matched. Of several, give the one at position `result.used[0]`.

    Returns:
        A PNG of 1080 × 1350 pixels.

    Raises:
        PhotoError: The photo cannot be read.
        UsageError: It is not the photo that was matched.

    Example:
        >>> result = AnimalMatcher().match("me.jpg")
        >>> Path("card.png").write_bytes(animal_card(result, "me.jpg"))
    """
    photo = Photo.of(photo)
    if photo.size != result.face.photo_size:
        raise UsageError(
            f"expected the photo at result.used[0], of size {result.face.photo_size}, "
            f"got one of size {photo.size}"
        )
    to_patch = square_around(result.face.mesh).to_patch(_FACE_SIDE)
    photo.refine(abs(to_patch.turn))
    patch = io.BytesIO()
    Image.fromarray(photo.warp(to_patch, _FACE_SIDE)).save(patch, "PNG", compress_level=1)
    width, height = photo.size
    corners = (
        1 + 1j,
        complex(width - 2, 1),
        complex(width - 2, height - 2),
        complex(1, height - 2),
    )

    animals = [result.cast.animal(match.animal) for match in result.matches]
    names = [animal.name[0].upper() + animal.name[1:] for animal in animals]
    fonts = [font_file(name) for name in _FONTS]
    svg = render(
        "card.svg",
        result=result,
        caveat=CAVEAT,
        backdrop=backdrop_of(animals[0]),
        face=data_uri(patch.getvalue(), "image/png"),
        winner=portrait_uri(animals[0]),
        side=_FACE_SIDE,
        corners=[to_patch(corner) for corner in corners],
        points=[to_patch(complex(x, y)) for x, y in result.face.mesh[IN_MESH, :2].tolist()],
        title_size=_fitting(names[0], fonts[0], size=104, width=940),
        rows=[
            (
                name,
                _fitting(name, fonts[1], size=30, width=230),
                thumbnail_uri(animal, 60),
                match.percent,
            )
            for name, animal, match in zip(names, animals, result.matches, strict=True)
        ],
    )
    only_latin = all(map(str.isascii, names))  # other scripts may need the system's fonts
    return resvg_py.svg_to_bytes(svg, font_files=fonts, skip_system_fonts=only_latin)


def check_card_path(path: StrPath, *, overwrite: bool, inputs: Iterable[StrPath | None]) -> None:
    """Only an earlier card is replaced: `animal --card *.jpg` would otherwise cost a photo."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UsageError(f"{path}: a card is a picture; end its name with {', '.join(SUFFIXES)}")
    check_output(path, "an animal card", _is_card, overwrite=overwrite, inputs=inputs)


def save_animal_card(result: Resemblance, photo: PhotoSource, path: StrPath) -> None:
    """Writes the card in the format that the file's name asks for."""
    card = Image.open(io.BytesIO(animal_card(result, photo))).convert("RGB")
    exif = Image.Exif()
    exif[ExifTags.Base.Software] = _MARK
    save_picture(card, path, exif=exif.tobytes())


def _is_card(path: StrPath) -> bool:
    with suppress(OSError, ValueError, Image.DecompressionBombError), Image.open(path) as picture:
        return picture.getexif().get(ExifTags.Base.Software) == _MARK
    return False


def _fitting(text: str, font: str, *, size: int, width: int) -> float:
    """The font size, up to `size`, at which the text fits the width."""
    return size * min(1, width / max(1, ImageFont.truetype(font, size).getlength(text)))
