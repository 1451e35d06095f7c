"""Write a trained network as ONNX, so that using it needs no PyTorch."""

import io
import warnings

import torch

from tabiya.training.loop import Batch, Learnable, as_tensors


def exported(model: Learnable, example: Batch) -> bytes:
    """Return the ONNX model. It takes any batch size, and sequences of any length."""
    tensors, file = as_tensors(example), io.BytesIO()
    axes = {name: {0: f"{name}_rows"} for name in model.inputs}
    for name in axes.keys() & model.sequences:
        axes[name][1] = "steps"
    with warnings.catch_warnings():
        # PyTorch's newer exporter cannot write a plain RNN, and stores the source's paths.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            model.eval(),
            tuple(tensors[name] for name in model.inputs),
            file,  # type: ignore[arg-type]
            input_names=list(model.inputs),
            output_names=["output"],
            dynamic_axes=axes,
            dynamo=False,
        )
    return file.getvalue()
