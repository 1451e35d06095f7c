"""Forecast games after every ply."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Self

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tabiya.engines.analysis import MAX_DEPTH, AnalysisSettings, open_analyst
from tabiya.engines.limits import Limit
from tabiya.forecast.data.history_library import check_history, history_cautions, open_history
from tabiya.forecast.inputs.engine_evals import with_evals
from tabiya.forecast.inputs.history import KEY_COLUMN, Histories
from tabiya.forecast.inputs.timelines import Timelines
from tabiya.forecast.model import ForecastModel, load_forecast_model
from tabiya.forecast.pages.prediction import MOST_BOARDS, prediction_page
from tabiya.forecast.prediction import coverage
from tabiya.forecast.prediction.batches import (
    PLIES_SCHEMA,
    BatchForecast,
    GameDetail,
    forecast_batch,
)
from tabiya.games.library.arguments import open_given
from tabiya.games.library.pool_notes import pool_assumptions, pools_in_words
from tabiya.games.library.reader import HAS_BOT, PLAYED, ROUND, Library
from tabiya.games.ratings import MAX_RATING
from tabiya.report.files import write_draft
from tabiya.report.folder import PAGE_FILE, replacing_report
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.progress import progress
from tabiya.runtime.storage.files import PathName, make_folder, replacing

GAMES_AT_ONCE, GAMES_PER_ENGINE = 400, 5
GAMES_SHOWN = 30
MAX_NUMBER = 2**62  # Of a game, so that it fits an integer of SQL.
MOST_GAMES_KEPT = 10_000  # The plies of more games are only written, to bound the memory.


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ForecastReport(Report):
    """What `forecast_games` returns. Its frame has a row for each game and ply.

    Attributes:
        tables: `plies`, each of the `games` with its last forecast, their `turning_points`, and
            the games that were `skipped`. If a report was written for over 10,000 games, `plies`
            is not kept in memory, and `to_frame` reads it from the report's folder.
        model_name: The name of the model's folder.
        pools: The rating pools and speeds that the games were read in, in words. It is empty if
            the model takes no account of them.
        given_ratings: The ratings that replaced the games' own, by "White" and "Black".
        details: The first 30 games, with what the page needs to replay them.
        cautions: How the games differ from those that the model was trained on, in sentences.

    Example:
        >>> import tabiya
        >>> forecast = tabiya.forecast_games(moves="e4 e5 Qh5 Nc6 Qxe5+")
        >>> forecast.tables["turning_points"]["move"].tolist(), forecast.figure_names
        (['Qxe5+'], ['game-1'])
    """

    main_tables = ("games", "turning_points", "skipped", "plies")

    model_name: str
    pools: str = ""
    given_ratings: dict[str, int]
    details: list[GameDetail]
    cautions: list[str]

    def to_frame(self) -> pd.DataFrame:
        if self.path and "plies" not in self.tables:
            return pd.read_csv(self.path.parent / "tables" / "plies.csv")
        return self.tables["plies"].copy()

    def save(self, out: PathName | None) -> Self:
        if not out:
            return self
        # The page's words depend on whether it is written, and a second copy needs the plies too.
        tables = self.tables | ({"plies": self.to_frame()} if self.path else {})
        return Report.save(replace(self, tables=tables, path=Path(out) / PAGE_FILE), out)

    def _main(self) -> dict[str, pd.DataFrame]:
        """Leave the plies out of the JSON if they are in a file."""
        return {n: t for n, t in super()._main().items() if n != "plies" or not self.path}

    def _page(self) -> Page:
        return prediction_page(self)

    def __str__(self) -> str:
        """List more boards than the page does, which has them in a table."""
        page = prediction_page(self, MOST_BOARDS)
        return f"{page.title}\n\n{page.in_words()}" + f"\n\nReport: {self.path}" * bool(self.path)


@takes_numpy_numbers
def forecast_games(
    games: PathName | None = None,
    out: PathName | None = None,
    *,
    moves: str | None = None,
    fen: str | None = None,
    white_elo: int | None = None,
    black_elo: int | None = None,
    time_control: str | None = None,
    use_evals: bool = True,
    engine: str | Sequence[str] | None = None,
    depth: int = defaults.FORECAST_DEPTH,
    model: PathName | ForecastModel | None = None,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    encoding: str | None = None,
    pool: str | None = None,
    game: int | None = None,
    history: PathName | None = None,
) -> ForecastReport:
    """Give the chances of a win for White, a draw and a win for Black, after every ply.

    Args:
        games: A PGN file or a library. The games need not be finished.
        out: A folder for the report, if you want one.
        moves: The moves of one game, such as "1. e4 e5 2. Nf3", in place of `games`.
        fen: The position before `moves`.
        white_elo: A rating to use in place of White's own.
        black_elo: A rating to use in place of Black's own.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        use_evals: Whether to read the engine evals that the games have.
        engine: The name, path or command of a UCI engine, to add the evals that are missing.
        depth: The depth of that engine's search. It goes deeper where its eval jumps.
        model: A folder that `train_forecast` wrote, or an open model. By default, the shipped one.
        workers: How many cores to use, or a `Workers`. By default, all.
        cluster: The address of a Dask scheduler, on whose workers the engine runs.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        pool: Whose ratings these are, in place of what the tags suggest: "lichess", "chess.com",
            "fide", "fide-before-2024" or "national".
        game: The number of the one game to forecast, counted from 1. By default, all are.
        history: A PGN file or library with the players' games, which may be `games` itself. Only
            those that are earlier than a game inform its forecast.

    Returns:
        The forecasts, and each game's turning points.

    Example:
        >>> import tabiya
        >>> forecast = tabiya.forecast_games(moves="e4 e5", white_elo=1900, black_elo=1400)
        >>> forecast.to_frame().query("p_white > p_black")["ply"].tolist()
        [0, 1, 2]
    """
    workers = Workers.of(workers, cluster)
    ForecastReport.check_out(out, games, history)
    check_count("game", game)
    check_count("depth", depth, MAX_DEPTH)
    if not engine and (workers.cluster or depth != defaults.FORECAST_DEPTH):
        unused = parameter("cluster" if workers.cluster else "depth")
        raise InputError(f"{unused} is for the engine. Add {parameter('engine')} stockfish.")
    model = load_forecast_model(model)
    check_history(history, [model])
    changes = _changes(white_elo, black_elo, use_evals)
    analysis = AnalysisSettings.prepare(engine, 1, Limit(depth=depth)) if engine else None
    with open_given(games, moves, fen, workers, encoding, time_control, pool) as library:
        where, reads_pools = _chosen(library, game, games), model.card.reads_pools
        needs_evals = model.needs_evals and not analysis
        query, count, skipped, cautions = _selection(library, where, changes, needs_evals)
        cautions += pool_assumptions(library, where) if reads_pools else library.control_cautions()
        if not count:
            reason = "".join(f" The first was skipped because {r}." for r in skipped["reason"][:1])
            raise InputError(f"{games or 'The moves'}: there is no game to forecast.{reason}")
        opened = [(games, library)] if games else []
        with open_history(history, opened, workers, encoding, time_control, pool) as past:
            histories = None if past is None else Histories.of(library, "game", where, past)
        cautions += history_cautions(len(histories.keys), count) if histories else []
        with replacing_report(Path(out)) if out else nullcontext() as draft:
            plies, parts, details = [], [], list[GameDetail]()
            with _plies_writer(draft) as write, progress("Forecasting", count, "games") as advance:
                for part in _forecasts(library, query, model, histories, analysis, workers):
                    write(part.plies)
                    if not out or count <= MOST_GAMES_KEPT:
                        plies.append(part.plies)
                    parts.append(part.tables)
                    details += islice(part.details(model), GAMES_SHOWN - len(details))
                    advance(len(part.batch))
            tables = {
                n: pd.concat([each[n] for each in parts], ignore_index=True) for n in parts[0]
            }
            cautions += coverage.cautions(tables.pop("outside"), model.card.coverage)
            given = {"White": white_elo, "Black": black_elo}
            result = ForecastReport(
                tables=tables | {"skipped": skipped},
                model_name=model.name,
                pools=pools_in_words(library, where) if reads_pools else "",
                given_ratings={side: rating for side, rating in given.items() if rating},
                details=details,
                cautions=cautions,
                path=Path(out) / PAGE_FILE if out else None,
            )
            if draft:
                write_draft(prediction_page(result), result.tables, draft)
    if plies:
        result.tables["plies"] = pa.concat_tables(plies).to_pandas()
    return result


def _chosen(library: Library, game: int | None, name: PathName | None) -> str:
    """Write the SQL condition for the games to forecast."""
    if game is None:
        return PLAYED
    if not library.count(where := f"{PLAYED} AND {library.numbering} = {min(game, MAX_NUMBER)}"):
        last = library.read(f"SELECT coalesce(max({library.numbering}), 0) FROM games")[0][
            0
        ].as_py()
        cause = "was not played, came twice or could not be read"
        cause = cause if game <= last else f"is not there. The last that can be read is {last:,}"
        raise InputError(
            f"{name or 'The moves'}: game {game:,} {cause}. Give another {parameter('game')}."
        )
    return where


def _selection(
    library: Library, where: str, changes: str, needs_evals: bool
) -> tuple[str, int, pd.DataFrame, list[str]]:
    """Return a query for the games to forecast, their number, the skipped games and cautions."""
    about = f"{HAS_BOT} AS has_bot, game AS {KEY_COLUMN}, {ROUND} AS round"
    query = f"SELECT * REPLACE (NULL AS tags{changes}), {about} FROM games WHERE {where}"
    query = f"SELECT * REPLACE ({library.numbering} AS game) FROM ({query})"
    is_fit = "coalesce(list_count(evals_cp) > 0, false)" if needs_evals else "true"
    unread = library.read("SELECT source, line, reason FROM set_aside").to_pandas()
    unfit = library.read(
        f"SELECT source, line, 'the model needs evals' AS reason FROM ({query}) WHERE NOT {is_fit}"
    ).to_pandas()
    cautions = library.omissions()
    if len(unfit):
        cure = f"Add {parameter('engine')} stockfish."
        cautions.append(f"{len(unfit):,} skipped: this model needs evals. {cure}")
    skipped = pd.concat([unread, unfit], ignore_index=True)
    return f"{query} WHERE {is_fit}", library.count(where) - len(unfit), skipped, cautions


def _changes(white: int | None, black: int | None, use_evals: bool) -> str:
    """Write the SQL replacements of the games' own columns, each after a comma."""
    changes: dict[str, object] = (
        {} if use_evals else dict.fromkeys(("evals_cp", "mates"), "NULL::INT[]")
    )
    for column, rating in (("white_elo", white), ("black_elo", black)):
        check_count(column, rating, MAX_RATING)
        changes |= {column: rating} if rating else {}
    return "".join(f", {value} AS {column}" for column, value in changes.items())


