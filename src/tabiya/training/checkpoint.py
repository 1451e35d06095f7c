"""A model, its optimiser and a record of the run so far, in one safetensors file."""

from pathlib import Path

import safetensors.torch
import torch

from tabiya.runtime.storage.files import write_bytes
from tabiya.runtime.storage.formats import current_tensor_name
from tabiya.training.record import RECORD_KEY, damaged_if_unreadable

_OPTIMISER = "optimiser."


def save_checkpoint(
    path: Path, model: torch.nn.Module, optimiser: torch.optim.Optimizer, record: str
) -> None:
    tensors = dict(model.state_dict())
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"{_OPTIMISER}{index}.{name}": tensor for name, tensor in state.items()}
    packed = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    write_bytes(path, safetensors.torch.save(packed, {RECORD_KEY: record}), durable=True)


def load_checkpoint(path: Path, model: torch.nn.Module, optimiser: torch.optim.Optimizer) -> None:
    """Restore both in place. The optimiser keeps the settings that it was made with."""
    with damaged_if_unreadable(path):
        tensors = safetensors.torch.load(path.read_bytes())
        states: dict[int, dict[str, torch.Tensor]] = {}
        for key in [key for key in tensors if key.startswith(_OPTIMISER)]:
            _, index, name = key.split(".")
            states.setdefault(int(index), {})[name] = tensors.pop(key)
        model.load_state_dict({current_tensor_name(k): v for k, v in tensors.items()})
        optimiser.load_state_dict(optimiser.state_dict() | {"state": states})
