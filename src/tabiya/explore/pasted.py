"""Read a pasted position or game. A library keeps no variations, so those are added here."""

import re

import chess

from tabiya.explore.game_tree import GameTree, Node, library_tree
from tabiya.explore.written_lines import WrittenLine, english_spellings, written_lines
from tabiya.games.library.arguments import open_given
from tabiya.games.pgn.free_moves import count_free_plies
from tabiya.games.pgn.spellings import NULL_MOVES, UnreadableError, decode
from tabiya.games.pgn.splitting import split_games
from tabiya.games.pgn.tidying import tidy
from tabiya.play.starts import legal_board, legal_move
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.words import counted, shortened

MAX_TEXT_LENGTH, MAX_NODES = 200_000, 3000
MOST_FAULTS_SHOWN = 3
_FEN = re.compile(r"([1-8a-zA-Z]+/){7}[1-8a-zA-Z]+(\s[^\n]*)?")
_EPD = re.compile(r"((?:\S+\s+){4})[a-zA-Z].*;")  # Operations stand in place of the counters.


def read_tree(text: str) -> GameTree:
    """Read a FEN, an EPD line or the first of some games. Its notes tell what was left out."""
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"The text is over {MAX_TEXT_LENGTH:,} letters long. Paste one game.")
    if _FEN.fullmatch(text := text.strip()):
        epd = _EPD.fullmatch(text)
        return GameTree(legal_board(epd[1] if epd else text).fen())
    first, *others = _games_in(text) or [text]
    try:
        tree = _game_tree(first)
    except UnreadableError as error:
        raise InputError(f"The typed game cannot be read: {error}.") from error
    if others:
        tree.notes.insert(
            0, f"This is the first of {len(others) + 1:,} games. Import the file to see the others."
        )
    return tree


def _games_in(text: str) -> list[str]:
    data = re.sub(r"\r\n?", "\n", text).encode(errors="replace")
    batches = split_games("The text", [data])
    entries = (batch.entry(index) for batch in batches for index in range(len(batch)))
    return [decode(entry) for entry in entries if tidy(entry).is_game]


def _game_tree(text: str) -> GameTree:
    lines = written_lines(text)
    main = lines[0]
    # At odds of moves, a game begins after its passes. No game goes on past any other null move.
    free_plies = count_free_plies(main.words)
    if free_plies >= len(main.words):
        free_plies = 0
    nulls = [ply for ply in range(free_plies, len(main.words)) if main.words[ply] in NULL_MOVES]
    if nulls:
        text = f"{text[: main.offsets[nulls[0]]]} *"
    elif not main.words and text.rstrip().endswith("]"):
        text = f"{text}\n*"  # Tags alone give a position.
    with open_given(None, text, None, Workers(1)) as library:
        tree = library_tree(library, None)
    if nulls:
        tree.tags["Result"] = "*"
        tree.notes.append(f"The game stops at its null move, after ply {len(tree.nodes)}.")
    faults = _VariationReader(tree, lines, free_plies).read()
    tree.notes.extend(faults[:MOST_FAULTS_SHOWN])
    if more := len(faults[MOST_FAULTS_SHOWN:]):
        tree.notes.append(f"That happens to {counted(more, 'more variation')}.")
    return tree


class _VariationReader:
    """Adds the variations to a tree that has the main line. A bad one loses only its own rest."""

    def __init__(self, tree: GameTree, lines: list[WrittenLine], free_plies: int) -> None:
        self.tree, self.main, self.spellings = tree, lines[0], english_spellings(lines)
        self.free_plies = free_plies
        self.faults: list[str] = []
        # A game from a set-up position may number its moves otherwise than its FEN does.
        written = self.main.first_number
        first_move = self._board_after(None).fullmove_number
        self.number_shift = written.number - first_move if written and not free_plies else 0

    def read(self) -> list[str]:
        """Return a note on each variation that is cut short or left out."""
        places = [None, *range(len(self.tree.nodes))]
        waiting = self._branches(self.main, dict(enumerate(places, self.free_plies)))
        while waiting:
            line, parent = waiting.pop()
            waiting += self._branches(line, dict(enumerate(self._add(line, parent))))
            if len(self.tree.nodes) > MAX_NODES:
                raise InputError(f"With its variations, this game has over {MAX_NODES:,} moves.")
        return self.faults

    def _branches(
        self, line: WrittenLine, parents: dict[int, int | None]
    ) -> list[tuple[WrittenLine, int | None]]:
        """Pair a line's variations with their parents, given each word's. The first comes last."""
        for index, variation in line.variations:
            if index not in parents:
                self._fault(variation, "is left out, as it follows no move that is on the board")
        return [(each, parents[index]) for index, each in line.variations[::-1] if index in parents]

    def _add(self, line: WrittenLine, parent: int | None) -> list[int | None]:
        """Add a line's moves, and return the node that each position on the way follows."""
        board, places = self._board_after(parent), [parent]
        if (written := line.first_number) and (
            written.number - self.number_shift != board.fullmove_number
            or (written.says_black and board.turn == chess.WHITE)
        ):
            self._fault(line, "is left out, as its number is not that of the move before it")
            return []
        for word in line.words:
            try:
                move = legal_move(board, self.spellings[word])
            except (KeyError, InputError):
                self._fault(line, f"stops before “{shortened(word)}”, which is no legal move there")
                break
            san = board.san_and_push(move)
            self.tree.nodes.append(Node(places[-1], move.uci(), san, board.fen()))
            places.append(len(self.tree.nodes) - 1)
        return places

    def _board_after(self, place: int | None) -> chess.Board:
        return chess.Board(self.tree.fen if place is None else self.tree.nodes[place].fen)

    def _fault(self, line: WrittenLine, what_happens: str) -> None:
        if line.words or line.variations:
            number = f"{line.first_number.number}." if line.first_number else ""
            dots = ".." if line.first_number and line.first_number.says_black else ""
            beginning = shortened(" ".join(line.words))
            self.faults.append(f"The variation “{number}{dots}{beginning}” {what_happens}.")
