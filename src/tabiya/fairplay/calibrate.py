"""Build a calibration from the user's own games and engine."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import pandas as pd

from tabiya.decisions.roster import Roster
from tabiya.decisions.sides import SamplingProtocol
from tabiya.engines.analysis import open_analyst
from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.calibration.card import FORMAT
from tabiya.fairplay.calibration.error_rates import false_alarms
from tabiya.fairplay.calibration.sample import PlayerSample
from tabiya.fairplay.pages.calibration import calibration_page
from tabiya.fairplay.scoring.human_models import ScreeningModel
from tabiya.fairplay.screener import Screener
from tabiya.games.library.reader import UNLESS_RATED, open_games
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_choice, check_count, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.storage.outputs import CARD_FILE
from tabiya.training.model_folder import command_line, folder_for

MIN_GAMES = 30


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ScreenCalibration(Report):
    """A calibration that was built.

    The tables are `reference`, with the score of each game in it, and `false_alarms` if the test
    players were kept for a check. The latter, if it exists, is the frame.

    Attributes:
        folder: Where the calibration is. `screen_games` takes it.
        method: The engine, the model and the size of the calibration.
        cautions: What limits the calibration.
    """

    main_tables = ("false_alarms", "reference")
    store_file = CARD_FILE

    folder: Path
    method: dict[str, str]
    cautions: list[str]

    def _page(self) -> Page:
        return calibration_page(self.tables, self.folder, self.method, self.cautions)


@takes_numpy_numbers
def calibrate_screen(
    games: PathName,
    out: PathName,
    *,
    ratings: PathName | None = None,
    part: Literal["all", "calibration"] | None = None,
    protocol: SamplingProtocol = "all",
    sample: int = defaults.SAMPLED_GAMES,
    regulars: int = defaults.REGULAR_PLAYERS,
    model: ScreeningModel = None,
    scorer: PathName | None = None,
    engine: str | Sequence[str] = defaults.ENGINE,
    depth: int | None = None,
    seed: int = 0,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
    sources: str | None = None,
) -> ScreenCalibration:
    """Build a calibration from your own games and engine. Their players are presumed honest.

    Args:
        games: A PGN file, which may be compressed, or a library.
        out: The folder for the calibration and its report.
        ratings: A CSV file with the column player, and rating or spellings or both. It replaces the
            games' ratings, and joins the spellings of one name.
        part: "all" uses every player. "calibration" uses that part, and checks the result on the
            test players; it is the default for games that the models were trained on.
        protocol: How games are drawn. "all" takes any rated game without a bot. "movelens" follows
            MoveLens: slow games of 50 plies or more, one for each player, evenly by rating.
        sample: How many games to draw.
        regulars: How many players with 12 games or more to add, in each part. They show how alike
            one player's games are.
        model: "builtin", "maia1" or a blend, by its folder or from `load_move_model`. By default,
            the scorer's.
        scorer: A calibration that says how games are scored. By default, the shipped one for
            the games' pool.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the quick pass searches. By default, as for the `scorer`.
        seed: The seed of all random choices.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, to analyse there.
        encoding: Of PGN and CSV files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.
        sources: Where the games came from and on what terms, in words, for the card.

    Returns:
        The reference games' scores and, if test players were kept, the rates of false alarms.

    Example:
        >>> import tabiya
        >>> built = tabiya.calibrate_screen("league.pgn", "calibration")  # doctest: +SKIP
        >>> tabiya.screen_games("event.pgn", calibration=built.folder)  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    ScreenCalibration.check_out(out, games, ratings)
    check_choice("part", part or "all", ("all", "calibration"))
    for name, value in (("sample", sample), ("regulars", regulars or None)):
        check_count(name, value)
    screener, folder = Screener.prepare(engine, depth, model, scorer), folder_for(out, FORMAT)
    name = Path(games).name
    with (
        open_games(Path(games), workers, encoding, time_control, pool) as library,
        open_analyst(screener.settings, workers) as analyst,
    ):
        drawn = PlayerSample.draw(
            library, protocol, Roster.read(ratings, encoding), sample, regulars, seed
        )
        cautions = library.omissions() + (library.left_out(UNLESS_RATED) if ratings is None else [])
        cautions += library.control_cautions()
        part = part or (
            "calibration" if library.fingerprint() in screener.models.blended.trained_on else "all"
        )
        sides = drawn.sides(part, drawn.singles, drawn.regulars)
        screener = screener.suited_to(sides)
        predict = partial(screener.predict, analyst=analyst)
        predicted = drawn.predicted(sides, "reference players", MIN_GAMES, predict)
        options = {"part": part, "protocol": protocol, "sample": sample, "regulars": regulars}
        given = {"ratings": ratings, "scorer": scorer, "engine": engine, "depth": depth}
        given |= {"sources": sources}
        reading = {"encoding": encoding, "time_control": time_control, "pool": pool}
        command = command_line(
            FORMAT.command,
            [name],
            **options,
            model=screener.models.name,
            **given,
            **reading,
            seed=seed,
        )
        calibration = screener.calibration.refitted(
            predicted, analyst, screener.models, command=command, data=name, sources=sources or ""
        )
        calibration.save(folder)
        scored = calibration.score(predicted, analyst)
        tables = {"reference": scored[["game", "rating", "decisions", "score"]]}
        if part == "calibration":
            tested = drawn.predicted(drawn.sides("test", drawn.singles), "test players", 0, predict)
            scores = calibration.score(tested, analyst)["score"]
            alarms = false_alarms("single games", scores, calibration.reference)
            tables["false_alarms"] = pd.DataFrame(alarms)
    method = replace(screener, calibration=calibration).method()
    cautions = [NOT_A_VERDICT, *cautions, *calibration.weaknesses()]
    result = ScreenCalibration(tables=tables, folder=folder, method=method, cautions=cautions)
    return result.save(folder)
