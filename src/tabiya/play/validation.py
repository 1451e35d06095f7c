"""The base class of a spec's parts, and the words for mistakes in them."""

import os
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, ValidationError, WrapValidator
from pydantic_core import ErrorDetails

from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.parameters import plain_numbers

if TYPE_CHECKING:  # The type checker needs this class by its name, which is private to pydantic.
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)

MAX_COMPLAINTS = 8


class _CheckedCall(ModelMetaclass):
    """Makes a call such as `Rules(max_plies=0)` raise `InputError`.

    An `__init__` would not do: pydantic also calls that for each table of a file, where a mistake
    must reach the file's reader with its full location.
    """

    def __call__(cls: Any, **keys: Any) -> Any:  # noqa: N805 (a metaclass)
        try:
            return super().__call__(**toml_values(keys))
        except ValidationError as error:
            part = cls.__name__ + (f' "{keys["name"]}"' if "name" in keys else "")
            complaints = []
            for details in error.errors()[:MAX_COMPLAINTS]:
                place, cause = ", ".join([part, *map(str, details["loc"])]), cause_of(details)
                if details["type"] == "extra_forbidden" and len(details["loc"]) == 1:
                    cause += f" {suggestion(str(details['loc'][0]), cls.model_fields)}"
                complaints.append(f"{place}: {cause}")
            raise InputError("\n  ".join(complaints)) from None


class Settings(BaseModel, metaclass=_CheckedCall):
    """A table of a spec. Unknown keys are mistakes, and text is never read as a number."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def toml_values(value: Any) -> Any:
    """Turn NumPy's numbers, tuples and paths into the values that a TOML file would hold."""
    value = plain_numbers(value)
    if isinstance(value, dict):
        return {key: toml_values(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(toml_values, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def or_else_say(cure: str) -> WrapValidator:
    """Give a key that takes several types one message, where pydantic has one for each type."""

    def validate(value: Any, handler: Any) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(cure) from None

    return WrapValidator(validate)


def cause_of(details: ErrorDetails) -> str:
    """Put one of pydantic's errors into a sentence, without its place."""
    match details["type"]:
        case "extra_forbidden":
            return "unknown key."
        case "missing":
            return "this is missing."
        case "value_error":
            return f"{details['ctx']['error']}."
    wanted = details["msg"].replace("Input should", "it should").replace("'", '"')
    return f"{wanted}, not {shown(details['input'])}."


def shown(value: Any) -> str:
    """Write a value for a message as TOML would, and cut it short if it is long."""
    text = f'"{value}"' if isinstance(value, str) else str(value).lower()
    return text if len(text) <= 60 else f"{text[:57]}..."
