"""The hypotheses of a spec, and whether a protocol makes their tests confirmatory."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tabiya.report.page import Finding
from tabiya.report.tables import (
    DECIMAL,
    HOLM,
    P_VALUE,
    POINTS,
    PRECISE,
    Column,
    Table,
    text_columns,
    yes_or_blank,
)
from tabiya.runtime.words import listed, p_value
from tabiya.study.analysis.complexity import ComplexityAnalysis
from tabiya.study.analysis.designs.hypotheses import ODDS_RATIO
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.design.protocol import Registration
from tabiya.study.pages import StudySection

_AS_REGISTERED = (
    "The run matches its protocol. Its hypotheses are confirmatory on the registered games, and "
    "every other test is exploratory. Only a registry's copy proves the protocol's date."
)
_COLUMNS = [
    *text_columns("hypothesis", "test", "outcome", "direction", "measure"),
    Column("Estimate", "estimate", PRECISE, "estimate"),
    *(P_VALUE, HOLM, Column("Supported", "supported", yes_or_blank), Column("Status", "status")),
]


def hypotheses_section(analysis: StudyAnalysis | ComplexityAnalysis) -> StudySection | None:
    if not (study := analysis.study) or not study.spec:
        return None
    facts, cautions = [], list(_registration_cautions(study.registration))
    if protocol := study.registration:
        facts = [("Registered", protocol.registered_at), ("SHA-256", protocol.digest)]
        facts += [] if protocol.departures else [("Standing", _AS_REGISTERED)]
    if (frame := analysis.tables.get("hypotheses")) is None:
        section = StudySection("Protocol", facts=facts, cautions=cautions, comes_first=False)
        return section if protocol else None
    caption = (
        f"Holm's correction covers all of them, at {study.spec.alpha:g}. Intervals are two-sided, "
        "and a difference of 0.01 is one point."
    )
    tables = [Table("Hypotheses", caption, frame, _COLUMNS, "hypotheses", expanded=True)]
    findings = [_finding(frame)]
    if (extended := analysis.tables.get("extended_hypotheses")) is not None:
        tables.append(Table("With the extension", "", extended, _COLUMNS, "extended_hypotheses"))
        findings = [
            _finding(frame, ", on the registered games"),
            _finding(extended, ", with the extension"),
        ]
    return StudySection(
        "Hypotheses", facts=facts, tables=tables, findings=findings, cautions=cautions
    )


def _finding(frame: pd.DataFrame, games: str = "") -> Finding:
    headline = _headline(frame, frame["status"].iloc[0].title() + games)
    return Finding(headline, [_sentence(row, len(frame)) for _, row in frame.iterrows()])


def _headline(frame: pd.DataFrame, status: str) -> str:
    supported = frame["supported"].sum()
    if frame["p"].isna().all():
        return f"{status}: no hypothesis can be tested yet."
    if len(frame) == 1:
        return f"{status}: the hypothesis is {'' if supported else 'not '}supported."
    verb = "is" if supported < 2 else "are"
    pending = f" so far, with {frame['pending'].sum()} still open" if frame["pending"].any() else ""
    return f"{status}: {supported or 'none'} of {len(frame)} hypotheses {verb} supported{pending}."


def _sentence(row: "pd.Series[Any]", hypotheses: int) -> str:
    opening = f"{row['hypothesis'].rstrip('.')}:"
    if pd.isna(row["p"]):
        if row["test"] == "complexity":
            return f"{opening} not tested here. `tabiya study complexity RUN_DIR` tests it."
        return f"{opening} there are too few distinct games or blocks to test it."
    kinds = ["one-sided"] * (row["direction"] != "either") + ["corrected"] * (hypotheses > 1)
    parts = [" ".join([*kinds, p_value(row["p_holm"])])]
    if not pd.isna(row["estimate_low"]):
        style, unit = (DECIMAL, "") if row["measure"] == ODDS_RATIO else (POINTS, " points")
        value, low, high = (style(row[f"estimate{end}"]) for end in ("", "_low", "_high"))
        parts.insert(0, f"{row['measure']} {value}{unit}, 95% interval {low} to {high}")
    unsupported = "open until the others are tested" if row["pending"] else "not supported"
    return f"{opening} {'supported' if row['supported'] else unsupported} ({'; '.join(parts)})."


def _registration_cautions(registration: Registration | None) -> Iterator[str]:
    if registration is None:
        yield "No protocol is registered for this run, so every test is exploratory."
    elif registration.departures:
        yield (
            "This run departs from its protocol, so every test is exploratory: "
            f"{listed(registration.departures)}."
        )
