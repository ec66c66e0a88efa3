"""Made-up scenes with faces at any size and angle, for fitting the rotation head.

The faces and the scraps of background come from LFW. The rest is drawn: random shapes that hide one
another have much the same statistics as leaves, gravel and streets.
"""

import cv2
import numpy as np

from facegauge.vision import Photo
from scripts import datasets

SIDE = 384
SMALLEST, LARGEST = 9, 300  # heights of the faces, in pixels


def portraits(finder, count, rng):
    """The pixels and box of LFW photos that show one face only."""

    def portrait(path):
        photo = Photo(path)
        # The rotation head is not asked, so the fit does not depend on an earlier fit.
        seen = finder.glance(Photo.from_array(cv2.resize(photo.pixels, (500, 500)), order="RGB"))
        if len(seen) == 1:
            return photo.pixels, seen[0].centre / 2, seen[0].height / 2
        return None

    paths = rng.choice(datasets.photos_of("lfw"), count, replace=False)
    return [each for each in finder.map(portrait, paths) if each]


def scrap(photos, side, rng):
    """A square from beside or below a face."""
    pixels = photos[rng.integers(len(photos))][0]
    along = rng.integers(190)
    top, left = [(along, 5), (along, 185), (190, along)][rng.integers(3)]
    piece = np.rot90(pixels[top : top + 60, left : left + 60], rng.integers(4))
    return cv2.resize(piece, (side, side), interpolation=cv2.INTER_AREA)


def patchwork(photos, rng):
    side = int(rng.choice([24, 32, 48, 64, 128]))
    count = range(SIDE // side)
    return np.vstack([np.hstack([scrap(photos, side, rng) for _ in count]) for _ in count])


def shapes(photos, rng):
    """Ellipses, boxes or lines of many sizes, in the colours of a photo."""
    colours = photos[rng.integers(len(photos))][0].reshape(-1, 3)
    canvas = np.full((SIDE, SIDE, 3), colours[0], np.uint8)
    least, kind = rng.uniform(1, 6), rng.integers(4)
    sizes = np.sort(least / rng.random(int(3000 / least)) ** 0.7)[::-1].clip(max=SIDE / 2)
    picked = colours[rng.integers(len(colours), size=len(sizes))].tolist()
    for size, colour, (x, y, slim, turn) in zip(
        sizes, picked, rng.random((len(sizes), 4)).tolist(), strict=True
    ):
        centre, axes = (int(x * SIDE), int(y * SIDE)), (int(size), int(size * slim))
        if kind == 0:
            cv2.rectangle(canvas, (*centre, *(axes if turn < 0.5 else axes[::-1])), colour, -1)
        elif kind == 1:
            cv2.ellipse(canvas, centre, (2 * axes[0], axes[1] // 4), 360 * turn, 0, 360, colour, -1)
        else:
            cv2.ellipse(canvas, centre, axes, 360 * turn, 0, 360, colour, -1)
    return cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.5, 1.5))


def clouds(rng):
    """Noise at several scales, around 0."""
    coarse = rng.uniform(0.2, 1.2)
    sides = (SIDE * rng.uniform(0.5, 1) / 2 ** np.arange(6)).astype(int)
    layers = [
        cv2.resize(rng.standard_normal((side, side), np.float32), (SIDE, SIDE), None, 0, 0, 2)
        * (1 + coarse) ** octave
        for octave, side in enumerate(sides)
    ]
    total = sum(layers)
    return total / total.std()


def background(photos, rng):
    kind = rng.random()
    if kind < 0.15:  # a plain wall
        canvas = np.full((SIDE, SIDE, 3), rng.uniform(60, 255) * rng.uniform(0.9, 1, 3))
    else:
        canvas = (patchwork if kind < 0.6 else shapes)(photos, rng)
    canvas = canvas.astype(np.float32)
    if rng.random() < 0.4:
        canvas *= 1 + rng.uniform(0.05, 0.5) * clouds(rng)[..., None]
    return canvas


def paste(canvas, pixels, middle, zoom, centre, radius, rng):
    """Lays a round cut-out from around `middle` on the canvas, at any angle."""
    shrink = min(zoom, 1)
    pixels = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    x, y = (round(each - radius) for each in (centre.real, centre.imag))
    left, top = max(x, 0), max(y, 0)
    window = canvas[top : round(centre.imag + radius), left : round(centre.real + radius)]
    size, middle, centre = window.shape[1::-1], middle * shrink, centre - complex(left, top)
    angle = rng.uniform(0, 360) if rng.random() < 0.6 else 90.0 * rng.integers(4)
    move = cv2.getRotationMatrix2D((middle.real, middle.imag), angle, zoom / shrink)
    move[:, 2] += (centre - middle).real, (centre - middle).imag
    turned = cv2.warpAffine(pixels, move, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    down, across = np.ogrid[: size[1], : size[0]]
    inside = radius - np.hypot(across - centre.real, down - centre.imag)
    opacity = (inside / (1 + rng.uniform(0, 0.2) * radius)).clip(0, 1)[..., None]
    window += opacity * (turned * np.float32(rng.uniform(0.5, 1.3)) - window)


def scene(photos, rng):
    """A picture, and the centre and height of each face in it."""
    canvas, faces, taken = background(photos, rng), [], []
    largest = rng.choice([30, 100, LARGEST])  # a large face hides much of the background
    for height in sorted(SMALLEST * (largest / SMALLEST) ** rng.random(50) ** 2)[::-1]:
        centre = complex(*rng.uniform(0.45 * height, SIDE - 0.45 * height, 2))
        radius = height * rng.uniform(0.6, 1.3)
        if rng.random() < 0.4 or any(abs(centre - at) < radius + room for at, room in taken):
            continue
        taken.append((centre, 0.6 * height))
        if rng.random() < 0.4:  # or the head would learn to look for round cut-outs
            paste(canvas, scrap(photos, 60, rng), 30 + 30j, radius / 30, centre, radius, rng)
            continue
        pixels, middle, own = photos[rng.integers(len(photos))]
        mirrored = pixels[:, ::-1], len(pixels) - 1 - middle.conjugate()
        pixels, middle = mirrored if rng.random() < 0.5 else (pixels, middle)
        paste(canvas, pixels, middle, height / own, centre, radius, rng)
        faces.append((centre, height))
    return worn(canvas, rng), faces


def worn(canvas, rng):
    """As a poor camera or an old print might show it."""
    if rng.random() < 0.5:  # or the head would lean on the colour of skin
        canvas = cv2.cvtColor(cv2.cvtColor(canvas, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    if rng.random() < 0.3:
        canvas = cv2.GaussianBlur(canvas, (0, 0), rng.uniform(0.3, 0.8))
    contrast = rng.uniform(0.35, 1.15)
    gains = (contrast * rng.uniform(0.88, 1.12, 3)).astype(np.float32)
    canvas = canvas * gains + np.float32(rng.random() ** 3 * max(0, 1 - contrast) * 200)
    if rng.random() < 0.3:
        canvas += rng.uniform(1, 4) * rng.standard_normal((SIDE, SIDE, 1), np.float32)
    return canvas.clip(0, 255).astype(np.uint8)
