"""Rebuilds src/facegauge/data/rotation_head.json, which lets one scan see faces any way up.

YuNet's own heads answer only to upright faces, but its inner layers respond to all. For each of its
grids, this fits a small network on those layers. It needs PyTorch, which the `fit` extra installs.
"""

import json

import numpy as np
import torch
from torch import nn

from facegauge.models.runtime import Input, adapt, read_model, runtime
from facegauge.vision import FaceFinder
from facegauge.vision.detector import GRIDS, ROTATION_HEAD
from scripts import datasets, scenes

SEED, PHOTOS, SCENES, EPOCHS, BATCH = 2027, 5000, 9000, 8, 8
CHANNELS = 32
FACE_WEIGHT = 4  # a missed face costs this many false hints


def targets(grid, faces):
    """For each cell: 1 at a face of this grid's sizes, 0 away from faces, -1 if either will do."""
    cells = (np.arange(scenes.SIDE // grid.stride) + 0.5) * grid.stride
    places = cells + cells[:, None] * 1j
    wanted = np.zeros(places.shape, np.int8)
    for centre, height in faces:
        if height >= grid.smallest / 1.5:  # a hint within a larger face costs nothing
            wanted[abs(places - centre) <= max(0.4 * height, 1.2 * grid.stride)] = -1
    for centre, height in faces:
        if grid.smallest <= height <= grid.largest:
            wanted.flat[abs(places - centre).argmin()] = 1
    return wanted


def examples(finder, rng):
    """For each grid, YuNet's layers in every scene, and the targets."""
    photos, (openvino, core) = scenes.portraits(finder, PHOTOS, rng), runtime()
    model = read_model(finder.paths[0])
    model.add_outputs([name for grid in GRIDS for name in grid.features])
    model = adapt(openvino, model, Input(size=scenes.SIDE, channels="BGR"), ())
    network = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})

    def example(number):
        pixels, faces = scenes.scene(photos, np.random.default_rng([SEED, number]))
        outputs = network.create_infer_request().infer(pixels[None])
        layers = (np.vstack([outputs[name][0] for name in grid.features]) for grid in GRIDS)
        return [
            (torch.from_numpy(each).permute(1, 2, 0).half().contiguous(), targets(grid, faces))
            for grid, each in zip(GRIDS, layers, strict=True)
        ]

    return zip(*finder.map(example, range(SCENES)), strict=True)


def new_head(inputs):
    """Two of YuNet's own kind of block, and a last 1×1 convolution to the log-odds."""
    layers = []
    for channels in (inputs, CHANNELS):
        layers += [
            nn.Conv2d(channels, CHANNELS, 1),
            nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1, groups=CHANNELS),
            nn.ReLU(),
        ]
    layers.append(nn.Conv2d(CHANNELS, 1, 1))
    nn.init.constant_(layers[-1].bias, -4)  # nearly every cell is empty
    return nn.Sequential(*layers).to(memory_format=torch.channels_last)


def fitted(pairs):
    """The weights and biases of each convolution."""
    spread = torch.stack([layers for layers, _ in pairs[:100]]).float().std((0, 1, 2)) + 0.05
    head = new_head(len(spread))
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.02)
    batches = torch.cat([torch.randperm(len(pairs)) for _ in range(EPOCHS)]).split(BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, len(batches), pct_start=0.1)
    for batch in batches:
        layers, wanted = zip(*(pairs[number] for number in batch.tolist()), strict=True)
        wanted = torch.from_numpy(np.stack(wanted))
        log_odds = head(torch.stack(layers).float().div_(spread).permute(0, 3, 1, 2))[:, 0]
        # A face counts as seen if its own cell or one beside it answers.
        nearby = nn.functional.max_pool2d(log_odds, 3, 1, 1)
        misses = nn.functional.softplus(-(nearby + log_odds)[wanted == 1] / 2).sum()
        loss = FACE_WEIGHT * misses + nn.functional.softplus(log_odds[wanted == 0]).sum()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    head[0].weight.data /= spread[:, None, None]
    return [
        {"weights": rounded(layer.weight.flatten(1)), "bias": rounded(layer.bias)}
        for layer in head
        if isinstance(layer, nn.Conv2d)
    ]


def rounded(values):
    return values.detach().double().numpy().round(4).tolist()


def main():
    torch.manual_seed(SEED)
    finder = FaceFinder(models=datasets.MODELS)
    heads = [fitted(pairs) for pairs in examples(finder, np.random.default_rng(SEED))]
    ROTATION_HEAD.write_text(json.dumps(heads, separators=(",", ":")) + "\n")
    print(f"Wrote {ROTATION_HEAD}")


if __name__ == "__main__":
    main()
