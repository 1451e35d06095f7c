"""A plan's sections on a sequential test, and on groups of starts."""

import math
from typing import Any

from tabiya.report.figures import line_chart
from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import PERCENT, WHOLE, Column, Table, named_rows, number
from tabiya.runtime.words import chance
from tabiya.study.analysis.plan import PlanAnalysis
from tabiya.study.pages import StudySection
from tabiya.study.pages.words import rounded_up

_ELO = number("z.1f")
_SPRT = [
    *(Column("Case", "case"), Column("True gain", "elo", _ELO)),
    *(Column("Chance of passing %", "p_pass", PERCENT), Column("Expected games", "games", WHOLE)),
]
_GROUPS = [
    *(Column("Hypothesis", "hypothesis"), Column("Effect, points", "effect", PERCENT)),
    *(Column("SD within a group, points", "sd", PERCENT), Column("Power %", "power", PERCENT)),
    Column("Games a cell needed", "games_needed", WHOLE),
    Column("Or starts needed", "starts_needed", WHOLE),
]


def sprt_outlook_section(plan: PlanAnalysis) -> StudySection | None:
    if (frame := plan.tables.get("sprt")) is None:
        return None
    unit = "normalised Elo" if frame["scale"].iloc[0] == "normalised" else "Elo"
    curves, across = plan.tables["sprt_curves"], ("elo", f"True gain, in {unit}")
    charts = [
        line_chart(title, curves.assign(test=""), across, up, "test", percent=up[0] == "p_pass")
        for title, up in (
            ("How likely it is to pass", ("p_pass", "Chance of passing")),
            ("How long it runs, on average", ("games", "Games")),
        )
    ]
    details = [
        f"If the true gain is {_ELO(row.elo)} {unit} ({row.case}), it passes with a chance of "
        f"{chance(row.p_pass)}, after about {rounded_up(row.games):,} games."
        for row in named_rows(frame)
    ]
    headline = (
        f"The sequential test takes up to about {rounded_up(curves['games'].max()):,} games on "
        "average."
    )
    caption = "By Wald's formulas, with no limit on the games. A test may run far longer."
    return StudySection(
        "Sequential test",
        galleries=[Gallery("What to expect", caption, charts)],
        tables=[Table("By the true gain", caption, frame, _SPRT, "sprt", expanded=True)],
        findings=[Finding(headline, details)],
    )


def group_power_section(plan: PlanAnalysis) -> StudySection | None:
    if (frame := plan.tables.get("group_power")) is None:
        return None
    effect = plan.goal.effects[0]
    findings = [
        Finding(
            f"“{name}”: how likely is a difference of {100 * effect:g} points to be found?",
            list(map(_sentence, named_rows(rows))),
        )
        for name, rows in frame[frame["effect"] == effect].groupby("hypothesis", sort=False)
    ]
    caption = (
        "At the strictest level of Holm's correction. "
        "A claim about a kind of start must also overcome how its starts differ from "
        "each other, which no number of games can do."
    )
    table = Table("Power for groups", caption, frame, _GROUPS, "group_power", expanded=True)
    return StudySection("Kinds of start", tables=[table], findings=findings)


def _sentence(row: Any) -> str:
    spread = (
        f"If a group's starts differ with an SD of {100 * row.sd:g} points"
        if row.sd and not math.isnan(row.sd)
        else "For these starts"
    )
    ways = {"games a cell": row.games_needed, "starts of this many games": row.starts_needed}
    reachable = [
        f"about {rounded_up(count):,} {way}" for way, count in ways.items() if math.isfinite(count)
    ]
    needs = " or ".join(reachable) or "far more starts"
    return f"{spread}: {chance(row.power)}. A power of {row.target:.0%} takes {needs}."
