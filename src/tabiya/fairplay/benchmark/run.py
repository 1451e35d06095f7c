"""Run the benchmark: choose games, split by player, substitute, fit, and score once."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Literal, cast

import pandas as pd

from tabiya.engines.analysis import Analyst, Method, analyst
from tabiya.fairplay import alarms
from tabiya.fairplay.benchmark import measures, unseen
from tabiya.fairplay.benchmark.examples import Examples, substituted_examples
from tabiya.fairplay.benchmark.page import benchmark_page
from tabiya.fairplay.benchmark.systems import Systems, fit_systems
from tabiya.fairplay.calibration import Calibration, Scorer
from tabiya.fairplay.evidence import Evidence, People
from tabiya.fairplay.features import decision_features, game_features
from tabiya.fairplay.glossary import DECISION_LABELS, Z_SCORES
from tabiya.fairplay.norms import Norms
from tabiya.fairplay.roster import Roster
from tabiya.fairplay.sample import Sample
from tabiya.fairplay.substitution import ORIGINAL
from tabiya.fairplay.trees import Trees
from tabiya.games.library import open_games
from tabiya.human.decisions import DEFAULT_DEPTH, examine, prepare_method
from tabiya.human.maia1 import Maia1
from tabiya.report.result import Report
from tabiya.report.tables import Row
from tabiya.runtime.errors import check_choice, check_count
from tabiya.runtime.files import PathName, make_folder, sole_writer
from tabiya.training.bundle import command_line

COMMAND = "tabiya fairplay benchmark"
LEAST_GAMES = 10  # In each part.
REPORT_DECISIONS = 10  # The report's least for a side. The screen is tried with its own.

Tables = dict[str, pd.DataFrame]


def benchmark_screen(
    games: PathName,
    out: PathName,
    *,
    part: Literal["validation", "test"] = "test",
    sample: int = 1600,
    regulars: int = 100,
    replays: int = 100,
    model: str | None = None,
    engine: str | Sequence[str] = "stockfish",
    depth: int = DEFAULT_DEPTH,
    other_engine: str | Sequence[str] | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
) -> Report:
    """Benchmark on a `sample` of games, and write the resulting calibration to `out`/calibration.

    Work with the validation `part`, and score the test players once. Up to so many `regulars` in a
    part add many games each. Analysis is cached, so after a kill the same call goes on.
    """
    check_choice("part", part, ("validation", "test"))
    check_count("sample", sample)
    check_count("regulars", regulars or None)
    check_count("replays", replays)
    people, method, source = People.load(model), prepare_method(engine, depth), Path(games).name
    other = prepare_method(other_engine, depth) if other_engine else None
    options = {"part": part, "sample": sample, "regulars": regulars, "replays": replays}
    engines = {"engine": engine, "depth": depth, "other_engine": other_engine}
    command = command_line(COMMAND, [source], **options, model=people.name, **engines, seed=seed)
    with (
        sole_writer(folder := make_folder(Path(out))),
        open_games(Path(games), workers) as library,
        analyst(method, workers, cluster, other) as running,
    ):
        drawn = Sample.draw(library, "movelens", Roster(), sample, regulars, seed)
        groups = {
            "training players": drawn.sides("training", "singles"),
            "validation players": drawn.sides("validation", "singles"),
            "calibration players": drawn.sides("calibration", "singles", "regulars"),
            f"{part} players": drawn.sides(part, "singles"),
        }
        evidence = {
            name: drawn.evidence(sides, name, LEAST_GAMES, running, people)
            for name, sides in groups.items()
        }
        evidence[f"{part} regulars"] = drawn.evidence(
            drawn.sides(part, "regulars"), f"{part} regulars", 0, running, people
        )
        bench = _Bench.fit(evidence, part, seed)
        honest = bench.scorer.score(evidence["calibration players"])
        calibration = Calibration.fit(
            bench.scorer, honest, method, command=command, data=source, model=people.name
        )
        calibration.save(folder / "calibration")

        tables = bench.report_tables() | bench.screen_tables(calibration, running, other, people)
        tables["unseen_help"] = bench.unseen_help(running, other, people, replays)
        tables["dataset"] = _dataset(evidence)
        facts = [
            ("Command", command),
            ("Games", f"{source}, fingerprint {library.fingerprint()}"),
            (
                "Analysis",
                f"{method}, SHA-256 {method.program.fingerprint}",
            ),
            ("Players in two parts", str(_overlap(evidence))),
            ("Calibration", str(calibration)),
        ]
        cautions = [*calibration.weaknesses(), *people.blended.cautions(method)]
        page = benchmark_page(
            f"The {part} players of {source}, with the model {people.name}.",
            tables,
            facts,
            cautions,
        )
        tables["provenance"] = pd.DataFrame(facts, columns=["item", "value"])
        return Report.write(
            page,
            tables,
            folder,
            ["systems", "differences", "unseen_help", "false_alarms", "planted"],
        )


@dataclass(frozen=True)
class _Bench:
    """The fitted systems, and the examples of the part that is scored."""

    singles: Evidence
    regulars: Evidence
    training: pd.DataFrame
    validation: pd.DataFrame
    scored: Examples
    systems: Systems
    scorer: Scorer
    seed: int

    @staticmethod
    def fit(evidence: Mapping[str, Evidence], part: str, seed: int) -> "_Bench":
        names = dict.fromkeys(("training", "validation", part))
        long = {name: evidence[f"{name} players"].at_least(REPORT_DECISIONS) for name in names}
        norms, held = Norms.fit(long["training"]), long["validation"]
        spreads = game_features(decision_features(held, held.played, norms), norms)[Z_SCORES].std()
        norms = replace(norms, spreads=cast(dict[str, float], spreads.to_dict()))
        examples = {
            name: substituted_examples(long[name], norms, f"{name} players", seed) for name in names
        }
        systems = fit_systems(examples["training"].games, seed)
        moves = examples["training"].decisions
        by_decision = Trees.fit(moves[list(DECISION_LABELS)], moves["is_helped"], seed)
        return _Bench(
            evidence[f"{part} players"],
            evidence[f"{part} regulars"],
            examples["training"].games,
            measures.with_scores(examples["validation"].games, systems),
            examples[part]._replace(games=measures.with_scores(examples[part].games, systems)),
            systems,
            Scorer(norms, cast(Trees, systems["E"].score), by_decision),
            seed,
        )

    def report_tables(self) -> Tables:
        games, systems, seed = self.scored.games, self.systems, self.seed
        return {
            **measures.headline_tables(games, self.validation, systems, seed),
            **measures.breakdowns(games, systems, seed),
            **measures.curves(games, systems),
            "z_tails": measures.z_tails(games[~games["is_helped"]]),
            "importance": measures.importance(
                games, {name: cast(Trees, systems[name].score) for name in "DE"}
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
        self, calibration: Calibration, analyst: Analyst, other: Method | None, people: People
    ) -> Tables:
        reference, singles = calibration.reference, {"single games": self.singles}
        if other:
            again = examine(self.singles.decisions.sides, analyst.using(other))
            singles[f"single games, analysed by {other.engine_name}"] = Evidence.of(again, people)
        scores = {
            unit: reference.game_scores(self.scorer.score(each)) for unit, each in singles.items()
        }
        rows = [
            row for unit in scores for row in alarms.false_alarms(unit, scores[unit], reference)
        ]
        if not len(self.regulars):
            return {"false_alarms": pd.DataFrame(rows)}
        rows += alarms.player_alarms(self.scorer.score(self.regulars), reference)
        rounds = self.regulars.decisions.side_frame().groupby("player").cumcount().to_numpy()
        event = self.regulars[rounds[self.regulars.side] < alarms.ROUNDS]
        games = substituted_examples(event, self.scorer.norms, "planted players", self.seed).games
        games = games.assign(margin=self.scorer.games(games))
        versions = dict(iter(games.groupby(["strategy", "level"], sort=False)))
        planted = alarms.planted_fields(versions.pop((ORIGINAL, 0)), versions, reference, self.seed)
        return {"false_alarms": pd.DataFrame(rows), "planted": planted}

    def unseen_help(
        self, analyst: Analyst, other: Method | None, people: People, replays: int
    ) -> pd.DataFrame:
        fitted, seed = (self.scorer.norms, self.systems, analyst), self.seed
        rows: list[Row] = []
        for adviser in filter(None, (unseen.deeper(analyst.method), other)):
            rows += unseen.other_advice(
                self.singles.at_least(REPORT_DECISIONS), *fitted, adviser, seed
            )
        rows += unseen.left_out_strategies(self.training, self.scored.games, seed)
        player = Maia1() if Maia1.is_here() else people.alone
        rows += unseen.replayed_games(
            self.singles.decisions.sides[:replays], player, people, *fitted, seed
        )
        return pd.DataFrame(rows)


def _dataset(evidence: Mapping[str, Evidence]) -> pd.DataFrame:
    def digest(each: Evidence) -> str:
        return hashlib.sha256("\n".join(map(str, each.decisions.queries)).encode()).hexdigest()[:16]

    return pd.DataFrame(
        {
            "group": name,
            "games": each.sides["game"].nunique(),
            "player_games": len(each.sides),
            "with_ten_decisions": (each.sides["decisions"] >= REPORT_DECISIONS).sum(),
            "players": each.sides["player"].nunique(),
            "decisions": len(each),
            "positions_hash": digest(each),
        }
        for name, each in evidence.items()
    )


def _overlap(evidence: Mapping[str, Evidence]) -> int:
    players = {name: set(each.sides["player"].str.casefold()) for name, each in evidence.items()}
    pairs = ((a, b) for a, b in combinations(players, 2) if a.split()[0] != b.split()[0])
    return sum(len(players[a] & players[b]) for a, b in pairs)
