"""Tabiya answers questions about chess with evidence and honest error bars.

This file is the whole public API. Names load on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tabiya.runtime.errors import InputError as InputError
from tabiya.runtime.errors import TabiyaError as TabiyaError
from tabiya.runtime.version import __version__ as __version__

_MODULES: dict[str, list[str]] = {}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = ["InputError", "TabiyaError", *_HOMES]

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tabiya' has no attribute {name!r}")
        return getattr(import_module(f"tabiya.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
