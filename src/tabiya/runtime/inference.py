"""Run ONNX models."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnxruntime.capi import onnxruntime_pybind11_state as _native

from tabiya.runtime.storage.formats import current_tensor_name

# What a damaged model raises. ONNX Runtime's own errors have no common base but `Exception`.
MODEL_ERRORS: tuple[type[Exception], ...] = (
    ValueError,
    *(k for k in vars(_native).values() if isinstance(k, type) and issubclass(k, Exception)),
)
_ONLY_FATAL = 4  # Any other failure is raised, and need not be logged too.


def open_session(model: bytes) -> Any:
    """Load a model for one thread, since workers share the cores, or for a GPU build's GPU."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _ONLY_FATAL
    installed = onnxruntime.get_available_providers()
    providers = [p for p in ("CUDAExecutionProvider", "CPUExecutionProvider") if p in installed]
    return onnxruntime.InferenceSession(model, options, providers, enable_fallback=False)


class OnnxModel:
    """An exported network with one output, which takes its inputs by name."""

    def __init__(self, model: bytes) -> None:
        self._session = open_session(model)
        self._inputs = [each.name for each in self._session.get_inputs()]

    def __call__(self, arrays: Mapping[str, NDArray[Any]]) -> NDArray[np.float32]:
        feed = {name: arrays[current_tensor_name(name)] for name in self._inputs}
        [output] = self._session.run(None, feed)
        return np.asarray(output)
