"""The optional parts of an installation, and how to get each."""

from importlib.util import find_spec
from typing import Literal

from tabiya.runtime.errors import InputError

Extra = Literal["train", "llm", "cluster"]

# What each is for, and the packages that it brings.
EXTRAS: dict[Extra, tuple[str, tuple[str, ...]]] = {
    "train": ("Training needs PyTorch", ("torch",)),
    "llm": ("A language model needs PyTorch and Transformers", ("torch", "transformers")),
    "cluster": ("A cluster needs Dask", ("distributed",)),
}


def require(extra: Extra) -> None:
    purpose, packages = EXTRAS[extra]
    if not all(map(find_spec, packages)):
        raise InputError(
            f"{purpose}, from the extra tabiya[{extra}]. Run `pip install {' '.join(packages)}`, "
            f"or, in Tabiya's folder, `pip install '.[{extra}]'`."
        )
