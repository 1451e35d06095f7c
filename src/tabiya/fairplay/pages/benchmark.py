"""The page of `fairplay benchmark`."""

from collections.abc import Iterator

import pandas as pd

from tabiya.fairplay.benchmark.measures import TARGETS
from tabiya.fairplay.benchmark.systems import DESCRIPTIONS
from tabiya.fairplay.calibration.error_rates import ROUNDS, SIMULATED_FIELDS
from tabiya.fairplay.pages import benchmark_charts as charts
from tabiya.fairplay.pages.calibration import alarms_table
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import (
    CHANGE,
    DECIMAL,
    GAMES,
    PERCENT,
    PRECISE,
    WHOLE,
    Column,
    Table,
    named_rows,
    number,
    text_columns,
)

_AUC = Column("ROC-AUC", "auc", PRECISE, "auc")
_LEVEL = Column("Level %", "level", number(".0f", 100))
_AUC_BY_SYSTEM = [
    *text_columns("help", "strategy", "rating"),
    _LEVEL,
    GAMES,
    Column("Games pooled", "pooled_games", WHOLE),
    *(Column(f"ROC-AUC of {name}", name, PRECISE, name) for name in DESCRIPTIONS),
]
_TABLES = {
    "systems": (
        "Systems",
        "Both classes weigh the same. Thresholds are set on the validation players' original "
        "games. " + " ".join(f"{name}: {words}." for name, words in DESCRIPTIONS.items()),
        [
            *text_columns("system"),
            Column("Features", "features", WHOLE),
            _AUC,
            Column("PR-AUC", "pr_auc", PRECISE, "pr_auc"),
            *(
                Column(f"{header} at {target}%", f"{key}_{target}", PERCENT)
                for target in TARGETS
                for header, key in (("Recall", "recall"), ("False alarms", "false_alarms"))
            ),
            Column("Brier", "brier", PRECISE),
            Column("Intensity MAE", "intensity_mae", PERCENT),
            Column("Intensity RMSE", "intensity_rmse", PERCENT),
        ],
    ),
    "differences": (
        "Paired differences",
        "On the same resamples, with no correction for their number.",
        [
            *text_columns("step"),
            Column("Change", "change", CHANGE, "change"),
            Column("Resamples at most 0, %", "share_at_most_0", PERCENT),
        ],
    ),
    "unseen_help": (
        "Help that no system was trained on",
        "Each against the same games without it.",
        _AUC_BY_SYSTEM,
    ),
    "by_condition": ("By strategy and level", "", _AUC_BY_SYSTEM),
    "by_rating": ("By rating", "", _AUC_BY_SYSTEM),
    "pseudo_events": ("Pseudo-events", "", _AUC_BY_SYSTEM),
    "planted": (
        "One player planted in a real field",
        f"Each has {ROUNDS} games. The share of {SIMULATED_FIELDS} fields in which that player "
        "has q ≤ 0.05; with no help, in which anyone has. The fields share their players.",
        [
            *text_columns("strategy"),
            _LEVEL,
            Column("Field", "field", WHOLE),
            Column("Drawn from", "players", WHOLE),
            Column("Flagged %", "flagged", PERCENT),
        ],
    ),
    "z_tails": (
        "The z-scores of original games",
        "A normal variable is over 2 in 2.3% of cases, and over 3 in 0.1%.",
        [
            *text_columns("statistic"),
            GAMES,
            Column("Mean", "mean", DECIMAL),
            Column("SD", "sd", DECIMAL),
            *(Column(f"Over {z}, %", f"over_{z}", PERCENT) for z in (2, 3)),
        ],
    ),
    "decision_model": (
        "The decision-level model",
        "Was this decision substituted? It explains moves, and no game's score depends on it.",
        [
            *text_columns("strategy"),
            Column("Decisions", "decisions", WHOLE),
            Column("Substituted %", "substituted", PERCENT),
            _AUC,
            Column("PR-AUC", "pr_auc", PRECISE),
        ],
    ),
    "dataset": (
        "The sample",
        "Player-games with five decisions or more. The systems are fitted and compared on those "
        "with ten, as in MoveLens. Substitution came after the split.",
        [
            *text_columns("group"),
            GAMES,
            Column("Player-games", "player_games", WHOLE),
            Column("With ten decisions", "with_ten_decisions", WHOLE),
            Column("Players", "players", WHOLE),
            Column("Decisions", "decisions", WHOLE),
            *text_columns("positions_hash"),
        ],
    ),
}


