"""Tiny real ONNX networks, and cards for them."""

import json

import numpy as np
from onnx import TensorProto, helper, numpy_helper, save

from facegauge.models.download import SFACE
from scripts.datasets import MODELS

SFACE_CARD = {"file": str(MODELS / SFACE.file), "size": 112, "mean": 0, "scale": 1}


def write_network(path, *, shape=(3, 16, 16), length=8, seed=0, gain=1.0):
    """Projects its first pixels at random, and returns the matrix that it multiplies by."""
    taken = 768
    matrix = gain * np.random.default_rng(seed).normal(size=(taken, length)).astype("f4")
    constants = {"matrix": matrix, "start": [0], "end": [taken], "axis": [1]}
    graph = helper.make_graph(
        [
            helper.make_node("Flatten", ["pixels"], ["flat"]),
            helper.make_node("Slice", ["flat", "start", "end", "axis"], ["first"]),
            helper.make_node("MatMul", ["first", "matrix"], ["embedding"]),
        ],
        "toy",
        [helper.make_tensor_value_info("pixels", TensorProto.FLOAT, ["batch", *shape])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, ["batch", length])],
        [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()],
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)]), path)
    return matrix


def write_card(path, **changes):
    """A card for toy.onnx beside it; a change to None leaves that key out."""
    fields = {"name": "toy", "file": "toy.onnx", "size": 16, "channels": "RGB"}
    fields |= {"mean": 127.5, "scale": 128} | changes
    lines = [f"{key} = {json.dumps(value)}" for key, value in fields.items() if value is not None]
    path.write_text("\n".join(lines) + "\n")
    return path


def write_toy(folder, **network):
    """A network and its card; returns the card."""
    folder.mkdir(exist_ok=True)
    write_network(folder / "toy.onnx", **network)
    return write_card(folder / "toy.toml")


def other_facenet(folder, *, seed=0):
    """A folder of models whose FaceNet, under the maker's file name, has other weights."""
    folder.mkdir()
    for path in MODELS.iterdir():
        if path.suffix != ".pb":
            (folder / path.name).symlink_to(path)
    write_network(folder / "facenet512_weights.onnx", shape=(160, 160, 3), length=512, seed=seed)
    return folder
