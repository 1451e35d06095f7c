r"""Write a game as PGN.

>>> print(format_game({"White": 'a"b', "Result": "*"}, ["e5", "Nf3 {best}"], first_ply=1), end="")
[White "a\"b"]
[Result "*"]
<BLANKLINE>
1... e5 2. Nf3 {best} *
<BLANKLINE>
"""

from collections.abc import Iterable, Iterator, Mapping

LINE_WIDTH = 79  # The PGN standard's limit for exported movetext.

_TAG_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": " ", "\r": " "})


def format_game(tags: Mapping[str, str], moves: Iterable[str], first_ply: int = 0) -> str:
    """Lay out tags and SAN moves, each of which may carry a comment.

    `first_ply` counts the plies before the first move, as `chess.Board.ply` does.
    """
    header = "".join(
        f'[{name} "{value.translate(_TAG_ESCAPES)}"]\n' for name, value in tags.items()
    )
    movetext = _wrapped([*_numbered(moves, first_ply), tags.get("Result", "*")])
    return f"{header}\n{movetext}\n\n"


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
