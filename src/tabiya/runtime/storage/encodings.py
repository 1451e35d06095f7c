"""Turn the bytes of users' files into text. No other module does."""

import codecs
from collections.abc import Iterable, Iterator

from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter

_OR_WINDOWS_1252 = "tabiya-windows-1252"
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
# Without a mark, the ASCII with which a file begins still leaves every other byte of UTF-16 zero.
_UNMARKED_BY_ZEROS: dict[tuple[int, ...], str] = {(1, 3): "utf-16-le", (0, 2): "utf-16-be"}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_OR_WINDOWS_1252, _as_windows_1252)


def check_encoding(encoding: str | None) -> None:
    """Refuse a name that is not of a text encoding."""
    try:
        b" ".decode(encoding or "utf-8", "ignore")
    except (LookupError, ValueError):
        raise InputError(
            f'{parameter("encoding")} cannot be "{encoding}". Give a name such as cp1250 '
            "(Central European), cp1251 (Cyrillic), gbk or shift_jis."
        ) from None


def encoding_of(head: bytes, named: str | None) -> str | None:
    """Return the encoding that a file's first bytes state, or else the one that the user named."""
    check_encoding(named)
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if head.startswith(mark))
    zeros = tuple(index for index, byte in enumerate(head[:4]) if byte == 0)
    return next(marked, None) or named or _UNMARKED_BY_ZEROS.get(zeros)


def decoded(blocks: Iterable[bytes], encoding: str | None, place: object = "") -> Iterator[str]:
    r"""Decode a file piece by piece. By default it is UTF-8, with any other byte in Windows-1252.

    >>> list(decoded([b"R\xc3\xa9ti, R\xe9ti"], None)), list(decoded([b"\xa3"], "cp1250"))
    (['Réti, Réti'], ['Ł'])
    """
    errors = _OR_WINDOWS_1252 if (encoding or "utf").startswith("utf") else "strict"
    try:
        yield from codecs.iterdecode(blocks, encoding or "utf-8", errors)
    except UnicodeError:
        raise InputError(
            f"{place}: is not in the encoding {encoding}. Correct {parameter('encoding')}."
        ) from None
