"""Simulated cameras: each shows a photo with its own faults, and may cover part of every face."""

from dataclasses import dataclass

import cv2
import numpy as np

from facegauge.vision import DetectedFace

Colour = tuple[int, int, int]


def _ellipse(centre: complex, width: float, height: float) -> list[complex]:
    angles = np.linspace(0, 2 * np.pi, 24)
    return list(centre + width * np.cos(angles) + 1j * height * np.sin(angles))


# Polygons in the standard frame of 112 pixels, as x + yj.
COVERS = {
    "mask": [[14 + 62j, 40 + 66j, 56 + 60j, 72 + 66j, 98 + 62j, 92 + 98j, 56 + 120j, 20 + 98j]],
    "sunglasses": [
        _ellipse(38 + 53j, 15, 11),
        _ellipse(74 + 53j, 15, 11),
        [18 + 47j, 94 + 47j, 94 + 50j, 18 + 50j],
    ],
    "visor": [[20 + 42j, 92 + 42j, 92 + 61j, 20 + 61j]],
    "cap": [[6 - 14j, 106 - 14j, 112 + 44j, 56 + 47j, 44j]],
    "scarf": [[0 + 84j, 56 + 80j, 112 + 84j, 112 + 140j, 140j]],
    "hand": [_ellipse(88 + 84j, 24, 38)],
}
_FITTED_COVERS = ("mask", "mask", "sunglasses", "sunglasses", "visor", "cap")


@dataclass(frozen=True)
class Camera:
    """The defaults change nothing. The steps apply in this order."""

    cover: str | None = None
    cover_colour: Colour = (15, 15, 18)
    face_height: int | None = None  # pixels
    blur: float = 0.0  # as shares of the face's height
    shake: complex = 0  # the length and direction of motion blur
    grey: bool = False
    gamma: float = 1.0
    gain: tuple[float, float, float] | float = 1.0
    haze: float = 0.0  # in grey levels, as is the grain
    grain: float = 0.0
    quality: int = 88  # of the JPEG
    zoom: int = 1  # digital, without smoothing
    oddity: str | None = None  # a key of ODDITIES

    @classmethod
    def at_random(cls, rng: np.random.Generator) -> "Camera":
        """One to three faults. It never has an oddity, a scarf or a hand: those are for testing."""
        cover = str(rng.choice(_FITTED_COVERS))
        colours = [(15, 15, 18), (40, 30, 70), (150, 190, 225), (235, 235, 235)]
        dim = {"gain": rng.uniform(0.2, 0.5), "grain": rng.uniform(2, 8)}
        faults = [
            {"cover": cover, "cover_colour": colours[rng.integers(4 if cover == "mask" else 2)]},
            {"face_height": round(rng.uniform(20, 45))},
            {"blur": rng.uniform(0.012, 0.03)},
            {"shake": rng.uniform(0.05, 0.12) * np.exp(1j * np.pi * rng.choice([0, 0, 0.25, 0.5]))},
            dim | {"grey": rng.random() < 0.7},
            {"gain": rng.uniform(0.25, 0.6), "haze": rng.uniform(50, 110)},
            {"gamma": np.exp(rng.uniform(-0.7, 0.7)), "gain": tuple(rng.uniform(0.7, 1.4, 3))},
            {"grain": rng.uniform(6, 16)},
            {"quality": round(rng.uniform(12, 40))},
            {"face_height": round(rng.uniform(24, 40)), "zoom": 3},
        ]
        odds = np.array([5, 5, 1.5, 2, 5, 1, 1, 1, 2, 1])
        count = rng.choice([1, 2, 3], p=[0.55, 0.35, 0.1])
        chosen = {"face_height": round(rng.uniform(50, 130)), "quality": round(rng.uniform(65, 92))}
        for index in rng.choice(len(faults), count, replace=False, p=odds / odds.sum()):
            chosen |= faults[index]
        return cls(**chosen)

    def show(self, pixels: np.ndarray, face: DetectedFace, rng: np.random.Generator) -> np.ndarray:
        """An RGB photo, in which `face` was found, as this camera would have taken it."""
        if self.cover:
            pixels = self._covered(pixels, face)
        height = max(face.box.x1 - face.box.x0, face.box.y1 - face.box.y0)
        scale = min(1.0, (self.face_height or height) / height)
        values = cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA).astype(np.float32)
        if self.blur:
            values = cv2.GaussianBlur(values, (0, 0), self.blur * height * scale)
        if self.shake:
            values = cv2.filter2D(values, -1, _streak(self.shake * height * scale))
        if self.grey:
            values = cv2.cvtColor(values, cv2.COLOR_RGB2GRAY)[..., None]
        values = 255 * (values.clip(0) / 255) ** self.gamma * np.float32(self.gain) + self.haze
        if self.oddity:
            values = ODDITIES[self.oddity](values)
        values = values + self.grain * rng.standard_normal(values.shape, np.float32)
        settings = (cv2.IMWRITE_JPEG_QUALITY, self.quality)
        jpeg = cv2.imencode(".jpg", values.clip(0, 255).astype(np.uint8), settings)[1]
        shown = cv2.imdecode(jpeg, cv2.IMREAD_COLOR)
        return cv2.resize(shown, None, None, self.zoom, self.zoom, cv2.INTER_NEAREST)

    def _covered(self, pixels: np.ndarray, face: DetectedFace) -> np.ndarray:
        to_photo, covered = face.to_frame.inverse(), pixels.copy()
        for polygon in COVERS[self.cover]:
            corners = np.round([(z.real, z.imag) for z in map(to_photo, polygon)]).astype(np.int32)
            cv2.fillPoly(covered, [corners], self.cover_colour, cv2.LINE_AA)
        return covered


