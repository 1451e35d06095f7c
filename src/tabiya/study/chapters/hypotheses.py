"""The hypotheses of a spec, and whether a protocol makes their tests confirmatory."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from tabiya.report.page import Finding, Section
from tabiya.report.tables import (
    DECIMAL,
    HOLM,
    P_VALUE,
    POINTS,
    PRECISE,
    Column,
    Row,
    Table,
    text_columns,
    yes_or_blank,
)
from tabiya.runtime.words import listed, p_value
from tabiya.stats.contrasts import adjusted
from tabiya.stats.intervals import with_interval
from tabiya.study.analysis.hypotheses import ODDS_RATIO, Indices, evaluate
from tabiya.study.chapters import Chapter
from tabiya.study.design.protocol import Registration
from tabiya.study.design.spec import Spec
from tabiya.study.evidence import Evidence

_SHOWN = [
    *text_columns("hypothesis", "test", "outcome", "direction", "measure"),
    Column("Estimate", "estimate", PRECISE, "estimate"),
    *(P_VALUE, HOLM, Column("Supported", "supported", yes_or_blank), Column("Status", "status")),
]


def hypotheses_chapter(
    spec: Spec, evidence: Evidence, registration: Registration | None, indices: Indices
) -> Iterator[Chapter]:
    is_confirmatory = bool(registration and not registration.departures)
    facts = []
    if registration:
        facts = [("Registered", registration.registered_at), ("SHA-256", registration.digest)]
    if (frame := pd.DataFrame(_rows(spec, evidence, indices))).empty:
        if registration:
            yield Chapter(Section("Protocol", facts=facts), cautions=[_standing(registration)])
        return
    # A test that cannot be made yet still counts, so that the others' verdicts stand once it is.
    holm = adjusted(frame["p"].fillna(1).to_numpy(), "holm")
    frame["p_holm"] = np.where(frame["p"].isna(), np.nan, holm)
    frame["supported"] = frame["p_holm"] < spec.alpha
    at_best = adjusted(frame["p"].fillna(0).to_numpy(), "holm")
    frame["pending"] = (at_best < spec.alpha) & ~frame["supported"]
    frame["status"] = "confirmatory" if is_confirmatory else "exploratory"
    caption = (
        f"Holm's correction covers all of them, at {spec.alpha:g}. Intervals are two-sided, and "
        "a difference of 0.01 is one point."
    )
    table = Table("Hypotheses", caption, frame, _SHOWN, "hypotheses", expanded=True)
    finding = Finding(_headline(frame), [_sentence(row, len(frame)) for _, row in frame.iterrows()])
    section = Section("Hypotheses", facts=facts, tables=[table])
    yield Chapter(section, [finding], [_standing(registration)], leads=True)


def _rows(spec: Spec, evidence: Evidence, indices: Indices) -> Iterator[Row]:
    for hypothesis in spec.hypotheses:
        families = spec.families_of(hypothesis)
        tested = evaluate(hypothesis, [evidence.family(name) for name in families], indices)
        yield {
            "hypothesis": hypothesis.name,
            "test": hypothesis.test,
            "family": families[0] if len(families) == 1 else None,
            "outcome": hypothesis.outcome,
            "direction": hypothesis.direction,
            "measure": tested.measure,
            **with_interval("estimate", tested.estimate),
            "p": tested.p_towards(hypothesis.direction),
        }


def _headline(frame: pd.DataFrame) -> str:
    status, supported = frame["status"].iloc[0].title(), frame["supported"].sum()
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
        parts.insert(0, f"{row['measure']} {value}{unit}, from {low} to {high}")
    unsupported = "open until the others are tested" if row["pending"] else "not supported"
    return f"{opening} {'supported' if row['supported'] else unsupported} ({'; '.join(parts)})."


def _standing(registration: Registration | None) -> str:
    if registration is None:
        return "No protocol is registered for this run, so every test is exploratory."
    if registration.departures:
        return (
            "This run departs from its protocol, so every test is exploratory: "
            f"{listed(registration.departures)}."
        )
    return (
        f"This run matches its protocol (SHA-256 {registration.digest[:12]}…). Its hypotheses are "
        "confirmatory, and every other test is exploratory. Only a registry's copy proves its date."
    )


def with_status(tests: pd.DataFrame, hypotheses: pd.DataFrame) -> pd.DataFrame:
    """Mark the likelihood-ratio tests that are confirmatory hypotheses."""
    confirmed = hypotheses[hypotheses["status"] == "confirmatory"]
    keys = set(zip(confirmed["family"], confirmed["outcome"], confirmed["test"], strict=True))
    rows = zip(tests["family"], tests["outcome"], tests["term"], strict=True)
    return tests.assign(status=["confirmatory" if row in keys else "exploratory" for row in rows])
