"""Run the benchmark: choose games, split by player, substitute, fit, and score once."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, cast

import pandas as pd

from tabiya.decisions.examine import prepare_analysis
from tabiya.decisions.roster import Roster
from tabiya.engines.analysis import AnalysisSettings, Analyst, open_analyst
from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.benchmark import measures, unseen_help
from tabiya.fairplay.benchmark.datasets import LabelledFeatures, substituted_examples
from tabiya.fairplay.benchmark.systems import Detectors, fit_systems
from tabiya.fairplay.calibration import error_rates
from tabiya.fairplay.calibration.card import FORMAT
from tabiya.fairplay.calibration.one_pass import GameScorer, OnePassCalibration
from tabiya.fairplay.calibration.sample import PlayerSample
from tabiya.fairplay.pages.benchmark import benchmark_page
from tabiya.fairplay.scoring.boosted_trees import BoostedTrees
from tabiya.fairplay.scoring.feature_names import DECISION_LABELS, Z_SCORES
from tabiya.fairplay.scoring.features import fitted_norms
from tabiya.fairplay.scoring.human_models import HumanModels, ScreeningModel
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.scoring.substitution import ORIGINAL
from tabiya.games.library.reader import open_games
from tabiya.human.models.maia1 import Maia1
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.report.tables import Row
from tabiya.runtime import defaults
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_choice, check_count, takes_numpy_numbers
from tabiya.runtime.progress import note
from tabiya.runtime.storage.files import PathName, make_folder, sole_writer
from tabiya.training.model_folder import check_model_folder, command_line

COMMAND = "tabiya fairplay benchmark"
_SYNTHETIC = "The games are presumed human, and the help is synthetic. Real help may differ."
MIN_GAMES = 10  # In each part.
MOVELENS_MIN_DECISIONS = 10  # Of a side, to compare systems. The screen itself needs fewer.

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ScreenBenchmark(Report):
    """How well each system finds engine moves that were put into real games.

    Its frame, `systems`, has a row for each system. `differences`, `unseen_help`, `false_alarms`
    and `planted` are the other main tables, and `provenance` says how they were made.

    Attributes:
        source: The name of the file or library.
        part: Which players were scored.
        model: The name of the model of people.
        cautions: What limits the result.
    """

    main_tables = ("systems", "differences", "unseen_help", "false_alarms", "planted")
    other_tables = (
        *("by_condition", "by_rating", "roc", "reliability", "intensity"),
        *("z_tails", "importance", "pseudo_events", "decision_model", "scores"),
        *("dataset", "provenance"),
    )

    source: str
    part: str
    model: str
    cautions: list[str]

    def _page(self) -> Page:
        subtitle = f"The {self.part} players of {self.source}, with the model {self.model}."
        return benchmark_page(subtitle, self.tables, self.cautions)


@takes_numpy_numbers
def benchmark_screen(
    games: PathName,
    out: PathName,
    *,
    part: Literal["validation", "test"] = "test",
    sample: int = defaults.SAMPLED_GAMES,
    regulars: int = defaults.REGULAR_PLAYERS,
    replays: int = defaults.REPLAYED_GAMES,
    model: ScreeningModel = None,
    engine: str | Sequence[str] = defaults.ENGINE,
    depth: int = defaults.ANALYSIS_DEPTH,
    other_engine: str | Sequence[str] | None = None,
    seed: int = 0,
    workers: int | Workers | None = None,
    cluster: str | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> ScreenBenchmark:
    """Put engine moves into real games, and measure how well each system finds them.

    This is MoveLens's benchmark, with more kinds of help. Analysis is cached, so if it is
    interrupted, the same call goes on from where it stopped.

    Args:
        games: A PGN file, which may be compressed, or a library.
        out: The folder for the report. Its folder `calibration` gets the fitted screen.
        part: Which players to score. Work with "validation", and score "test" once.
        sample: How many games to draw.
        regulars: How many players with 12 games or more to add, in each part. They show how alike
            one player's games are.
        replays: How many games a model plays again from their openings, with and without help.
        model: "builtin", "maia1" or a blend, by its folder or from `load_move_model`. By default,
            Maia-1 if it is installed.
        engine: The UCI engine's name, its path, or its command as a list.
        depth: How many plies deep the engine searches.
        other_engine: A second engine, whose moves and whose analysis are also tried.
        seed: The seed of all random choices.
        workers: How many processes analyse, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, to analyse there.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.
        time_control: One to use in place of the games' own, such as "600+5" or "90min+30s".
        pool: Whose ratings these are, such as "fide" or "chess.com". By default, the tags say.

    Returns:
        Each system's ROC-AUC, and the screen's false alarms and power.

    Example:
        >>> import tabiya
        >>> tabiya.benchmark_screen("rapid.pgn.zst", "bench", part="validation")  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    ScreenBenchmark.check_out(out, games)
    check_model_folder(Path(out) / "calibration", FORMAT)
    check_choice("part", part, ("validation", "test"))
    check_count("sample", sample)
    check_count("regulars", regulars or None)
    check_count("replays", replays)
    models, source = HumanModels.load(model, {}), Path(games).name
    settings = prepare_analysis(engine, depth)
    other = prepare_analysis(other_engine, depth) if other_engine else None
    options = {"part": part, "sample": sample, "regulars": regulars, "replays": replays}
    engines = {"engine": engine, "depth": depth, "other_engine": other_engine}
    reading = {"encoding": encoding, "time_control": time_control, "pool": pool}
    command = command_line(
        COMMAND, [source], **options, model=models.name, **engines, **reading, seed=seed
    )
    with (
        sole_writer(folder := make_folder(Path(out))),
        open_games(Path(games), workers, encoding, time_control, pool) as library,
        open_analyst(settings, workers, other) as analyst,
    ):
        for caution in library.control_cautions():
            note(caution)
        drawn = PlayerSample.draw(library, "movelens", Roster(), sample, regulars, seed)
        groups = {
            "training players": drawn.sides("training", drawn.singles),
            "validation players": drawn.sides("validation", drawn.singles),
            "calibration players": drawn.sides("calibration", drawn.singles, drawn.regulars),
            f"{part} players": drawn.sides(part, drawn.singles),
        }
        predict = partial(PredictedDecisions.of, analyst=analyst, models=models)
        predicted = {
            name: drawn.predicted(sides, name, MIN_GAMES, predict) for name, sides in groups.items()
        }
        predicted[f"{part} regulars"] = drawn.predicted(
            drawn.sides(part, drawn.regulars), f"{part} regulars", 0, predict
        )
        bench = _FittedBenchmark.fit(predicted, part, seed)
        honest = predicted["calibration players"]
        calibration = OnePassCalibration.fit(
            bench.scorer, honest, analyst, models, command=command, data=source
        )
        calibration.save(folder / "calibration")

        tables = bench.movelens_tables() | bench.screen_tables(calibration, analyst, other, models)
        tables["unseen_help"] = bench.unseen_help_table(analyst, other, models, replays)
        tables["dataset"] = _dataset(predicted)
        provenance = {
            "Command": command,
            "Games": f"{source}, fingerprint {library.fingerprint()}",
            "Analysis": f"{settings}, SHA-256 {settings.program.fingerprint}",
            "Players in two parts": str(_players_in_two_parts(predicted.values())),
            "Calibration": str(calibration.card),
        }
        tables["provenance"] = pd.DataFrame(list(provenance.items()), columns=["item", "value"])
        cautions = [NOT_A_VERDICT, _SYNTHETIC, *calibration.weaknesses()]
        cautions += models.blended.cautions(settings)
        return ScreenBenchmark(
            tables=tables, source=source, part=part, model=models.name, cautions=cautions
        ).save(folder)


