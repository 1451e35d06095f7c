"""Rank the players of a tournament, or one player, by how much their play resembles assistance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from tabiya.decisions.roster import Roster
from tabiya.engines.analysis import Analyst
from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.calibration.ranking import (
    field_cautions,
    rank_players,
    scored_players,
    usual_scores,
)
from tabiya.fairplay.calibration.reference import field_median
from tabiya.fairplay.case import Case, least_noticed_share
from tabiya.fairplay.event_files import in_round_order, input_hash
from tabiya.fairplay.field import Field
from tabiya.fairplay.pages.screen import CASE_NOTE_FILE, screen_page
from tabiya.fairplay.scoring.human_models import ScreeningModel
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.screener import Screener
from tabiya.fairplay.tables.changes import changes_table
from tabiya.fairplay.tables.screen import (
    anonymous,
    descriptions_of,
    examined_decisions,
    games_table,
    players_table,
)
from tabiya.games.library.reader import open_games
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import errors_at
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.runtime.words import listed

MAX_REVIEWED = 1000  # Games that get a page of their own: those with the highest scores.
MAX_CASE_GAMES = 20  # Of one player, that are analysed deeply for their key positions.
_ONE_PLAYER_CAUTION = (
    "One player is reported, and the field is their opponents. So q is not corrected for anyone "
    "else, and holds only if this player was chosen before their results or scores were seen."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FairPlayScreen(Report):
    """Players, ranked by how much their play resembles engine assistance. It is never a verdict.

    The tables are `players`, which is its frame, `games` and `skipped`. Unless it is anonymous,
    there are also `decisions` and, if its folder held a screen of some of these games, `changes`.

    Attributes:
        source: The names of the input files or library. It is empty in an anonymous screen.
        usual_scores: For each rank, the range of 95% of honest fields, as `low` and `high`.
        least_p_value: The smallest p-value that the calibration's own games support.
        not_covered: Why the calibration does not hold for some games, if that is so. A player with
            such a game gets no p-value, q-value or intrinsic rating.
        method: The engine, the model and the calibration.
        cautions: What limits the result, the weightiest first.
        doubts: Those of the cautions that say why the p-values may not hold.
        moves: The moves in UCI of each game that has a page, by its number.
        case: If one player was screened, the further facts for their case note.
    """

    main_tables = ("players", "skipped", "changes")
    other_tables = ("games", "decisions")

    source: str
    usual_scores: pd.DataFrame
    least_p_value: float
    not_covered: list[str]
    method: dict[str, str]
    cautions: list[str]
    doubts: list[str]
    moves: dict[int, list[str]]
    case: Case | None

    def __str__(self) -> str:
        note = (
            f"\nCase note: {self.path.parent / CASE_NOTE_FILE}" if self.case and self.path else ""
        )
        return super().__str__() + note

    def _page(self) -> Page:
        return screen_page(self)


@takes_numpy_numbers
def screen_games(
    games: PathName | Iterable[PathName],
    out: PathName | None = None,
    *,
    ratings: PathName | None = None,
    player: str | None = None,
    anonymise: bool = False,
    model: ScreeningModel = None,
    calibration: PathName | None = None,
    engine: str | Sequence[str] = defaults.ENGINE,
    depth: int | None = None,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> FairPlayScreen:
    """Rank players by how much their play resembles engine assistance.

    This is a screen, not a verdict. It says whose games to look at, and gives no probability of
    cheating.

    Args:
        games: PGN files, which may be compressed, a folder of them, or a library. Analysis is
            cached, so after each round only its games are analysed.
        out: A folder for the page, its tables and its figures. By default, nothing is written.
        ratings: A CSV file with the column player, and rating or spellings or both. It replaces the
            games' ratings, and joins the spellings of one name.
        player: Report this player alone, with a case note. Their opponents are the field.
        anonymise: Whether to hide the names, and round the ratings to hundreds.
        model: "builtin", "maia1" or a blend, by its folder or from `load_move_model`. By default,
            the calibration's.
        calibration: The folder of a calibration, or "classical", "titled-blitz" or
            "lichess-rapid". By default the shipped one for the games' pool, but then only the games
            that it covers get p-values.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the quick pass searches. By default, as for the calibration.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, to analyse there.
        encoding: Of PGN and CSV files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        Each player's score, p-value and q-value, and the score of each game.

    Example:
        >>> import tabiya
        >>> screen = tabiya.screen_games("event.pgn", anonymise=True)  # doctest: +SKIP
        >>> screen.to_frame().query("q_value <= 0.05")  # doctest: +SKIP
    """
    workers, paths = Workers.of(workers, cluster), as_paths(games)
    FairPlayScreen.check_out(out, *paths, ratings)
    roster, files = Roster.read(ratings, encoding), in_round_order(paths)
    listing = [] if ratings is None else [Path(ratings)]
    screener = Screener.prepare(engine, depth, model, calibration)
    with (
        open_games(files, workers, encoding, time_control, pool) as library,
        errors_at(listed(list(map(str, paths)))),
    ):
        field = Field.of(library, roster, player, anonymise)
    screener = screener.suited_to(field.sides)
    with screener.analyst(field.rated, workers) as analyst:
        predicted = screener.predict(field.rated, analyst)
        scored = screener.calibration.score(predicted, analyst)
        screen = _ranked(field, predicted, scored, screener)
        if field.player is not None:
            tested = scored if screen.tables["players"]["p_value"].notna().any() else scored[:0]
            screen = replace(
                screen, case=_case(field, tested, screener, files + listing, anonymise)
            )
        if anonymise:
            return replace(screen, tables=screen.tables | anonymous(screen.tables)).save(out)
        screen = _with_reviews(screen, predicted, screener, analyst)
    tables = screen.tables
    if out and len(changes := changes_table(Path(out), tables["players"], tables["games"])):
        tables = tables | {"changes": changes}
    source = listed([path.name for path in paths + listing])
    return replace(screen, tables=tables, source=source).save(out)


def _ranked(
    field: Field, predicted: PredictedDecisions, scored: pd.DataFrame, screener: Screener
) -> FairPlayScreen:
    reference, examined = screener.calibration.reference, predicted.decisions.side_frame()
    means = scored_players(scored)
    coverage = screener.coverage(examined.loc[scored.index], field_median(means))
    untested = set(scored.loc[coverage.uncovered, "player"])
    ranking, excess = rank_players(means, reference, untested)
    descriptions = descriptions_of(predicted, scored, screener, untested).reindex(ranking.index)
    players = players_table(field.sides, examined, ranking, descriptions, screener)
    games = games_table(field.sides, examined, screener.with_p_values(scored, coverage, excess))
    if field.player is not None:
        players = players[players["player"] == field.player].assign(q_value=players["p_value"])
        games = games[games["player"] == field.player]
    is_tested = players["p_value"].notna().any()
    is_one_player = field.player is not None
    about_field = field_cautions(means, excess, is_one_player) if is_tested else []
    doubts = [*coverage.cautions, *about_field]
    chosen = [_ONE_PLAYER_CAUTION] if is_tested and is_one_player else []
    return FairPlayScreen(
        tables={"players": players, "games": games, "skipped": field.skipped},
        source="",
        usual_scores=usual_scores(players["score"].count()),
        least_p_value=reference.conformal.least_supported,
        not_covered=coverage.reasons,
        method=screener.method(),
        cautions=[NOT_A_VERDICT, *doubts, *chosen, *field.cautions],
        doubts=doubts,
        moves={},
        case=None,
    )


def _with_reviews(
    screen: FairPlayScreen, predicted: PredictedDecisions, screener: Screener, analyst: Analyst
) -> FairPlayScreen:
    """Add the decisions and moves of the games that get a page."""
    games = screen.tables["games"]
    games = games[games["game"].isin(games["game"].unique()[:MAX_REVIEWED])]
    deeply = games.index[games["passes"] == 2]
    if screen.case and screener.deep_depth:
        deeply = deeply.union(games.index[:MAX_CASE_GAMES])
    decisions = examined_decisions(predicted.of_sides(games.index), deeply, screener, analyst)
    moves = predicted.decisions.sides["moves"].take(games.index.to_numpy()).to_pylist()
    return replace(
        screen,
        tables=screen.tables | ({"decisions": decisions} if len(decisions) else {}),
        moves=dict(zip(games["game"].tolist(), moves, strict=True)),
    )


def _case(
    field: Field, scored: pd.DataFrame, screener: Screener, paths: list[Path], anonymise: bool
) -> Case:
    own = field.sides[field.sides["player"] == field.player]
    days = sorted({day.date().isoformat() for day in own["date"].dropna()})
    games = scored[scored["player"] == field.player]
    return Case(
        events=[] if anonymise else own["event"].dropna().unique().tolist(),
        dates=[] if anonymise else sorted({*days[:1], *days[-1:]}),
        players_in_all=field.players_in_all,
        least_noticed_share=least_noticed_share(games, screener.calibration.reference),
        input_hash="" if anonymise else input_hash(paths),
    )
