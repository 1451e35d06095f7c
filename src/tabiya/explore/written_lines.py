"""Split a game's text into its main line and variations, as they are written."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from tabiya.games.pgn.spellings import (
    GLYPHS,
    NULL_MOVES,
    UnreadableError,
    in_english,
    looks_like_move,
)
from tabiya.games.pgn.tidying import TOKEN, TidyGame, read_tags


class MoveNumber(NamedTuple):
    number: int
    says_black: bool  # As 2... does. A plain 2. is written for either side.


@dataclass
class WrittenLine:
    words: list[str] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)  # Of each word in the text.
    first_number: MoveNumber | None = None
    # Each with the index of the word that it stands in for. That is -1 if it comes before any.
    variations: list[tuple[int, "WrittenLine"]] = field(default_factory=list)


def written_lines(text: str) -> list[WrittenLine]:
    """List the main line, and then every variation. The words are those that an import sees.

    >>> [line.words for line in written_lines("1. e4 (1. d4 {(a)} d5 (1... f5)) e5 *")]
    [['e4', 'e5'], ['d4', 'd5'], ['f5']]
    """
    lines = [WrittenLine()]
    open_lines = lines.copy()
    for token in TOKEN.finditer(text, read_tags(text, TidyGame())):
        line, is_main = open_lines[-1], len(open_lines) == 1
        if token["result"] and is_main:
            break
        if token["bracket"] == "(":
            lines.append(variation := WrittenLine())
            line.variations.append((len(line.words) - 1, variation))
            open_lines.append(variation)
        elif token["bracket"] and not is_main:
            open_lines.pop()
        elif token["number"] and not line.words:
            says_black = token[0].endswith(("..", "…"))
            line.first_number = MoveNumber(int(token["number"]), says_black)
        elif (word := token["word"]) and (word in NULL_MOVES or word.strip(GLYPHS)):
            line.words.append(word)
            line.offsets.append(token.start())
    return lines


def english_spellings(lines: list[WrittenLine]) -> dict[str, str]:
    """Respell the moves of a game's lines, and leave out the words that cannot be read.

    A line is never read by itself: in a French game, its Re2 is a move of the king.
    """
    main = list(dict.fromkeys(filter(looks_like_move, lines[0].words)))
    words = [*dict.fromkeys(w for line in lines[1:] for w in line.words if looks_like_move(w))]
    if spellings := _spelled_beside(main, words):
        return spellings
    return {word: move for each in words for word, move in _spelled_beside(main, [each]).items()}


def _spelled_beside(main: list[str], words: list[str]) -> dict[str, str]:
    """Respell words, if they fit a language in which the main line keeps its meaning."""
    with suppress(UnreadableError):
        moves, _ = in_english(main + words)
        if moves[: len(main)] == in_english(main)[0]:
            return dict(zip(words, moves[len(main) :], strict=True))
    return {}
