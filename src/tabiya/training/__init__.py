"""What all training shares. Only this package and the learners above it import PyTorch."""

from importlib.util import find_spec

from tabiya.runtime.errors import InputError


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError(
            "Training needs PyTorch. Install it with `pip install torch`, or, in Tabiya's folder, "
            "with `pip install '.[train]'`."
        )
