"""The page of a player's report."""

from typing import TYPE_CHECKING

import pandas as pd
from matplotlib.axes import Axes

from tabiya.players.moves.lessons import COSTLY
from tabiya.players.moves.situations import Skill
from tabiya.players.pages.findings import findings_of, time_forfeits_in_words
from tabiya.players.pages.lessons import LESSONS_FILE, finds_section, lessons_pgn, lessons_section
from tabiya.players.pages.repertoire import repertoire_section
from tabiya.players.pages.words import GAIN, LABELS, SHARE
from tabiya.report.chart import Chart
from tabiya.report.figures import interval_chart
from tabiya.report.page import Gallery, Page, Section
from tabiya.report.style import ACCENT, MUTED
from tabiya.report.tables import DECIMAL, WHOLE, Column, Table, named_rows, number

if TYPE_CHECKING:
    from tabiya.players.report import PlayerReport

MOST_QUICK_MISTAKES = 8
_AXIS = "Points a game, beside peers"
_SECONDS = number(",.1f")
_ABOUT_SKILLS = (
    "Peers are people of the same rating, pool and speed, put in the same positions with the same "
    "clock. Right of the line is better than they would do. A bar that crosses the line may be "
    "luck. The bars allow for how many skills are looked at, and the skills overlap."
)
_ABOUT_UNRELIABLE = (
    " A skill with a star is never a finding: in trials, half of a player's games did not clearly "
    "predict it in the other half."
)
_DEFINITIONS = {
    "Opening": "The first 12 moves.",
    "Endgame": "At most six pieces are left, besides kings and pawns.",
    "Ahead, behind": "By one and a half pawns or more: converting, and defending.",
    "Punishing mistakes": "Not missing a tactic, when the opponent has just given that much away.",
    "Avoiding blunders": "Not allowing a tactic that loses that much, at any other time.",
    "Little time": "Under 15% of the starting clock.",
}
_SKILLS = [
    Column("Skill", "label"),
    Column("Points a game", "gain", GAIN, "gain"),
    Column("Moves", "moves", WHOLE),
]
_CLOCK = [
    Column("Phase", "phase"),
    Column("Seconds a move", "seconds", _SECONDS, "seconds"),
    Column("Peers", "peers_seconds", _SECONDS),
    Column("Quick moves %", "quick_share", SHARE),
    Column("Costly moves", "costly_moves", WHOLE),
    Column("Quick and costly", "quick_costly_moves", WHOLE),
]
_QUICK = [
    Column("Game", "game", WHOLE),
    Column("Move", "move"),
    Column("Cost", "cost", DECIMAL),
    Column("Seconds", "seconds", _SECONDS),
    Column("Peers' seconds", "peers_seconds", _SECONDS),
]


def report_page(report: "PlayerReport") -> Page:
    lessons, finds = report.tables["lessons"], report.tables["finds"]
    sections = [
        _skills_section(report.tables["skills"], report.tables["trend"]),
        lessons_section(lessons),
        finds_section(finds),
        repertoire_section(report.tables["repertoire"]),
        _clock_section(report),
        Section("Method", facts=[*_DEFINITIONS.items(), *report.method.items()]),
    ]
    return Page(
        f"{report.player}, beside their peers",
        report.summary,
        findings_of(report),
        report.cautions,
        sections,
        links=[("Lessons as PGN", LESSONS_FILE)],
        pgn_files={LESSONS_FILE: lessons_pgn(lessons, finds)},
    )


def _skills_section(skills: pd.DataFrame, trend: pd.DataFrame) -> Section:
    labels = skills["skill"].map(LABELS)
    rows = skills.assign(
        label=labels + skills["reliable"].map({True: "", False: " *"}),
        gain=skills["estimate"],
        gain_low=skills["low"],
        gain_high=skills["high"],
    )
    tested, overall = rows.dropna(subset="low"), trend[trend["skill"] == Skill.OVERALL]
    charts, caption = [], _ABOUT_SKILLS
    if len(tested):
        charts.append(interval_chart("Skills", tested, list(tested["label"]), "gain", _AXIS))
    if len(overall) > 1:
        charts.append(_trend_chart(overall))
    if not skills["reliable"].all():
        caption += _ABOUT_UNRELIABLE
    return Section(
        "Skills",
        caption,
        galleries=[Gallery("", "", charts)],
        tables=[Table("The numbers", "", rows, _SKILLS, "skills")],
    )


def _trend_chart(periods: pd.DataFrame) -> Chart:
    labels = [
        f"part {row.period}" if pd.isna(row.last_day) else f"{row.last_day:%d %b\n%Y}"
        for row in named_rows(periods)
    ]

    def draw(axes: Axes) -> None:
        axes.axhline(0, color=MUTED, lw=0.8)
        axes.vlines(periods["period"], periods["low"], periods["high"], ACCENT, lw=2)
        axes.plot(periods["period"], periods["estimate"], "o-", color=ACCENT, lw=1)
        axes.set_xticks(periods["period"], labels)
        axes.set(xlabel=f"About {periods['games'].mean():,.0f} games each, up to", ylabel=_AXIS)
        axes.grid(axis="y")

    return Chart("Trend", "All moves, over time", 3.4, draw)


def _clock_section(report: "PlayerReport") -> Section:
    on_time = time_forfeits_in_words(report.time_forfeits)
    if "clock" not in report.tables:
        return Section("The clock", f"{on_time} The games do not say how long each move took.")
    about_phases = (
        "Peers have the same position and clock. A move is quick if three peers in four would "
        f"think longer, and there was time to spare. It is costly if it loses {COSTLY} points "
        "more than theirs."
    )
    quick = report.tables["quick_mistakes"].head(MOST_QUICK_MISTAKES)
    about_quick = "The costliest, by the quick search alone."
    tables = [
        Table("Time by phase", about_phases, report.tables["clock"], _CLOCK, "clock", True),
        Table("Costly moves played quickly", about_quick, quick, _QUICK, "quick_mistakes", True),
    ]
    return Section("The clock", on_time, tables=tables)