@dataclass(frozen=True)
class _FittedBenchmark:
    """The fitted systems, and the examples of the part that is scored."""

    singles: PredictedDecisions
    regulars: PredictedDecisions
    training: pd.DataFrame
    validation: pd.DataFrame
    scored: LabelledFeatures
    systems: Detectors
    scorer: GameScorer
    seed: int

    @staticmethod
    def fit(
        predicted: Mapping[str, PredictedDecisions], part: str, seed: int
    ) -> "_FittedBenchmark":
        names = dict.fromkeys(("training", "validation", part))
        long = {
            name: predicted[f"{name} players"].at_least(MOVELENS_MIN_DECISIONS) for name in names
        }
        norms = fitted_norms(long["training"], long["validation"])
        examples = {
            name: substituted_examples(long[name], norms, f"{name} players", seed) for name in names
        }
        systems = fit_systems(examples["training"].games, seed)
        moves = examples["training"].decisions
        by_decision = BoostedTrees.fit(moves[list(DECISION_LABELS)], moves["is_helped"], seed)
        return _FittedBenchmark(
            predicted[f"{part} players"],
            predicted[f"{part} regulars"],
            examples["training"].games,
            measures.with_scores(examples["validation"].games, systems),
            examples[part]._replace(games=measures.with_scores(examples[part].games, systems)),
            systems,
            GameScorer(norms, cast(BoostedTrees, systems["E"].score), by_decision),
            seed,
        )

    def movelens_tables(self) -> Tables:
        games, systems, seed = self.scored.games, self.systems, self.seed
        return {
            **measures.headline_tables(games, self.validation, systems, seed),
            **measures.breakdowns(games, systems, seed),
            **measures.curves(games, systems),
            "z_tails": measures.z_tails(games[~games["is_helped"]]),
            "importance": measures.importance(
                games, {name: cast(BoostedTrees, systems[name].score) for name in "DE"}
            ),
            "pseudo_events": measures.pseudo_events(games, systems, seed),
            "decision_model": measures.decision_table(
                self.scored.decisions, self.scorer.decisions, seed
            ),
            "scores": games[
                ["game", "rating", "decisions", "strategy", "level", "share", *Z_SCORES, *systems]
            ],
        }

    def screen_tables(
        self,
        calibration: OnePassCalibration,
        analyst: Analyst,
        other: AnalysisSettings | None,
        models: HumanModels,
    ) -> Tables:
        """Measure the screen's false alarms, and how often it flags a planted player."""
        reference, singles = calibration.reference, {"single games": self.singles}
        if other:
            again = PredictedDecisions.of(
                self.singles.decisions.sides, analyst.using(other), models
            )
            singles[f"single games, analysed by {other.engine_name}"] = again
        scores = {
            unit: reference.game_scores(self.scorer.score(each)) for unit, each in singles.items()
        }
        rows = [
            row
            for unit in scores
            for row in error_rates.false_alarms(unit, scores[unit], reference)
        ]
        if not len(self.regulars):
            return {"false_alarms": pd.DataFrame(rows)}
        rows += error_rates.player_alarms(self.scorer.score(self.regulars), reference)
        rounds = self.regulars.decisions.side_frame().groupby("player").cumcount().to_numpy()
        event = self.regulars[rounds[self.regulars.side] < error_rates.ROUNDS]
        games = substituted_examples(event, self.scorer.norms, "planted players", self.seed).games
        games = games.assign(margin=self.scorer.games(games))
        versions = dict(iter(games.groupby(["strategy", "level"], sort=False)))
        planted = error_rates.planted_fields(
            versions.pop((ORIGINAL, 0)), versions, reference, self.seed
        )
        return {"false_alarms": pd.DataFrame(rows), "planted": planted}

    def unseen_help_table(
        self, analyst: Analyst, other: AnalysisSettings | None, models: HumanModels, replays: int
    ) -> pd.DataFrame:
        fitted, seed = (self.scorer.norms, self.systems, analyst), self.seed
        rows: list[Row] = []
        for adviser in filter(None, (unseen_help.deeper(analyst.method), other)):
            rows += unseen_help.other_advice(
                self.singles.at_least(MOVELENS_MIN_DECISIONS), *fitted, adviser, seed
            )
        rows += unseen_help.left_out_strategies(self.training, self.scored.games, seed)
        player = Maia1() if Maia1.is_installed() else models.alone
        rows += unseen_help.replayed_games(
            self.singles.decisions.sides[:replays], player, models, *fitted, seed
        )
        return pd.DataFrame(rows)


def _dataset(predicted: Mapping[str, PredictedDecisions]) -> pd.DataFrame:
    def digest(each: PredictedDecisions) -> str:
        return hashlib.sha256("\n".join(map(str, each.decisions.queries)).encode()).hexdigest()[:16]

    return pd.DataFrame(
        {
            "group": name,
            "games": each.sides["game"].nunique(),
            "player_games": len(each.sides),
            "with_ten_decisions": (each.sides["decisions"] >= MOVELENS_MIN_DECISIONS).sum(),
            "players": each.sides["player"].nunique(),
            "decisions": len(each),
            "positions_hash": digest(each),
        }
        for name, each in predicted.items()
    )


def _players_in_two_parts(groups: Iterable[PredictedDecisions]) -> int:
    """Check the split, ignoring case in names."""
    sides = pd.concat(each.sides for each in groups)
    return int((sides.groupby(sides["player"].str.casefold())["part"].nunique() > 1).sum())
