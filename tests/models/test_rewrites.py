"""The rewritten and narrowed networks against the files as their makers wrote them."""

import numpy as np
import pytest
from scipy.signal import correlate

from facegauge.models import quantisation, rewrites
from facegauge.models.runtime import Input, adapt, read_model, runtime
from facegauge.vision import Photo
from facegauge.vision.detector import added_heads


def outputs_of(model, given):
    compiled = runtime()[1].compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    return compiled(given)


def test_joined_heads_hold_what_the_twelve_outputs_and_our_own_head_do(finder, demo):
    openvino, _ = runtime()
    pixels = np.ascontiguousarray(Photo(demo["hopper"]).fitted(256)[None, :192, :128])
    expects, grids = Input(size=128, height=192, channels="BGR"), added_heads()
    plain = read_model(finder.paths[0])
    plain.add_outputs([name for grid in grids for name in grid.features])
    apart = outputs_of(adapt(openvino, plain, expects, ()), pixels)
    anchors = outputs_of(adapt(openvino, read_model(finder.paths[0]), expects, grids), pixels)[0][0]
    anchors[:, :2] = 1 / (1 + np.exp(-anchors[:, :2]))
    expected = np.vstack([np.hstack([apart[name][0] for name in grid.outputs]) for grid in grids])
    np.testing.assert_allclose(anchors[:, :-1], expected, atol=1e-4)

    def our_head(grid):
        values = np.vstack([apart[name][0] for name in grid.features])
        for number, layer in enumerate(grid.added):
            bias = np.frombuffer(layer.bias, np.float32)[:, None, None]
            weights = np.frombuffer(layer.weights, np.float32).reshape(len(bias), -1)
            if number % 2:
                pairs = zip(values, weights.reshape(-1, 3, 3), strict=True)
                values = (np.array([correlate(*pair, "same") for pair in pairs]) + bias).clip(0)
            else:
                values = np.tensordot(weights, values, 1) + bias
        return values.ravel()

    np.testing.assert_allclose(anchors[:, -1], np.hstack([*map(our_head, grids)]), atol=1e-3)


def test_threads_that_first_read_weights_together_do_not_deadlock(python, finder):
    program = """
import sys, threading
from facegauge.models.runtime import read_model
nodes = read_model(sys.argv[1]).get_ordered_ops()
constant = next(node for node in nodes if node.get_type_name() == "Constant")
sys.setswitchinterval(1e-6)
waiting = True
def read():
    while waiting:
        pass
    constant.get_data()
threads = [threading.Thread(target=read) for _ in range(4)]
for thread in threads:
    thread.start()
waiting = False
constant.get_data()
for thread in threads:
    thread.join()
print('all read')
"""
    assert python(program, finder.paths[1]).strip() == "all read"


@pytest.mark.parametrize("as_convolution", [False, True])
def test_eight_bit_sums_do_not_overflow_at_the_ends_of_their_ranges(monkeypatch, as_convolution):
    monkeypatch.setattr(quantisation, "_SHALLOW", 0)
    openvino, _ = runtime()
    op, rng = openvino.opset13, np.random.default_rng(0)
    weights = rng.uniform(0.8, 1, (16, 64)).astype(np.float32)
    weights[::2] *= -1
    given = op.parameter([1, 64], np.float32)
    model = openvino.Model([op.matmul(given, weights, False, True)], [given])
    if as_convolution:
        rewrites.product_as_convolution(openvino, model)
    quantisation.quantise(openvino, model, [np.repeat([[-1], [3], [0.5]], 64, axis=1)])
    for value in (-1, 3):
        inputs = np.full((1, 64), value, np.float32)
        np.testing.assert_allclose(outputs_of(model, inputs)[0], inputs @ weights.T, rtol=0.01)
