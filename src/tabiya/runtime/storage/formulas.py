"""Keep users' text from running as a formula when a spreadsheet opens our CSV files."""

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(value: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate.

    >>> as_text("=1+1"), as_text("1.e4")
    ("'=1+1", '1.e4')
    """
    return f"'{value}" if value.startswith(FORMULA_STARTS) else value


def from_text(value: str) -> str:
    """Undo `as_text`."""
    return value[1:] if value.startswith("'") and value[1:].startswith(FORMULA_STARTS) else value
