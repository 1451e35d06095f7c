"""A training run's page: its strength over time, its losses and its speed."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from tabiya.nets.boards import GAME_NAMES
from tabiya.nets.store import TRAINED_FILE
from tabiya.report.figures import MUTED, SERIES, Chart, legend_below, show_percent
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import (
    GAMES,
    PERCENT,
    RESULTS,
    SCORE,
    SIGNED,
    WHOLE,
    Column,
    Table,
    named_rows,
    number,
)
from tabiya.runtime.progress import duration
from tabiya.runtime.words import counted
from tabiya.zero.matches import UNTRAINED
from tabiya.zero.run_folder import Record

MAX_POINTS_DRAWN = 30
_LOSSES = {"policy_loss": "Policy", "result_loss": "Result", "value_loss": "Value"}
_ENDINGS = {"white": "White won", "black": "Black won", "drawn": "drawn", "cut": "cut at the cap"}
_MINUTES = Column("Minutes", "minutes", number(".1f"))
_MATCHES = [
    *(Column("After games", "games_trained", WHOLE), _MINUTES, Column("Against", "opponent")),
    *RESULTS,
    *(SCORE, Column("Elo difference", "elo", SIGNED, "elo")),
]
_ROUNDS = [
    *(Column("Round", "round", WHOLE), _MINUTES, GAMES, Column("Steps", "steps", WHOLE)),
    *(Column(f"{name} loss", key, number(".3f")) for key, name in _LOSSES.items()),
    Column("Play in the network %", "network_share", PERCENT),
]


def training_page(
    folder: Path,
    record: Record,
    tables: Mapping[str, pd.DataFrame],
    simulations: int,
    absences: Sequence[str],
) -> Page:
    matches, cautions = tables.get("matches"), list(absences)
    if not record.total("steps"):
        cautions.append(
            "No game ended in this time, so nothing was learnt yet. Give more --minutes."
        )
    sections = [_learning(tables["rounds"]), _configuration(record)]
    return Page(
        title=f"{GAME_NAMES[record.design.game_code].title()} from self-play",
        subtitle="Ranges in brackets are 95% intervals.",
        findings=[*([] if matches is None else [_strength(matches)]), _work(folder, record)],
        cautions=cautions,
        sections=sections if matches is None else [_matches(matches, simulations), *sections],
    )


def _strength(matches: pd.DataFrame) -> Finding:
    newest = list(named_rows(matches[matches["round"] == matches["round"].max()]))
    has_learnt = any(row.opponent == UNTRAINED and row.score_low > 0.5 for row in newest)
    details = [
        f"Against {row.opponent}: {PERCENT(row.score)}% ({PERCENT(row.score_low)} to "
        f"{PERCENT(row.score_high)}), from {row.wins}–{row.draws}–{row.losses}."
        for row in newest
    ]
    verdict = "is stronger" if has_learnt else "is not yet shown to be stronger"
    return Finding(f"The network {verdict} than it was untrained.", details)


def _work(folder: Path, record: Record) -> Finding:
    games, seconds = record.total("games"), record.total("seconds")
    return Finding(
        f"It played {counted(games, 'game')} in {duration(seconds)}: "
        f"{3600 * games / (seconds or 1):,.0f} an hour, learning included.",
        [f"The network is {folder / TRAINED_FILE}, for a spec's net or for `tabiya nets uci`."],
    )


def _matches(matches: pd.DataFrame, simulations: int) -> Section:
    chart = Chart(
        "Strength over time", "Score against each opponent", 3.8, partial(_draw_scores, matches)
    )
    caption = "An Elo difference holds for that opponent alone, and is no rating."
    return Section(
        "Strength",
        f"Each checkpoint searches {counted(simulations, 'simulation')} a move (Gumbel), from "
        "the initial position, with colours alternated. A game that reaches 400 plies is a draw. "
        "Maia samples its policy, as a person would, and so is weaker than with its best move.",
        galleries=[Gallery("Strength over time", "Bars are 95% intervals.", [chart])],
        tables=[Table("Matches", caption, matches, _MATCHES, "matches", expanded=True)],
    )


def _draw_scores(matches: pd.DataFrame, axes: Axes) -> None:
    stages, marks = list(matches["games_trained"].unique()), {}
    axes.axhline(0.5, color=MUTED, lw=0.8)
    for index, (opponent, rows) in enumerate(matches.groupby("opponent", sort=False)):
        places = rows["games_trained"].map(stages.index) + 0.04 * (index - 2)
        axes.vlines(places, rows["score_low"], rows["score_high"], SERIES[index], lw=1, alpha=0.5)
        (marks[str(opponent)],) = axes.plot(places, rows["score"], "o-", color=SERIES[index], ms=4)
    axes.set_xticks(range(len(stages)), list(map(WHOLE, stages)))
    axes.set(xlabel="Games of self-play", ylim=(-0.03, 1.03))
    axes.grid(axis="y")
    show_percent(axes.yaxis)
    legend_below(axes, marks)


def _learning(rounds: pd.DataFrame) -> Section:
    caption = (
        "On the batches that it learns from, whose targets move as it improves. So they show "
        "whether learning is stable, and the matches show whether it plays better."
    )
    tables = [Table("Rounds", "Each plays and then learns.", rounds, _ROUNDS, "rounds")]
    if not rounds["games"].any():
        return Section("Learning", tables=tables)
    spans = rounds.groupby(np.arange(len(rounds)) * MAX_POINTS_DRAWN // len(rounds))
    sums, minutes = spans[["games", "seconds", *_ENDINGS]].sum(), spans["minutes"].max()

    def chart(title: str, series: Mapping[str, "pd.Series[float]"], shares: bool = False) -> Chart:
        return Chart(title, title, 2.9, partial(_draw_lines, minutes, series, shares))

    losses = [chart(f"{name} loss", {key: spans[key].mean()}) for key, name in _LOSSES.items()]
    play = [
        chart("Games an hour", {"games": 3600 * sums["games"] / sums["seconds"]}),
        chart("How games end", {n: sums[key] / sums["games"] for key, n in _ENDINGS.items()}, True),
    ]
    galleries = [
        Gallery("Losses", caption, losses),
        Gallery("Self-play", "A game that is cut at the cap teaches no result.", play),
    ]
    return Section("Learning", galleries=galleries, tables=tables)


def _draw_lines(
    minutes: "pd.Series[float]", series: Mapping[str, "pd.Series[float]"], shares: bool, axes: Axes
) -> None:
    marks = {
        name: axes.plot(minutes, values, ".-", color=colour)[0]
        for (name, values), colour in zip(series.items(), SERIES, strict=False)
    }
    axes.set(xlabel="Minutes", ylim=(0, None))
    axes.grid(axis="y")
    if shares:
        show_percent(axes.yaxis)
        legend_below(axes, marks)


def _configuration(record: Record) -> Section:
    design, recipe = record.design, record.recipe.model_dump()
    facts = [
        ("Preset", f"{design.preset}: {', '.join(f'{k} = {v}' for k, v in recipe.items())}"),
        (
            "Starts",
            counted(len(design.starts), "position") if design.starts else "random handicaps",
        ),
        ("Seed", str(design.seed)),
        *(("Trained on", machine) for machine in record.machines),
    ]
    return Section("Configuration", facts=facts)
