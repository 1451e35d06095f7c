"""The options that an engine declares, and whether it would accept a value.

Stockfish ignores a bad value without a word, so every value is checked before it is sent.

>>> option = Option.parse("option name UCI_Elo type spin default 1350 min 1350 max 2850")
>>> option.text_for(2000)
'2000'
"""

import re
from dataclasses import dataclass
from typing import Self

from tabiya.runtime.errors import InputError

OptionValue = bool | int | float | str

_DECLARATION = re.compile(r"\s*option\s+name\s+(?P<name>.+?)\s+type\s+(?P<kind>\w+)(?P<rest>.*)")
_KEYWORD = re.compile(r"\s(default|min|max|var)(?=\s|$)")
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]+")


@dataclass(frozen=True)
class Option:
    name: str
    kind: str
    default: str = ""
    minimum: int | None = None
    maximum: int | None = None
    choices: tuple[str, ...] = ()

    @classmethod
    def parse(cls, line: str) -> Self | None:
        """Read an `option` line. Any other line gives None."""
        if not (found := _DECLARATION.match(line)):
            return None
        words = _KEYWORD.split(found["rest"])[1:]
        pairs = [(key, value.strip()) for key, value in zip(words[::2], words[1::2], strict=True)]
        numbers = {key: int(value) for key, value in pairs if _WHOLE_NUMBER.fullmatch(value)}
        return cls(
            name=found["name"],
            kind=found["kind"],
            default=dict(pairs).get("default", ""),
            minimum=numbers.get("min"),
            maximum=numbers.get("max"),
            choices=tuple(value for key, value in pairs if key == "var"),
        )

    def nearest(self, number: int) -> int:
        """Return the value in this option's range that is nearest to `number`."""
        if self.minimum is None or self.maximum is None:
            return number
        return max(self.minimum, min(number, self.maximum))

    def text_for(self, value: OptionValue) -> str:
        """Write `value` for `setoption`, or say why the engine would not take it."""
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if not text.isprintable():
            raise InputError(f"{self.name} must be one line of text, without control characters.")
        if self.kind == "button":
            raise InputError(f"{self.name} is a button, not a setting. Remove it.")
        if self.kind == "spin":
            return self._whole_number(text)
        choices = ("true", "false") if self.kind == "check" else self.choices
        for choice in choices:
            if choice.casefold() == text.casefold():
                return choice
        if choices:
            raise InputError(f"{self.name} cannot be {text}. Choose from: {', '.join(choices)}.")
        return text

    def _whole_number(self, text: str) -> str:
        if not _WHOLE_NUMBER.fullmatch(text):
            raise InputError(f"{self.name} takes a whole number, not {text}.")
        low, high = self.minimum, self.maximum
        if low is not None and high is not None and not low <= int(text) <= high:
            raise InputError(f"{self.name} runs from {low} to {high} in this engine, not {text}.")
        return text
