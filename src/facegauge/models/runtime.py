"""Runs a network on OpenVINO. No other module imports the runtime."""

import importlib
import json
import os
import platform
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from facegauge.arrays import Floats, Pixels
from facegauge.errors import ModelError
from facegauge.models import quantisation, rewrites
from facegauge.models.compile_cache import CompileCache

_CONVERTER = "openvino.tools.ovc"
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_importing = threading.Lock()


@dataclass(frozen=True, slots=True, kw_only=True)
class Input:
    """What a network expects: `(pixel - mean) / scale`, in this size, order and layout."""

    size: int  # the side of a square input, or else its width
    height: int | None = None
    channels: Literal["RGB", "BGR"] = "RGB"
    layout: Literal["NCHW", "NHWC"] = "NCHW"
    mean: float | tuple[float, float, float] = 0.0
    scale: float | tuple[float, float, float] = 1.0

    @property
    def shape(self) -> tuple[int, int]:
        return self.height or self.size, self.size


class Network:
    """A compiled network that takes RGB pixels. Safe to call from several threads."""

    def __init__(
        self,
        path: Path,
        expects: Input,
        *,
        cores: int,
        joined: Sequence[rewrites.Heads] = (),
        ranges: Path | None = None,
    ) -> None:
        """Runs one call at a time, spread over `cores` cores.

        `joined` names YuNet's heads, grid by grid, to have them back as one array.
        With measured `ranges`, an x86 CPU runs the deep layers in 8 bits.
        """
        with _importing:
            openvino, core = runtime()
        capabilities = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        exact = _held_to_32_bits()
        bf16 = "BF16" in capabilities and not exact
        settings = {
            # With more streams, OpenVINO 2026.5 gives wrong bf16 results for these weights.
            "NUM_STREAMS": 1,
            "INFERENCE_NUM_THREADS": cores,
            "INFERENCE_PRECISION_HINT": "bf16" if bf16 else "f32",
            "ENABLE_CPU_PINNING": False,
        }
        cpu = core.get_property("CPU", "FULL_DEVICE_NAME")
        ranges = ranges if _IS_X86 and not exact else None
        code = map(Path, (__file__, quantisation.__file__, rewrites.__file__))
        files = filter(None, (path, ranges, *code))
        recipe = (*(file.read_bytes() for file in files), expects, joined, settings)
        stored = CompileCache(*recipe, openvino.__version__, cpu, capabilities)
        compiled = None
        if blob := stored.read():
            with suppress(RuntimeError):  # OpenVINO refuses one made for other instructions
                compiled = core.import_model(blob, "CPU", settings)
        try:
            if compiled is None:
                model = adapt(openvino, read_model(path), expects, joined)
                if ranges:
                    if not bf16:  # with bf16, the product is the faster of the two
                        rewrites.product_as_convolution(openvino, model)
                    limits = [np.array(each, np.float32) for each in json.loads(ranges.read_text())]
                    quantisation.quantise(openvino, model, limits)
                compiled = core.compile_model(model, "CPU", settings)
                stored.write(compiled.export_model().getvalue())
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise ModelError(f"{path}: cannot run this model ({cause})") from error
        self._request = compiled.create_infer_request()
        self._input = self._request.get_input_tensor().data[0]
        self._busy = threading.Lock()

    def __call__(self, pixels: Pixels) -> list[Floats]:
        """Returns the outputs for one picture, without their batch axis.

        A picture that is smaller than the input gets black below it and to its right.
        """
        height, width = pixels.shape[:2]
        with self._busy:
            # Filling the request's own input is quicker than handing it a new one.
            self._input[:height, :width] = pixels
            self._input[height:] = self._input[:height, width:] = 0
            outputs = self._request.infer(share_outputs=True).to_tuple()
            return [output[0].copy() for output in outputs]


def read_model(path: Path) -> Any:
    """The network in a file, before any rewriting."""
    openvino, core = runtime()
    try:
        return core.read_model(path)
    except RuntimeError as error:
        if "DequantizeLinear" not in str(error):
            raise
    # Intel Macs get no OpenVINO that can unpack SFace's weights by itself.
    extension = importlib.import_module("openvino.frontend.onnx").ConversionExtension
    core = openvino.Core()
    core.add_extension(extension("DequantizeLinear", partial(rewrites.unpack_blocks, openvino)))
    return core.read_model(path)


def _held_to_32_bits() -> bool:
    # OpenVINO goes on claiming bf16 when oneDNN has been told to use fewer instructions.
    caps = (os.environ.get(f"{prefix}_MAX_CPU_ISA", "ALL") for prefix in ("ONEDNN", "DNNL"))
    return os.environ.get("FACEGAUGE_PRECISION") == "f32" or set(caps) != {"ALL"}


def adapt(openvino: Any, model: Any, expects: Input, joined: Sequence[rewrites.Heads]) -> Any:
    """Moves the input's conversion into the graph, where it runs without the GIL."""
    outputs = [rewrites.joined_heads(openvino, model, joined)] if joined else model.get_results()
    # Some exporters list weights as further inputs; only the first is the picture.
    model = openvino.Model(outputs, model.get_parameters()[:1])
    model.reshape([1, 3, *expects.shape] if expects.layout == "NCHW" else [1, *expects.shape, 3])
    adapter = openvino.preprocess.PrePostProcessor(model)
    adapter.input().tensor().set_element_type(openvino.Type.u8).set_layout(openvino.Layout("NHWC"))
    adapter.input().model().set_layout(openvino.Layout(expects.layout))
    steps = adapter.input().preprocess().custom(lambda pixels: rewrites.as_floats(openvino, pixels))
    if expects.channels == "BGR":
        steps.convert_layout(openvino.Layout(expects.layout)).reverse_channels()
    steps.mean(expects.mean).scale(expects.scale)
    return adapter.build()


@cache
def runtime() -> tuple[Any, Any]:
    """Imports OpenVINO without its model converter, whose import sends a usage event."""
    if "openvino" not in sys.modules:
        sys.modules[_CONVERTER] = None  # type: ignore[assignment]
        try:
            vars(importlib.import_module("openvino"))["__getattr__"] = _converter_on_demand
        finally:
            del sys.modules[_CONVERTER]
    openvino = importlib.import_module("openvino")
    importlib.import_module("openvino.passes")
    # The binding sets NumPy up on first use, and deadlocks if two threads get there together.
    openvino.opset13.constant(openvino.Tensor(np.zeros(1, np.float32)).data).get_data()
    return openvino, openvino.Core()


def _converter_on_demand(name: str) -> Any:
    """Keeps `openvino.convert_model` working for a host program that asks for it."""
    if name != "convert_model":
        raise AttributeError(f"module 'openvino' has no attribute {name!r}")
    return importlib.import_module(_CONVERTER).convert_model
