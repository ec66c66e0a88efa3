"""Rebuilds src/facegauge/data/rotation_head.json, which lets one scan see faces any way up.

YuNet's own heads answer only to upright faces, but its inner layers respond to all. For each of its
grids, this fits a logistic regression on those layers. The scenes are made from LFW: faces at
random sizes and angles, on a patchwork of the photos' backgrounds.
"""

import json

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from facegauge.models.runtime import Input, adapt, read_model, runtime
from facegauge.vision import FaceFinder, Photo
from facegauge.vision.detector import GRIDS, ROTATION_HEAD
from scripts import datasets

SEED, PHOTOS, SCENES, SIDE = 2027, 1200, 1500, 384
SMALLEST, LARGEST = 10, 300  # heights of the faces, in pixels


def portraits(finder, rng):
    """The pixels and box of LFW photos that show one face only."""
    for path in rng.choice(datasets.photos_of("lfw"), PHOTOS, replace=False):
        photo = Photo(path)
        if len(faces := finder.locate(photo)) == 1:
            yield photo.pixels, faces[0].box


def background(photos, rng):
    """Strips from beside and below the faces, in patches of one random size."""
    side = int(rng.choice([24, 32, 48, 64, 128]))

    def patch():
        pixels, _ = photos[rng.integers(len(photos))]
        along = rng.integers(190)
        top, left = [(along, 5), (along, 185), (190, along)][rng.integers(3)]
        piece = np.rot90(pixels[top : top + 60, left : left + 60], rng.integers(4))
        return cv2.resize(piece, (side, side), interpolation=cv2.INTER_AREA)

    count = range(SIDE // side)
    canvas = np.vstack([np.hstack([patch() for _ in count]) for _ in count]).astype(np.float32)
    if rng.random() < 0.25:  # a plain wall
        canvas[:] = canvas[0, 0]
    if rng.random() < 0.4:  # something like leaves, gravel or cloth
        grain = cv2.resize(rng.normal(size=(rng.integers(40, SIDE),) * 2), (SIDE, SIDE))
        canvas *= 1 + rng.uniform(0.1, 0.6) * grain[..., None]
    return canvas


def paste(canvas, pixels, box, centre, height, rng):
    """Lays a round cut-out of a portrait on the canvas, at any angle."""
    zoom = height / (box.y1 - box.y0)
    pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    middle = box.centre * zoom
    angle = rng.uniform(0, 360) if rng.random() < 0.6 else 90.0 * rng.integers(4)
    move = cv2.getRotationMatrix2D((middle.real, middle.imag), angle, 1)
    move[:, 2] += (centre - middle).real, (centre - middle).imag
    disc = np.zeros(pixels.shape[:2], np.uint8)
    radius = round(height * rng.uniform(0.6, 1.3))
    cv2.circle(disc, (round(middle.real), round(middle.imag)), radius, 1, -1)
    inside = cv2.warpAffine(disc, move, (SIDE, SIDE)) > 0
    turned = cv2.warpAffine(pixels, move, (SIDE, SIDE), flags=cv2.INTER_CUBIC)
    canvas[inside] = turned[inside] * rng.uniform(0.5, 1.15)


def scene(photos, rng):
    """A picture, and the centre and height of each face in it."""
    canvas, faces = background(photos, rng), []
    for height in sorted(SMALLEST * (LARGEST / SMALLEST) ** rng.random(30) ** 2)[::-1]:
        centre = complex(*rng.uniform(0.45 * height, SIDE - 0.45 * height, 2))
        free = all(abs(centre - other) > 1.3 * height + 0.6 * size for other, size in faces)
        if free and rng.random() < 0.6:
            paste(canvas, *photos[rng.integers(len(photos))], centre, height, rng)
            faces.append((centre, height))
    if rng.random() < 0.6:  # or the head would lean on the colour of skin
        canvas[:] = canvas.mean(axis=2, keepdims=True)
    return (canvas * rng.uniform(0.5, 1.1)).clip(0, 255).astype(np.uint8), faces


def examples(grid, layers, faces, rng, head):
    """What the head reads at the faces of this grid's sizes, and at cells without one.

    Given an earlier `head`, half of those cells are the ones that it gets most wrong.
    """
    padded = np.pad(np.concatenate(layers, 1)[0].transpose(1, 2, 0), ((1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (0, 1))
    cells = windows.transpose(0, 1, 3, 4, 2).reshape(-1, 9 * padded.shape[2])
    down, across = np.divmod(np.arange(len(cells)), len(windows))
    places = (across + 0.5 + (down + 0.5) * 1j) * grid.stride
    empty, hits = np.ones(len(cells), bool), []
    for centre, height in faces:
        if grid.smallest / 1.5 <= height <= grid.largest * 1.5:
            empty &= abs(places - centre) > max(0.5 * height, 1.5 * grid.stride)
        if grid.smallest <= height <= grid.largest:
            hits.append(abs(places - centre).argmin())
    misses = rng.permutation(np.flatnonzero(empty))
    if head:
        misses = np.r_[misses[np.argsort(-(cells @ head[0])[misses])[:12]], misses]
    return cells[hits], cells[misses[:24]]


def fitted(pairs):
    """The kernel and the bias of a logistic regression."""
    hits, misses = (np.vstack(each) for each in zip(*pairs, strict=True))
    values = np.vstack([hits, misses])
    mean, spread = values.mean(0), values.std(0) + 0.05
    regression = LogisticRegression(C=0.005, class_weight="balanced", max_iter=200)
    regression.fit((values - mean) / spread, np.arange(len(values)) < len(hits))
    kernel = regression.coef_[0] / spread
    return kernel.astype(np.float32), float(regression.intercept_[0] - kernel @ mean)


def main():
    rng, finder = np.random.default_rng(SEED), FaceFinder(models=datasets.MODELS)
    photos, (openvino, core) = list(portraits(finder, rng)), runtime()
    model = read_model(finder.paths[0])
    model.add_outputs([name for grid in GRIDS for name in grid.features])
    model = adapt(openvino, model, Input(size=SIDE, channels="BGR"), ())
    network = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    seen, heads = {grid: [] for grid in GRIDS}, dict.fromkeys(GRIDS)
    for _ in range(2):  # the second round learns from the first one's mistakes
        for _ in range(SCENES):
            pixels, faces = scene(photos, rng)
            outputs = network(pixels[None])
            for grid in GRIDS:
                layers = [outputs[name] for name in grid.features]
                seen[grid].append(examples(grid, layers, faces, rng, heads[grid]))
        heads = {grid: fitted(seen[grid]) for grid in GRIDS}
    written = [
        {"bias": round(bias, 3), "kernel": kernel.astype(float).round(4).tolist()}
        for kernel, bias in heads.values()
    ]
    ROTATION_HEAD.write_text(json.dumps(written).replace(" ", "") + "\n")
    print(f"Wrote {ROTATION_HEAD}")


if __name__ == "__main__":
    main()
