"""Where PyTorch computes."""

import torch

from tabiya.runtime.errors import InputError


def choose_device(name: str | None) -> torch.device:
    """Return the device of that name. Without one, choose a GPU if there is any."""
    if name is None:
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        torch.zeros(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f'PyTorch cannot use the device "{name}" here. Try cpu, cuda, cuda:1 or mps.'
        ) from error
    return torch.device(name)
