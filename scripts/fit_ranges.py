"""Rebuilds src/facegauge/data/sface_ranges.json: what each of SFace's 8-bit layers may be fed.

Measured on 400 LFW photos, each also badly framed and badly exposed, and then widened a little for
photos unlike these.
"""

import cmath
import json
import os

import numpy as np

from facegauge.models.quantisation import quantised_layers
from facegauge.models.registry import DEFAULT_MODEL
from facegauge.models.runtime import adapt, runtime
from facegauge.vision import FaceFinder, Photo
from facegauge.vision.face import FRAME_SIDE
from facegauge.vision.geometry import Square
from scripts import datasets

OUT = datasets.ROOT / "src/facegauge/data/sface_ranges.json"
SEED, PHOTOS, HEADROOM = 2027, 400, 0.05
LAST_CHANNELS = 1024  # the final product takes this many channels, flattened


def frames(finder, rng):
    for path in rng.choice(datasets.photos_of("lfw"), PHOTOS, replace=False):
        photo = Photo(path)
        for outline in finder.locate(photo)[:1]:
            yield photo.warp(outline.to_frame, FRAME_SIDE)
            centre = complex(FRAME_SIDE, FRAME_SIDE) / 2 + cmath.rect(15, rng.uniform(0, 7))
            askew = Square(centre, FRAME_SIDE * rng.uniform(0.7, 1.4), rng.normal(0, 0.2))
            frame = photo.warp(outline.to_frame.then(askew.to_patch(FRAME_SIDE)), FRAME_SIDE)
            noise = rng.normal(0, rng.uniform(0, 12), frame.shape)
            yield (frame * rng.uniform(0.2, 1.8) + noise).clip(0, 255).astype(np.uint8)


def widened(limits):
    """A channel that was quiet here may not be elsewhere, so each gets at least the usual range."""
    usual = np.median(limits, axis=1)
    low, high = np.minimum(limits[0], usual[0]), np.maximum(limits[1], usual[1])
    return np.array([low, high]) + np.outer((-HEADROOM, HEADROOM), high - low)


def main():
    os.environ["FACEGAUGE_PRECISION"] = "f32"  # so that the last ranges play no part
    finder, (openvino, core) = FaceFinder(models=datasets.MODELS), runtime()
    model = adapt(openvino, core.read_model(finder.paths[-1]), DEFAULT_MODEL.expects, ())
    model.add_outputs([layer.input_value(0) for layer in quantised_layers(model)])
    network = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    seen = []
    for frame in frames(finder, np.random.default_rng(SEED)):
        _, *inputs = network(frame[None]).values()
        channels = (each.reshape(min(each.shape[1], LAST_CHANNELS), -1) for each in inputs)
        seen.append([(each.min(axis=1), each.max(axis=1), each.mean(axis=1)) for each in channels])
    layers = (np.array(layer) for layer in zip(*seen, strict=True))
    ranges = [
        np.vstack([widened([each[:, 0].min(axis=0), each[:, 1].max(axis=0)]), each[:, 2].mean(0)])
        for each in layers
    ]
    OUT.write_text(json.dumps([each.round(3).tolist() for each in ranges]).replace(" ", "") + "\n")
    print(f"Wrote {OUT}")


if __name__ == "__main__":
    main()
