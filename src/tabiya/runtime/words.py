"""Numbers and lists, as a sentence needs them."""

import re
import unicodedata
from collections.abc import Sequence

MAX_LABEL_LENGTH = 26  # Beside a chart.


def counted(number: float, noun: str) -> str:
    """Write a number with its noun.

    >>> counted(1, "game"), counted(1200, "game")
    ('1 game', '1,200 games')
    """
    return f"{number:,.0f} {noun}{'' if number == 1 else 's'}"


def listed(words: Sequence[str], joiner: str = "and", most: int = 8) -> str:
    """Join words as a sentence lists them.

    >>> listed(["a", "b", "c"], "or"), listed(["a", "b", "c", "d"], most=3)
    ('a, b or c', 'a, b and 2 others')
    >>> listed(["Najdorf, English Attack", "Dragon", "Kan"])
    'Najdorf, English Attack; Dragon and Kan'
    """
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} others"]
    comma = "; " if any(", " in word for word in words) else ", "
    return f"{comma.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def chance(share: float) -> str:
    """Give a simulated or estimated chance, which is never quite certain.

    >>> chance(0.526), chance(1.0), chance(0.001)
    ('53%', 'over 99%', 'under 1%')
    """
    return "over 99%" if share > 0.99 else "under 1%" if share < 0.01 else f"{share:.0%}"


def p_value(p: float) -> str:
    """Write a p-value to three decimals.

    >>> p_value(0.3107), p_value(0.0019), p_value(1e-9)
    ('p = 0.311', 'p = 0.002', 'p < 0.001')
    """
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def folded(text: str) -> str:
    """Drop the differences that a reader would not take to make another name.

    >>> folded("Re\\u0301ti.") == folded("RÉTI"), folded("1…c5")
    (True, '1...c5')
    """
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".:")


def as_number(name: str) -> float | None:
    """Give the number that a name holds, if it holds just one.

    >>> as_number("1,500"), as_number("Elo 900"), as_number("3+2"), as_number("club")
    (1500.0, 900.0, None, None)
    >>> as_number("1.500"), as_number("0.500"), as_number("1.5")
    (1500.0, 0.5, 1.5)
    """
    ungrouped = re.sub(r"(?<=[0-9])(?<!\b0)[,.'’ ](?=[0-9]{3}\b)", "", folded(name))
    numbers = re.findall(r"[0-9]+(?:[.,][0-9]+)?(?:e\+[0-9]{1,2})?", ungrouped)
    return float(numbers[0].replace(",", ".")) if len(numbers) == 1 else None


def duration(seconds: float) -> str:
    """Say a length of time as briefly as a person would.

    >>> duration(42.3), duration(200), duration(7500)
    ('42 s', '3 min 20 s', '2 h 5 min')
    """
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def shortened(text: str, length: int = MAX_LABEL_LENGTH) -> str:
    """Cut the middle from a long label: names of openings differ at their ends.

    >>> shortened("Sicilian Defense: Najdorf Variation, English Attack")
    'Sicilian Def…nglish Attack'
    """
    if len(text) <= length:
        return text
    head = (length - 1) // 2
    return f"{text[:head]}…{text[head + 1 - length :]}"
