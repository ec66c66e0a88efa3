"""Runs a network's deep pointwise layers in 8-bit arithmetic, which takes a third off SFace's time.

Each channel has its own measured range, folded into the weights. One range for a whole layer, the
usual way, would move the embeddings several times as far.
"""

from typing import Any

import numpy as np

from facegauge.arrays import Floats
from facegauge.models.rewrites import fold_constants

_SHALLOW = 2  # the first layers would add much of the error and little of the gain


def quantised_layers(model: Any) -> list[Any]:
    """The deep 1×1 convolutions and the final matrix product, in order."""
    return [
        node
        for node in model.get_ordered_ops()
        if node.get_type_name() == "MatMul"
        or (node.get_type_name() == "Convolution" and list(node.input(1).get_shape())[2:] == [1, 1])
    ][_SHALLOW:]


def quantise(openvino: Any, model: Any, ranges: list[Floats]) -> None:
    """Rewrites `model` in place, given each layer's least, greatest and mean input by channel."""
    op = openvino.opset13
    fold_constants(openvino, model)

    def constant(values: Any) -> Any:
        return op.constant(np.asarray(values, np.float32))

    for layer, limits in zip(quantised_layers(model), ranges, strict=True):
        stored = layer.input_value(1).get_node().get_data()
        weights, tail = stored.reshape(len(stored), -1), stored.shape[2:]
        low, high, mean = np.repeat(limits, weights.shape[1] // limits.shape[1], axis=1)
        # An input x becomes the byte (x - low) / unit; the weights and an offset undo that.
        unit = (high - low) / 255
        scaled = weights * unit
        # CPUs without VNNI add neighbouring products in 16 bits, so each pair must fit a byte too.
        pairs = scaled[:, ::2] + scaled[:, 1::2]
        step = np.abs(np.hstack([scaled, pairs])).max(axis=1).clip(1e-12) / 127
        whole = np.round(scaled / step[:, None])
        offset = weights @ mean - step * (whole @ ((mean - low) / unit))  # exact at the mean

        edges = (constant(each.reshape(1, -1, *tail)) for each in (low, high))
        inputs = op.fake_quantize(layer.input_value(0), *edges, constant(0), constant(255), 256)
        signed = op.convert(op.constant(whole.astype(np.int8).reshape(stored.shape)), "f32")
        readers = list(layer.output(0).get_target_inputs())
        layer.input(0).replace_source_output(inputs.output(0))
        layer.input(1).replace_source_output(
            op.multiply(signed, constant(step.reshape(-1, 1, *tail))).output(0)
        )
        shifted = op.add(layer, constant(offset.reshape(1, -1, *tail)))
        for reader in readers:
            reader.replace_source_output(shifted.output(0))
