"""The many ways in which people write text, moves, results, evals and clocks.

>>> in_english(["e4", "e5", "Cf3", "Cc6", "Fc4", "0-0!"])
(['e4', 'e5', 'Nf3', 'Nc6', 'Bc4', 'O-O'], 'French')
>>> regular_result("½-½").value, regular_eval("+.315"), regular_clock("0:2:59,9")
('1/2-1/2', '0.32', '0:02:59.900')
"""
# ruff: noqa: RUF001

import re
from decimal import ROUND_HALF_UP, Decimal

from tabiya.games.pgn.limits import MAX_CLOCK_HOURS, MAX_EVAL
from tabiya.rules.results import GameResult
from tabiya.runtime.storage.encodings import decoded


class UnreadableError(Exception):
    """A game cannot be read. The message is the reason for setting it aside."""


# Annotation symbols. Only these are skipped: an unknown one could be a piece in a chess font.
GLYPHS = "+#!?-−–=/,.…†‡±∓⩲⩱∞□⨀→↑⇆Δ∆~<>‼⁇⁉⁈²³µ÷"
NULL_MOVES = {"--", "Z0", "0000", "@@@@", "<>", "null"}

_DASH = "[-–—−‑]"
_HALF = "(?:1/2|½|0[.,]5)"
_TO = rf"[ ]?(?:{_DASH}|:)[ ]?"
RESULT = rf"\*|1{_TO}0|0{_TO}1|{_HALF}{_TO}{_HALF}|1/2|½"

# As pairing programs write forfeits and byes: +/-, --/+, 0-0, 1F-0F, 1-0 ff, 1/2-0 and =.
_FORFEIT = re.compile(
    rf"""(?:[+=/: ]|{_DASH})+ | 0{_TO}0 | {_HALF}{_TO}0 | 0{_TO}{_HALF}
    | (?:[01]|{_HALF})[fkw]{_TO}(?:[01]|{_HALF})[fkw]
    | (?:{RESULT}|0{_TO}0)[ ]?\(?(?:ff?|forfeit|def(?:ault)?|w/?o|bye|kl?)\.?\)? | bye""",
    re.VERBOSE | re.IGNORECASE,
)

_ENGLISH = "KQRBN"
# King, queen, rook, bishop and knight. Scandinavian languages use the German letters. No letter
# has two meanings here, so a game that fits several of these reads the same in each.
_LANGUAGES = {
    "German": "KDTLS",
    "French": "RDTFC",
    "Spanish or Italian": "RDTAC",
    "Portuguese": "RDTBC",
    "Dutch": "KDTLP",
    "Polish": "KHWGS",
}
# Figurines and Cyrillic letters can mean nothing else, so they need no language.
_SIGNS = str.maketrans("♔♕♖♗♘♚♛♜♝♞ФЛСК", "KQRBNKQRBNQRBN", "♙♟\ufe0e\ufe0f")
_CYRILLIC_KING = "Кр"
_MOVE = re.compile(
    rf"""(?P<piece>[A-Z])?(?P<origin>[a-h]?[1-8]?)(?:[x:×]|{_DASH})?(?P<target>[a-h][1-8]):?
    (?:[=/(]?(?P<promotion>[A-Znbrq])\)?)?(?:e\.?p)?""",
    re.VERBOSE,
)
_CASTLING = re.compile(rf"[O0oО]{_DASH}?[O0oО](?P<long>{_DASH}?[O0oО])?")
_EVAL = re.compile(
    r"""(?P<sign>[+-]?)(?P<mate>[#M]?)(?P<sign_after>[+-]?)
    (?P<number>[0-9]{1,9}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})
    (?:\s*,\s*[0-9]*|(?:\s*/\s*|\s+(?:d|depth)?[\s=]?)[0-9]+)?  # The depth.
    """,
    re.VERBOSE,
)
_SECONDS = re.compile(r"([0-9]{1,6})(\.[0-9]*)?")
_CLOCK = re.compile(r"([0-9]{1,7}):([0-9]{1,7}):([0-9]{1,7})(?:[.,]([0-9]*))?")
_CHESSBASE_MATE_CP = 30_000  # From here up it writes mates, in a code that it does not publish.
_QUOTED_CHARACTERS = 40

_CONTROL_CHARACTER = re.compile("[\0-\t\v-\x1f]")


def decode(entry: bytes) -> str:
    """Read an entry as text, in which control characters become spaces."""
    return _CONTROL_CHARACTER.sub(" ", "".join(decoded([entry], None)).replace("\ufeff", ""))


def regular_result(text: str) -> GameResult:
    """Read a result in any spelling. Anything else, such as a forfeit, counts as unfinished."""
    if not re.fullmatch(RESULT, text) or text == "*":
        return GameResult.UNFINISHED
    return GameResult.DRAW if re.match(_HALF, text) else GameResult(f"{text[0]}-{text[-1]}")


def is_forfeit(result: str) -> bool:
    """Tell whether a `Result` tag marks a forfeit or a bye. A lone dash says only "unknown"."""
    return bool(_FORFEIT.fullmatch(result)) and result != "-"