def _forecasts(
    library: Library,
    query: str,
    model: ForecastModel,
    histories: Histories | None,
    analysis: AnalysisSettings | None,
    workers: Workers,
) -> Iterator[BatchForecast]:
    if analysis:
        with open_analyst(analysis, workers, positions=library.plies()) as engine:
            for batch in library.batches(query, GAMES_PER_ENGINE * engine.workers):
                games = Timelines.of(batch, histories)
                analysed = with_evals(games, batch, engine, rechecks=model.card.checks_swings)
                yield forecast_batch(model, batch, analysed)
        return
    with workers.threads() as pool:
        batches = library.batches(query, GAMES_AT_ONCE)
        yield from pool.in_order(
            lambda batch: forecast_batch(model, batch, Timelines.of(batch, histories)), batches
        )


@contextmanager
def _plies_writer(draft: Path | None) -> Iterator[Callable[[pa.Table], None]]:
    """Yield a function that appends to `plies.csv`, so that no run holds every ply in memory."""
    if not draft:
        yield lambda plies: None
        return
    with replacing(make_folder(draft / "tables") / "plies.csv") as path, path.open("wb") as file:
        file.write(",".join(PLIES_SCHEMA.names).encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False)
        yield lambda plies: pyarrow.csv.write_csv(plies, file, options)
