"""Look at one game, decision by decision."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from tabiya.decisions.roster import Roster
from tabiya.decisions.sides import list_sides, with_moves
from tabiya.engines.analysis import Analyst
from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.event_files import in_round_order
from tabiya.fairplay.field import MAX_GAMES
from tabiya.fairplay.pages.review import review_page
from tabiya.fairplay.scoring.evidence import analyse_deeply
from tabiya.fairplay.scoring.human_models import ScreeningModel
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.screener import Screener
from tabiya.fairplay.tables.decisions import decisions_table
from tabiya.games.library.arguments import choice_cautions, one_game
from tabiya.games.library.reader import ORDINARY, PLAYED, Library, open_games
from tabiya.human.predicted_position import PredictedPosition
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.runtime.words import listed

_ANONYMOUS_ROUNDING = {"rating": -2, "Rating": -2, "Opponent's rating": -2}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GameReview(Report):
    """One game's decisions, and what lies behind its two scores. It is never a verdict.

    The tables are `decisions`, which is its frame, `sides` and `features` (with SHAP values).

    Attributes:
        moves: The game's moves in UCI.
        positions: By ply, each decision's `board`, and its `moves` with the blend's probabilities.
        not_covered: Why the calibration does not hold for a side, which then gets no p-value.
        method: The engine, the model and the calibration.
        cautions: What limits the result.
    """

    main_tables = ("decisions", "sides")
    other_tables = ("features",)

    moves: list[str]
    positions: dict[int, PredictedPosition]
    not_covered: list[str]
    method: dict[str, str]
    cautions: list[str]

    def _page(self) -> Page:
        return review_page(self)


@takes_numpy_numbers
def review_game(
    games: PathName | Iterable[PathName],
    out: PathName | None = None,
    *,
    game: int | None = None,
    player: str | None = None,
    ratings: PathName | None = None,
    anonymise: bool = False,
    model: ScreeningModel = None,
    calibration: PathName | None = None,
    engine: str | Sequence[str] = defaults.ENGINE,
    depth: int | None = None,
    workers: int | Workers | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> GameReview:
    """Show one game decision by decision, with what lies behind each side's fair-play score.

    Args:
        games: PGN files, which may be compressed, a folder of them, or a library.
        out: A folder for the page, its tables and its figures. By default, nothing is written.
        game: Which of the games to take, counted from 1. By default, the first.
        player: Show this player's side alone. Without a `game`, it is their first.
        ratings: A CSV file with the column player, and rating or spellings or both. It replaces the
            games' ratings, and joins the spellings of one name.
        anonymise: Whether to hide the names, and round the ratings to hundreds.
        model: "builtin", "maia1" or a blend, by its folder or from `load_move_model`. By default,
            the calibration's.
        calibration: The folder of a calibration, or "classical", "titled-blitz" or
            "lichess-rapid". By default the shipped one for the game's pool, but then only the games
            that it covers get p-values.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the quick pass searches. By default, as for the calibration.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        encoding: Of PGN and CSV files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        Each decision beside the engine's and people's moves, and each side's features.

    Example:
        >>> import tabiya
        >>> review = tabiya.review_game("event.pgn", game=3)  # doctest: +SKIP
        >>> review.tables["sides"]  # doctest: +SKIP
    """
    workers, paths = Workers.of(workers), as_paths(games)
    GameReview.check_out(out, *paths, ratings)
    check_count("game", game)
    roster = Roster.read(ratings, encoding)
    screener = Screener.prepare(engine, depth, model, calibration)
    with open_games(in_round_order(paths), workers, encoding, time_control, pool) as library:
        if player is None:
            sides, cautions = _sides(library, game, roster), choice_cautions(library, game)
        else:
            sides, cautions = _side_of(player, library, game, roster, anonymise)
        sides = _named(sides, anonymise)
        rated = with_moves(library, sides.dropna(subset="rating"))
        cautions += library.control_cautions(f"game = {sides['game'].iloc[0]}")
    screener, rounding = screener.suited_to(sides), _ANONYMOUS_ROUNDING if anonymise else {}
    with screener.analyst(rated, workers) as analyst:
        predicted = screener.predict(rated, analyst)
        scored = screener.calibration.score(predicted, analyst)
        deep = analyse_deeply(predicted, analyst) if screener.deep_depth else None
        features = _features(predicted, scored, screener, analyst, rounding)
    examined = predicted.decisions.side_frame()
    coverage = screener.coverage(examined)
    scores = screener.with_p_values(scored, coverage)[["score", "p_value", "extrapolated"]]
    summary = examined[["player", "is_white", "rating", "decisions"]].round(rounding)
    unrated = sides.loc[sides["rating"].isna(), "player"]
    cautions += [f"{name} has no rating, and so no score." for name in unrated]
    return GameReview(
        tables={
            "sides": summary.join([scores, examined[["result", "opponent"]]]),
            "decisions": decisions_table(predicted, screener, deep),
            "features": features,
        },
        moves=rated["moves"][0].as_py(),
        positions=_positions(predicted),
        not_covered=coverage.reasons,
        method=screener.method(),
        cautions=[NOT_A_VERDICT, *coverage.cautions, *cautions],
    ).save(out)


def _side_of(
    player: str, library: Library, game: int | None, roster: Roster, anonymise: bool
) -> tuple[pd.DataFrame, list[str]]:
    """List a player's side of that game or of their first, with a caution if they have more."""
    sides = roster.applied(list_sides(library, ORDINARY))
    name = roster.find(player, sides["player"].dropna().unique(), suggest=not anonymise)
    numbers = library.query(f"SELECT game, {library.numbering} AS number FROM games")
    own = sides[sides["player"] == name].join(numbers.set_index("game"), on="game")
    choice = listed(list(map(str, own["number"])), "or", most=20)
    if (side := own[own["number"] == game] if game else own[:1]).empty:
        raise InputError(f"Game {game} is not this player's. Give {parameter('game')} {choice}.")
    first = f"This is the first of the player's games. {parameter('game')} may be {choice}."
    return side.drop(columns="number"), [first] * (not game and len(own) > 1)