def awarded_result(tag: str) -> GameResult | None:
    """Read what a forfeit or a bye counts as, or None if nobody scores by it.

    >>> [str(awarded_result(tag)) for tag in ("+/-", "--/+", "0F-1F", "1/2-0", "0-0")]
    ['1-0', '0-1', '0-1', '1/2-1/2', 'None']
    """
    if re.search(f"{_HALF}|=", tag):
        return GameResult.DRAW
    if not (point := re.search("[1+]", tag)):
        return None
    return GameResult.BLACK_WINS if tag[: point.start()].strip() else GameResult.WHITE_WINS


def regular_eval(text: str, in_centipawns: bool = False) -> str | None:
    """Spell an eval as a mate or in pawns with two decimals, if it can be read."""
    match = _EVAL.fullmatch(text.replace("−", "-"))
    if not match or (match["sign"] and match["sign_after"]):
        return None
    value = Decimal(match["sign"] + match["sign_after"] + match["number"])
    if abs(value) >= (_CHESSBASE_MATE_CP if in_centipawns else MAX_EVAL + 1):
        return None
    if match["mate"]:
        return f"#{int(value)}" if value == int(value) else None
    pawns = (value / 100 if in_centipawns else value).quantize(Decimal("0.01"), ROUND_HALF_UP)
    return str(pawns) if abs(pawns) < MAX_EVAL + 1 else None


def regular_clock(text: str) -> str | None:
    """Spell a clock to the millisecond, if it can be read. `1:30` cannot: it has two meanings."""
    if not (match := _CLOCK.fullmatch(text)):
        return None
    minutes, seconds = divmod((int(match[1]) * 60 + int(match[2])) * 60 + int(match[3]), 60)
    hours, minutes = divmod(minutes, 60)
    milliseconds = (match[4] or "")[:3].ljust(3, "0")
    return f"{hours}:{minutes:02}:{seconds:02}.{milliseconds}" if hours <= MAX_CLOCK_HOURS else None


def regular_elapsed(text: str) -> str | None:
    """Spell the time that a move took as a clock. FICS writes it in seconds."""
    return regular_clock(f"0:0:{text}" if _SECONDS.fullmatch(text) else text)


def _match(word: str) -> re.Match[str] | None:
    bare = re.sub(r"(?<=[!?])N\Z", "", word).rstrip(GLYPHS)  # That N marks a novelty.
    if not bare.isascii():
        bare = bare.replace(_CYRILLIC_KING, "K").translate(_SIGNS)
    return _MOVE.fullmatch(bare) or _CASTLING.fullmatch(bare)


def looks_like_move(word: str) -> bool:
    return _match(word) is not None


def in_english(words: list[str]) -> tuple[list[str], str | None]:
    """Respell a game's moves as regular PGN, and name their language if it was another."""
    matches = [_matched(word, ply) for ply, word in enumerate(words, 1)]
    letters = {
        letter.upper()
        for match in matches
        if match.re is _MOVE
        for letter in match.group("piece", "promotion")
        if letter
    }
    language, translation = _language_of(letters)
    return [_respelled(match, translation, ply) for ply, match in enumerate(matches, 1)], language


def _matched(word: str, ply: int) -> re.Match[str]:
    if word in NULL_MOVES:
        raise UnreadableError(f"ply {ply}: {word} is a null move. End the main line before it")
    if match := _match(word):
        return match
    raise UnreadableError(
        f'ply {ply}: "{word[:_QUOTED_CHARACTERS]}" is not a move in algebraic notation. '
        "Write pieces as K, Q, R, B and N, and put remarks in { }"
    )


def _language_of(letters: set[str]) -> tuple[str | None, dict[str, str]]:
    """Find the one reading of a game's piece letters. English comes first."""
    english = {letter: letter for letter in _ENGLISH}
    # P is a pawn only beside letters that rule out the Dutch knight.
    if letters <= {*_ENGLISH} or (letters <= {*_ENGLISH, "P"} and letters & {*"QRBN"}):
        return None, {**english, "P": ""}
    for language, spelling in _LANGUAGES.items():
        if letters <= {*spelling}:
            return language, dict(zip(spelling, _ENGLISH, strict=True))
    raise UnreadableError(
        f"the piece letters {', '.join(sorted(letters))} fit no language's notation that Tabiya "
        "knows. Save the game with the English letters K, Q, R, B and N"
    )


def _respelled(match: re.Match[str], translation: dict[str, str], ply: int) -> str:
    if match.re is _CASTLING:
        return "O-O-O" if match["long"] else "O-O"
    piece = translation[match["piece"]] if match["piece"] else ""
    promotion = translation[match["promotion"].upper()] if match["promotion"] else ""
    # A pawn's capture without its file, or a promotion to a king, has no regular spelling.
    unsaid_file = not piece and not match["origin"][:1].isalpha() and match[0][0] not in "abcdefghP"
    if unsaid_file or promotion == "K" or (not piece and match["origin"].isdigit()):
        raise UnreadableError(f'ply {ply}: "{match[0]}" is not a move in algebraic notation')
    return f"{piece}{match['origin']}{match['target']}{promotion}"
