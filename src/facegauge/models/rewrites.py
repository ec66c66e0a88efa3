"""Restates parts of a network in forms that give the same values on faster kernels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from facegauge.arrays import Floats

_POINTWISE = {"strides": [1, 1], "pads_begin": [0, 0], "pads_end": [0, 0], "dilations": [1, 1]}
_SAME_SIZE = _POINTWISE | {"pads_begin": [1, 1], "pads_end": [1, 1]}


def unpack_blocks(openvino: Any, node: Any) -> list[Any]:
    """ONNX's DequantizeLinear with a scale per block, which OpenVINO before 2026.5 misreads."""
    values, scales, *zeros = (
        node.get_input(number).get_node().get_data().astype(np.float32)
        for number in range(node.get_input_size())
    )
    size, axis = node.get_attribute("block_size"), node.get_attribute("axis", 1)
    blocks = np.arange(values.shape[axis]) // size
    zero = zeros[0].take(blocks, axis) if zeros else 0
    return [openvino.opset13.constant((values - zero) * scales.take(blocks, axis)).output(0)]


def fold_constants(openvino: Any, model: Any) -> None:
    """Unpacks the weights, so that each layer reads one constant."""
    folding = openvino.passes.Manager()
    folding.register_pass(openvino.passes.ConstantFolding())
    folding.run_passes(model)


def as_floats(openvino: Any, pixels: Any) -> Any:
    """Converts bytes to floats where they lie, pixel by pixel, as the first layer reads them.

    Left to itself, OpenVINO parts the channels, converts them and joins them again, which takes an
    eighth of YuNet's time. It cannot move the flat array's ReLU, which changes no value.
    """
    op = openvino.opset13
    flat = op.reshape(pixels, np.array([1, -1]), special_zero=False)
    floats = op.relu(op.convert(flat, "f32"))
    return op.reshape(floats, np.array(pixels.shape), special_zero=False).output(0)


class Convolution(NamedTuple):
    """One layer's fitted values, as float32. A row of weights for each output channel."""

    weights: bytes
    bias: bytes


@dataclass(frozen=True, slots=True)
class Heads:
    """What to read from one of YuNet's three grids."""

    outputs: tuple[str, ...]  # the names of its own outputs
    features: tuple[str, ...]  # the names of the layers that our added head reads
    added: tuple[Convolution, ...]  # its layers: 1×1, then by turns 3×3 per channel and 1×1


def joined_heads(openvino: Any, model: Any, grids: Sequence[Heads]) -> Any:
    """YuNet's outputs as one array: a row per anchor, grid by grid, and its heads side by side.

    Each head is a 1×1 and a 3×3 convolution of as few as one channel, which OpenVINO runs slowly;
    together they make one of each. Scores come out before their sigmoid. The last column is
    the head that we add.
    """
    op = openvino.opset13
    fold_constants(openvino, model)
    layers = {name: node for node in model.get_ops() for name in node.output(0).get_names()}
    rows = []
    for grid in grids:
        # Backwards from each output: a bias, the 3×3, another bias, the 1×1.
        last_biases = [_last_sum(model.output(name).node) for name in grid.outputs]
        spatial = [_source(node) for node in last_biases]
        first_biases = [_source(node) for node in spatial]
        pointwise = [_source(node) for node in first_biases]
        mixed = op.convolution(pointwise[0].input_value(0), _weights(pointwise, 0), **_POINTWISE)
        mixed = op.add(mixed, _weights(first_biases, 1))
        kernels = np.concatenate([_weights([node], 0).reshape(-1, 1, 1, 3, 3) for node in spatial])
        spread = op.group_convolution(mixed, kernels, **_SAME_SIZE)
        added = _added_head(op, [layers[name] for name in grid.features], grid)
        cells = op.concat([op.add(spread, _weights(last_biases, 1)), added], 1)
        cells = op.transpose(cells, np.array([0, 2, 3, 1]))
        rows.append(op.reshape(cells, np.array([1, -1, len(kernels) + 1]), special_zero=False))
    return op.concat(rows, 1)


def _added_head(op: Any, features: Sequence[Any], grid: Heads) -> Any:
    """Builds the layers that scripts/fit_rotation_head.py fitted."""
    for number, layer in enumerate(grid.added):
        bias = np.frombuffer(layer.bias, np.float32).reshape(1, -1, 1, 1).copy()
        weights = np.frombuffer(layer.weights, np.float32).reshape(bias.size, -1, 1, 1)
        if number % 2:
            kernels = weights.reshape(-1, 1, 1, 3, 3).copy()
            features = [op.relu(op.group_convolution(*features, kernels, **_SAME_SIZE) + bias)]
        else:  # a convolution of each input, summed, spares joining the inputs first
            parts = zip(features, np.split(weights, len(features), axis=1), strict=True)
            first, *rest = (op.convolution(x, part.copy(), **_POINTWISE) for x, part in parts)
            features = [reduce(op.add, rest, first + bias)]
    return features[0]


def product_as_convolution(openvino: Any, model: Any) -> None:
    """Turns each matrix product into a 1×1 convolution, whose weights are packed only once."""
    op = openvino.opset13
    fold_constants(openvino, model)
    for product in model.get_ordered_ops():
        if product.get_type_name() == "MatMul":
            column = op.reshape(product.input_value(0), np.array([1, -1, 1, 1]), special_zero=False)
            mixed = op.convolution(column, _weights([product], 0)[..., None, None], **_POINTWISE)
            row = op.reshape(mixed, np.array([1, -1]), special_zero=False)
            product.output(0).replace(row.output(0))


def _source(node: Any) -> Any:
    return node.input_value(0).get_node()


def _last_sum(node: Any) -> Any:
    return node if node.get_type_name() == "Add" else _last_sum(_source(node))


def _weights(nodes: Sequence[Any], axis: int) -> Floats:
    return np.concatenate([node.input_value(1).get_node().get_data() for node in nodes], axis)
