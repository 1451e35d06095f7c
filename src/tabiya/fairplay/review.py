"""Look at one game, decision by decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from tabiya.decisions.roster import Roster
from tabiya.decisions.sides import list_sides, with_moves
from tabiya.decisions.turns import LINES, FloatArray, IntArray, picked
from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.pages.review import review_page
from tabiya.fairplay.scoring.feature_names import DECISION_LABELS, LABELS
from tabiya.fairplay.scoring.features import decision_features
from tabiya.fairplay.scoring.human_models import ScreeningModel
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.screen import MAX_GAMES
from tabiya.fairplay.screener import Screener
from tabiya.games.library.arguments import choice_cautions, one_game
from tabiya.games.library.positions import san_moves
from tabiya.games.library.reader import ORDINARY, PLAYED, Library, open_games
from tabiya.human.predicted_position import PredictedPosition
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.rules.clocks import think_seconds
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName

REASONS = 2  # How many features are named for each decision.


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
    games: PathName,
    out: PathName | None = None,
    *,
    game: int | None = None,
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
        games: A PGN file, which may be compressed, or a library.
        out: A folder for the page, its tables and its figures. By default, nothing is written.
        game: Which of the games to take, counted from 1. By default, the first.
        ratings: A CSV file with the column player, and rating or spellings or both. It replaces the
            games' ratings, and joins the spellings of one name.
        anonymise: Whether to hide the names, and round the ratings to hundreds.
        model: "builtin", "maia1" or a blend, by its folder or from `load_move_model`. By default,
            the calibration's, or else Maia-1 if it is installed.
        calibration: The folder of a calibration, or "lichess-rapid". By default the shipped one,
            but then only the games that it covers get p-values.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the engine searches. By default, as for the calibration.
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
    workers = Workers.of(workers)
    GameReview.check_out(out, games, ratings)
    check_count("game", game)
    roster = Roster.read(ratings, encoding)
    screener = Screener.prepare(engine, depth, model, calibration)
    with open_games(Path(games), workers, encoding, time_control, pool) as library:
        sides = _sides(library, game, roster, anonymise)
        rated = with_moves(library, sides.dropna(subset="rating"))
        cautions = choice_cautions(library, game) + library.control_cautions()
    predicted = screener.predict(rated, workers)
    scored, examined = screener.score_games(predicted), predicted.decisions.side_frame()
    coverage = screener.coverage(examined)
    scored = screener.with_p_values(scored, coverage)
    rounding = {"rating": -2, "opponent_rating": -2} if anonymise else {}
    summary = examined[["player", "is_white", "rating", "decisions"]].round(rounding)
    tables = {
        "sides": summary.join(scored[["score", "p_value", "extrapolated"]]),
        "decisions": _decisions(predicted, screener) if len(predicted) else pd.DataFrame(),
        "features": _features(scored, screener, rounding) if len(scored) else pd.DataFrame(),
    }
    cautions += coverage.cautions
    unrated = sides.loc[sides["rating"].isna(), "player"]
    cautions += [f"{name} has no rating, and so no score." for name in unrated]
    turns, played = predicted.decisions.turns, predicted.decisions.played.tolist()
    values = predicted.decisions.played_mover_cp
    positions = {
        ply: PredictedPosition.of(
            turns, turn, turns.board(turn), predicted.blend, played[turn]
        ).with_values({played[turn]: values[turn]})
        for turn, ply in enumerate(turns.ply.tolist())
    }
    return GameReview(
        tables=tables,
        moves=rated["moves"][0].as_py(),
        positions=positions,
        not_covered=coverage.reasons,
        method=screener.method(),
        cautions=[NOT_A_VERDICT, *cautions],
    ).save(out)


def _sides(library: Library, game: int | None, roster: Roster, anonymise: bool) -> pd.DataFrame:
    """List the game's sides. A missing rating may come from the player's other games."""
    [key] = one_game(library, game)["game"].to_pylist()
    if not library.count(f"game = {key} AND {PLAYED}"):
        raise InputError(
            f"This game is a forfeit or a bye. Choose another with {parameter('game')}."
        )
    listed = list_sides(library, f"{ORDINARY} AND (game = {key} OR {len(library)} <= {MAX_GAMES})")
    own_first = listed.sort_values("game", key=lambda games: games != key, kind="stable")
    if (sides := roster.applied(own_first).query("game == @key")).empty:
        raise InputError(
            "This game is Chess960 or starts from another position, so it cannot be screened."
        )
    if sides["rating"].isna().all():
        raise InputError(
            f"Neither player of this game has a rating. Supply them with {parameter('ratings')}."
        )
    colours = sides["is_white"].map({True: "White", False: "Black"})
    return sides.assign(player=colours if anonymise else sides["player"].fillna(colours))


def _decisions(predicted: PredictedDecisions, screener: Screener) -> pd.DataFrame:
    scorer, decisions = screener.calibration.scorer, predicted.decisions
    plies = decisions.turns.ply
    features = decision_features(predicted, predicted.played, scorer.norms)
    contributions = scorer.decisions.contributions(features).drop(columns="rating")
    game, names = decisions.sides.to_pylist()[0], san_moves(decisions.sides)[0].as_py()
    return pd.DataFrame(
        {
            "player": decisions.of_side("player"),
            "ply": plies + 1,
            "move": [names[ply] for ply in plies],
            "engine_rank": features["rank"].where(features["rank"] <= LINES),
            "loss_cp": features["loss"],
            "human_probability": features["probability"],
            "blend_probability": picked(predicted.blend, decisions.played),
            "difficulty": features["difficulty"],
            "seconds": think_times(game, plies),
            "resemblance": expit(scorer.decisions(features)),
            "raised_by": [
                "; ".join(
                    DECISION_LABELS[str(name)] for name in row[row > 0].nlargest(REASONS).index
                )
                for _, row in contributions.iterrows()
            ],
        }
    )


def think_times(game: dict[str, Any], plies: IntArray) -> FloatArray:
    """Return the seconds spent on each of these plies, or NaN where the clocks do not tell."""
    clocks = np.array(game["clocks_s"] or [None] * (plies.max() + 1), float)
    return think_seconds(clocks[plies - 2], clocks[plies], np.array(game["increment_s"], float))


def _features(scored: pd.DataFrame, screener: Screener, rounding: dict[str, int]) -> pd.DataFrame:
    contributions = screener.calibration.scorer.games.contributions(scored)
    scored = scored.round(rounding)
    rows = (
        {
            "player": scored["player"][side],
            "feature": LABELS[str(name)],
            "value": scored[name][side],
            "contribution": share,
        }
        for side in scored.index
        for name, share in contributions.loc[side].sort_values(key=abs, ascending=False).items()
    )
    return pd.DataFrame(rows)
