r"""Write a game as PGN.

>>> print(format_game({"White": 'a"b', "Result": "*"}, ["e5", "Nf3 {best}"], first_ply=1), end="")
[White "a\"b"]
[Result "*"]
<BLANKLINE>
1... e5 2. Nf3 {best} *
<BLANKLINE>
"""

from collections.abc import Iterable, Iterator, Mapping

from tabiya.rules.results import RESULTS

LINE_WIDTH = 79  # The PGN standard's limit for exported movetext.

# The tags that the standard puts first in every game, with its values for the unknown.
SEVEN_TAG_ROSTER = {
    "Event": "?",
    "Site": "?",
    "Date": "????.??.??",
    "Round": "?",
    "White": "?",
    "Black": "?",
    "Result": "*",
}

_STANDARD_NAMES = {name.casefold(): name for name in (*SEVEN_TAG_ROSTER, "SetUp", "FEN")}
_TAG_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": " ", "\r": " "})


def standard_name(name: str) -> str:
    """Give the names of the seven tags, `SetUp` and `FEN` their standard capitals."""
    return _STANDARD_NAMES.get(name.casefold(), name)


def standard_tags(tags: Mapping[str, str]) -> dict[str, str]:
    """Put the seven tags first, whether they are known or not, and `SetUp` before a `FEN`.

    >>> list(standard_tags({"FEN": "8/8", "white": "A", "ECO": "A00"}))[3:]
    ['Round', 'White', 'Black', 'Result', 'SetUp', 'FEN', 'ECO']
    """
    named = {
        name if standard_name(name) in tags else standard_name(name): value
        for name, value in tags.items()
    }
    set_up = {"SetUp": "1", "FEN": named["FEN"]} if named.get("FEN", "").strip("?") else {}
    return SEVEN_TAG_ROSTER | set_up | named | set_up


def format_game(tags: Mapping[str, str], moves: Iterable[str], first_ply: int = 0) -> str:
    """Lay out tags and SAN moves, each of which may carry a comment.

    `first_ply` counts the plies before the first move, as `chess.Board.ply` does.
    """
    result = tags.get("Result")  # It may be a forfeit's mark, which cannot end the movetext.
    movetext = _wrapped([*_numbered(moves, first_ply), result if result in RESULTS else "*"])
    return f"{format_tags(tags)}\n{movetext}\n\n"


def format_tags(tags: Mapping[str, str]) -> str:
    return "".join(f'[{name} "{value.translate(_TAG_ESCAPES)}"]\n' for name, value in tags.items())


def _numbered(moves: Iterable[str], first_ply: int) -> Iterator[str]:
    interrupted = True
    for ply, move in enumerate(moves, first_ply):
        if ply % 2 == 0:
            yield f"{ply // 2 + 1}. {move}"
        else:
            yield f"{ply // 2 + 1}... {move}" if interrupted else move
        interrupted = move.endswith("}")


def _wrapped(items: list[str]) -> str:
    # Not textwrap, which is ten times slower and would break inside a comment.
    lines = [items[0]]
    for item in items[1:]:
        if len(lines[-1]) + 1 + len(item) > LINE_WIDTH:
            lines.append(item)
        else:
            lines[-1] += f" {item}"
    return "\n".join(lines)
