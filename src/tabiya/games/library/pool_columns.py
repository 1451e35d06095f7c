"""Work out each game's rating pool and speed from its tags, as columns of the view `games`."""

from tabiya.games.pools import FIDE_RESCALED_ON, RatingPool, Venue

# What `pool_basis` may be.
GIVEN, SITE_NAMED, BOARD_NAMED = "given", "site", "board"
OTHER_SITE, NO_PLACE = "other site", "no place"  # Then the pool is taken to be Lichess's.

_SITE, _EVENT = "lower(coalesce(tags['Site'], ''))", "lower(coalesce(event, ''))"
_NATIONAL_LISTS = "dwz|uscf|ecf|cfc|knsb|acf|national"
# The words for each speed in the languages of most pairing programs' files.
_EVENT_WORDS = {
    "bullet": "bullet",
    "blitz": "blitz|блиц|rel[aá]mpago|lampo|snelschaa?k|błyskawiczn|armageddon",
    "rapid": r"r[aá]pid([^s]|$)|рапид|быстры|schnellschach|szybki|semilampo|\bquick\b|\bactive\b",
    "correspondence": "correspondence|fernschach|iccf",
}


def _matches(text: str, pattern: str) -> str:
    return f"regexp_matches({text}, '{pattern}')"


def _first(cases: list[tuple[str, str]], otherwise: str) -> str:
    whens = " ".join(f"WHEN {condition} THEN {value}" for condition, value in cases)
    return f"CASE {whens} ELSE {otherwise} END"


# An id with a slash is of a study or a broadcast, which holds games from anywhere.
_IS_LICHESS_GAME = _matches("site_id", "^lichess:[^/]*$")
_IS_CHESS_COM_GAME = "starts_with(site_id, 'chess.com:')"
_IS_RELAYED = _matches(_SITE, "/broadcast/|/events/")
_IS_STUDY = _matches(_SITE, "/study/")
# The Week in Chess ends the site of an online event with INT, and gives FIDE's ratings there too.
_HAS_FIDE_RATINGS = f"""{_IS_RELAYED} OR ends_with({_SITE}, ' int')
    OR coalesce(tags['WhiteFideId'], tags['BlackFideId'], '') SIMILAR TO '[1-9][0-9]*'"""
_NAMES_LICHESS = f"contains({_SITE}, 'lichess') AND NOT {_IS_STUDY}"
_NAMES_A_SERVER = _matches(_SITE, r"://|\w\.(com|org|net)\b|^(fics|icc|internet|online)\b")
# Games from a board have a town as their site, or else a numbered round.
_NAMES_A_BOARD = f"""({_SITE} NOT IN ('', '?') AND NOT {_IS_STUDY})
    OR {_matches("coalesce(tags['Round'], '')", "[0-9]")}"""

# The first clue that holds says where a game was played.
_PLACE = _first(
    [
        (_IS_LICHESS_GAME, f"'{RatingPool.LICHESS}'"),
        (_IS_CHESS_COM_GAME, f"'{RatingPool.CHESS_COM}'"),
        (_HAS_FIDE_RATINGS, f"'{BOARD_NAMED}'"),
        (f"contains({_SITE}, 'chess.com')", f"'{RatingPool.CHESS_COM}'"),
        (_NAMES_LICHESS, f"'{RatingPool.LICHESS}'"),
        (f"{_NAMES_A_SERVER} AND NOT {_IS_STUDY}", f"'{OTHER_SITE}'"),
        (_NAMES_A_BOARD, f"'{BOARD_NAMED}'"),
    ],
    f"'{NO_PLACE}'",
)


def _is_national(side: str) -> str:
    """Tell whether the tag that gave a side its rating is, or names, a national list."""
    own = f"lower(concat(tags['{side}Elo'], ' ', tags['{side}Rating']))"
    names_list = _matches(own, f"^[^0-9]*({_NATIONAL_LISTS})|[0-9] ?[(]?({_NATIONAL_LISTS})[)]? *$")
    others = f"concat(tags['{side}USCF'], tags['{side}DWZ'])"
    rating = "[1-9][0-9]"
    return f"({names_list} OR ({_matches(others, rating)} AND NOT {_matches(own, rating)}))"


# An undated game is taken to be recent, and one with a year alone to be from the middle of it.
_FIDE = f"""if(coalesce(date, make_date(year, 7, 1)) < DATE '{FIDE_RESCALED_ON}',
    '{RatingPool.OLD_FIDE}', '{RatingPool.FIDE}')"""
_IS_ON_A_SITE = f"played_at IN ('{RatingPool.LICHESS}', '{RatingPool.CHESS_COM}')"
_POOL = _first(
    [
        (_IS_ON_A_SITE, "played_at"),
        (f"{_is_national('White')} OR {_is_national('Black')}", f"'{RatingPool.NATIONAL}'"),
        (f"played_at = '{BOARD_NAMED}'", _FIDE),
    ],
    f"'{RatingPool.LICHESS}'",
)
_BASIS = _first(
    [
        (_IS_ON_A_SITE, f"'{SITE_NAMED}'"),
        (f"pool = '{RatingPool.NATIONAL}'", f"'{BOARD_NAMED}'"),
    ],
    "played_at",
)

IS_OVER_THE_BOARD = f"pool NOT IN ('{RatingPool.LICHESS}', '{RatingPool.CHESS_COM}')"
VENUE = f"if({IS_OVER_THE_BOARD}, '{Venue.BOARD}', pool)"
# Nobody plays 90 seconds and 30 a move at a board, so there an ambiguous control is in minutes.
IS_IN_MINUTES = f"control_ambiguous AND {IS_OVER_THE_BOARD}"
# At a board, speeds are FIDE's: by the minutes that a game of 60 moves gives each player.
_MINUTES = "if(control_ambiguous, base_s, base_s / 60) + increment_s"
_FIDE_SPEED = _first(
    [(f"{_MINUTES} <= 10", "'blitz'"), (f"{_MINUTES} < 60", "'rapid'")], "'classical'"
)
_SPEED = _first(
    [
        (IS_IN_MINUTES, _FIDE_SPEED),
        (f"{IS_OVER_THE_BOARD} AND speed IN ('blitz', 'rapid', 'classical')", _FIDE_SPEED),
        ("speed IS NOT NULL", "speed"),
        *((_matches(_EVENT, words), f"'{speed}'") for speed, words in _EVENT_WORDS.items()),
        (f"{IS_OVER_THE_BOARD} OR contains({_EVENT}, 'classical')", "'classical'"),
    ],
    "'rapid'",
)


def with_pools(view: str, given: RatingPool | None) -> str:
    """Wrap the SQL of the view `games`, to add `pool`, `pool_basis` and `pool_speed`."""
    pool, basis = _POOL, _BASIS
    if given:
        pool, basis = _FIDE if given == RatingPool.FIDE else f"'{given}'", f"'{GIVEN}'"
    placed = f"SELECT *, {_PLACE} AS played_at FROM ({view})"
    pooled = f"SELECT *, {pool} AS pool FROM ({placed})"
    added = f"{basis} AS pool_basis, {_SPEED} AS pool_speed"
    return f"SELECT * EXCLUDE (played_at), {added} FROM ({pooled})"