def _streak(motion: complex) -> np.ndarray:
    reach = int(abs(motion) / 2) + 1
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    for step in np.linspace(-0.5, 0.5, 50) * motion:
        kernel[reach + round(step.imag), reach + round(step.real)] += 1 / 50
    return kernel


def _interlaced(values: np.ndarray) -> np.ndarray:
    values[::2] = np.roll(values[::2], 3, axis=1)
    return values


def _half_shadow(values: np.ndarray) -> np.ndarray:
    across = np.linspace(-20, 20, values.shape[1])[:, None]
    return values * (0.7 + 0.55 * np.tanh(across))


def _fly_screen(values: np.ndarray) -> np.ndarray:
    values[::7] *= 0.55
    values[:, ::7] *= 0.55
    return values


ODDITIES = {
    "interlaced": _interlaced,
    "half shadow": _half_shadow,
    "fly screen": _fly_screen,
    "squeezed": lambda values: cv2.resize(values, None, None, 0.75, 1, cv2.INTER_AREA),
    "posterised": lambda values: values // 48 * 48 + 24,
    "infrared": lambda values: 300 * (values[..., :1] / 255) ** 0.55,  # skin turns pale and flat
}

# Cameras for measuring. The fit sees faults of the first kinds, and none of the second.
USUAL = {
    "30 px": Camera(face_height=30, quality=75),
    "22 px": Camera(face_height=22),
    "dim grey": Camera(face_height=80, grey=True, gain=0.3, grain=5),
    "night": Camera(face_height=70, grey=True, gain=0.25, grain=6),
    "motion blur": Camera(face_height=110, shake=0.11),
    "mask": Camera(face_height=110, cover="mask", cover_colour=(150, 190, 225)),
    "sunglasses": Camera(face_height=110, cover="sunglasses"),
}
UNSEEN = {
    "scarf": Camera(face_height=100, cover="scarf", cover_colour=(140, 30, 40)),
    "hand": Camera(face_height=100, cover="hand", cover_colour=(200, 150, 125)),
    **{name: Camera(face_height=70, oddity=name) for name in ODDITIES},
    "infrared": Camera(face_height=60, oddity="infrared", grain=7, quality=45),
}