def benchmark_page(subtitle: str, tables: charts.Tables, cautions: list[str]) -> Page:
    def shown(*names: str, expanded: bool = False) -> list[Table]:
        frames = {name: tables[name] for name in names if name in tables}
        frames = {
            n: _side_by_side(f) if _TABLES[n][2] is _AUC_BY_SYSTEM else f for n, f in frames.items()
        }
        return [Table(*_TABLES[n][:2], f, _TABLES[n][2], n, expanded) for n, f in frames.items()]

    facts = [(row.item, row.value) for row in named_rows(tables["provenance"])]
    sections = [
        Section(
            "Systems",
            "Original games against the same games with engine moves put in. Intervals are 95%, "
            "from 2,000 resamples of whole games. E's features know how the substitutes were "
            "made, so read it beside the help that it was not trained on.",
            galleries=[Gallery("All strategies and levels", "", charts.headline(tables))],
            tables=shown("systems", "unseen_help", expanded=True) + shown("differences"),
        ),
        Section(
            "As a screen",
            tables=[alarms_table(tables["false_alarms"]), *shown("planted", expanded=True)],
        ),
        Section(
            "Where they differ",
            galleries=[
                Gallery("By strategy, level and rating", "", charts.conditions(tables)),
                Gallery(
                    "Pseudo-events",
                    "Games of different players, pooled. One person's games are not so "
                    "independent.",
                    charts.pseudo_events(tables["pseudo_events"]),
                ),
            ],
            tables=shown("by_condition", "by_rating", "pseudo_events"),
        ),
        Section(
            "Inside the systems",
            "A score measures likeness to these substitutions, with both classes weighted equally.",
            galleries=[
                Gallery("Calibration and intensity", "", charts.calibration(tables)),
                Gallery("Distributions", "", charts.distributions(tables["scores"])),
                Gallery(
                    "What the trees rely on",
                    "Colours give the system in which a feature enters.",
                    charts.importance(tables["importance"]),
                ),
            ],
            tables=shown("z_tails", "decision_model"),
        ),
        Section("Provenance", facts=facts, tables=shown("dataset", expanded=True)),
    ]
    return Page("Fair-play benchmark", subtitle, list(_findings(tables)), cautions, sections)


def _side_by_side(rows: pd.DataFrame) -> pd.DataFrame:
    """Give each system's AUC a column of its own."""
    ends = list(rows.filter(like="auc").columns)
    cases = rows.groupby(list(rows.columns.drop(["system", *ends])), sort=False, observed=True)
    return pd.DataFrame(
        {**case.iloc[0]}
        | {
            row["system"] + end.removeprefix("auc"): row[end]
            for row in case.to_dict("records")
            for end in ends
        }
        for _, case in cases
    )


def _findings(tables: charts.Tables) -> Iterator[Finding]:
    systems, unseen = tables["systems"].set_index("system"), tables["unseen_help"]
    gain = tables["differences"].iloc[-1]
    yield Finding(
        f"System E has ROC-AUC {systems['auc']['E']:.3f}, which is {CHANGE(gain['change'])} "
        f"[{CHANGE(gain['change_low'])}, {CHANGE(gain['change_high'])}] beside system D.",
        [", ".join(f"{name} {auc:.3f}" for name, auc in systems["auc"].items()) + "."],
    )
    lightest = unseen[unseen["level"] == unseen["level"].min()]
    yield Finding(
        f"On help at {lightest['level'].iloc[0]:.0%} that no system was trained on:",
        [
            f"{str(kind)[0].upper()}{str(kind)[1:]}: {_aucs(rows)}."
            for kind, rows in lightest.groupby("help", sort=False)
        ],
    )
    details = [
        f"p ≤ {row.level} for {row.alarms} of {row.cases} {row.unit} ({row.rate:.1%})."
        for row in named_rows(tables["false_alarms"])
    ]
    yield Finding("False alarms on untouched games:", details)


def _aucs(rows: pd.DataFrame) -> str:
    return ", ".join(f"{row.system} {row.auc:.3f}" for row in named_rows(rows))