def _sides(library: Library, game: int | None, roster: Roster) -> pd.DataFrame:
    """List the game's sides. A missing rating may come from the player's other games."""
    [key] = one_game(library, game)["game"].to_pylist()
    if not library.count(f"game = {key} AND {PLAYED}"):
        raise InputError(
            f"This game is a forfeit or a bye. Choose another with {parameter('game')}."
        )
    sides = list_sides(library, f"{ORDINARY} AND (game = {key} OR {len(library)} <= {MAX_GAMES})")
    own_first = sides.sort_values("game", key=lambda games: games != key, kind="stable")
    if (sides := roster.applied(own_first).query("game == @key")).empty:
        raise InputError(
            "This game is Chess960 or starts from another position, so it cannot be screened."
        )
    return sides


def _named(sides: pd.DataFrame, anonymise: bool) -> pd.DataFrame:
    """Call a side by its colour if it has no name, and refuse a game without ratings."""
    if sides["rating"].isna().all():
        who = "This player has no" if len(sides) == 1 else "Neither player of this game has a"
        raise InputError(f"{who} rating. Supply ratings with {parameter('ratings')}.")
    own = sides["is_white"].map({True: "White", False: "Black"})
    other = sides["is_white"].map({True: "Black", False: "White"})
    if anonymise:
        return sides.assign(player=own, opponent=other)
    return sides.fillna({"player": own, "opponent": other})


def _positions(predicted: PredictedDecisions) -> dict[int, PredictedPosition]:
    turns, played = predicted.decisions.turns, predicted.decisions.played.tolist()
    values = predicted.decisions.played_mover_cp
    return {
        ply: PredictedPosition.of(
            turns, turn, turns.board(turn), predicted.blend, played[turn]
        ).with_values({played[turn]: values[turn]})
        for turn, ply in enumerate(turns.ply.tolist())
    }


def _features(
    predicted: PredictedDecisions,
    scored: pd.DataFrame,
    screener: Screener,
    analyst: Analyst,
    rounding: dict[str, int],
) -> pd.DataFrame:
    if scored.empty:
        return pd.DataFrame()
    values, shares = screener.calibration.contributions(predicted, scored, analyst)
    values = values.round(rounding)
    return pd.DataFrame(
        {
            "player": scored["player"][side],
            "feature": label,
            "value": values[label][side],
            "contribution": share,
        }
        for side in scored.index
        for label, share in shares.loc[side].dropna().sort_values(key=abs, ascending=False).items()
    )
