"""Put each family's results into words, which claim no more than its tables show."""

from collections.abc import Iterator, Set
from typing import Any

import pandas as pd

from tabiya.report.page import Finding
from tabiya.report.tables import PERCENT, Row
from tabiya.runtime.words import as_number, chance, counted, listed, p_value
from tabiya.study.analysis import ALPHA
from tabiya.study.analysis.families.verdict import FamilyTables, FamilyVerdict
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import MAX_FAMILIES, differ_or_not
from tabiya.study.pages.matches import match_headline, match_sentence

CLEARLY_LIKELIER = 0.05


def family_findings(analysis: StudyAnalysis, answered: Set[str] = frozenset()) -> list[Finding]:
    """Give a finding for each family, except those that another section has `answered` for."""
    verdicts = [each for each in analysis.verdicts if each.view.family.name not in answered]
    findings = list(map(_finding, verdicts[:MAX_FAMILIES]))
    if others := [each.view.family.name for each in verdicts[MAX_FAMILIES:]]:
        findings.append(Finding(f"The tables also hold {listed(others)}."))
    return findings


def _finding(verdict: FamilyVerdict) -> Finding:
    view, family = verdict.view, verdict.view.family
    details = [
        f"{condition}: {sentences}" if len(family.conditions) > 1 else sentences
        for condition in family.conditions
        if (sentences := " ".join(_in_condition(view, condition)))
    ]
    if details and not verdict.is_sparse:
        details += [*_across_conditions(view, verdict), *_outlier(view, verdict.outlier)]
    headline = _headline(view) if details else "No game has a result."
    needs_name = len(view.data.families) > 1
    return Finding(f"{family.name}: {headline}" if needs_name else headline, details)


def _headline(view: FamilyTables) -> str:
    ranks = view.table("ranks")
    # A sequential match has its test's verdict for a headline.
    if len(matches := view.table("matches")) == 1 and ranks.empty and not view.data.is_sequential:
        return match_headline(matches.iloc[0], view.has_anytime)
    if ranks.empty:
        cells = view.table("cells").query("games > 0")
        starts = listed(list(cells["start"].unique()))
        return f"{counted(cells['games'].sum(), 'game')} from {starts}."
    best = ranks[ranks["shown_best"]]
    title = "best start" if view.data.is_experiment else "highest-scoring move"
    if best.empty:
        return (
            "No start is shown to be the best."
            if view.data.is_experiment
            else "No move is shown to score highest."
        )
    if len(best) == len(view.family.conditions) and best["start"].nunique() == 1:
        everywhere = " under every condition" if len(best) > 1 else ""
        return f"{best['start'].iloc[0]} is the {title}{everywhere}."
    wins = [f"{start} under {each}" for start, each in zip(best.start, best.condition, strict=True)]
    rest = " Elsewhere none is shown to be." if len(best) < len(view.family.conditions) else ""
    return f"The {title} is {listed(wins)}.{rest}"


def _in_condition(view: FamilyTables, condition: str) -> Iterator[str]:
    matches, ranks = view.table("matches", condition), view.table("ranks", condition)
    if not matches.empty:
        yield match_sentence(matches.iloc[0], view.has_anytime)
    if not ranks.empty:
        yield from _ranking(view, condition, ranks)
    elif matches.empty:
        for _, cell in view.estimates(condition).iterrows():
            yield f"{cell['start']} has {_result(view, cell)}."


def _ranking(view: FamilyTables, condition: str, ranks: pd.DataFrame) -> Iterator[str]:
    leaders, leader = list(ranks.loc[ranks["rank"] == 1, "start"]), ranks.iloc[0]
    result = _result(view, view.estimates(condition).iloc[0])
    p_best = chance(leader["p_best_shrunk"])
    if leader["shown_best"]:
        yield f"{leaders[0]} leads with {result}, and its chance of being best is {p_best}."
        return
    lead = f"{listed(leaders)} {'leads' if len(leaders) == 1 else 'share the lead'} with {result}"
    if ranks["shrunk_rate"].nunique() == 1:
        yield f"{lead}, but the starts differ no more than chance would make them."
    elif leader["p_best_shrunk"] >= 1 - ALPHA:
        yield f"{lead}, but there are too few games to call it the best."
    elif len(leaders) == 1:
        yield f"{lead}, but its chance of being best is {p_best}."
    else:
        yield f"{lead}."
    likeliest = ranks.sort_values("p_best_shrunk", ascending=False, kind="stable")
    if (first := likeliest.iloc[0])["p_best_shrunk"] > leader["p_best_shrunk"] + CLEARLY_LIKELIER:
        yield f"Allowing for luck, {first['start']} is likelier ({chance(first['p_best_shrunk'])})."
    shortlist = list(likeliest.loc[likeliest["shortlist"], "start"])
    if len(shortlist) < len(ranks):
        yield f"The best is probably {listed(shortlist, 'or')}; these cannot yet be told apart."
    else:
        yield f"{'Either' if len(ranks) == 2 else f'Any of the {len(ranks)}'} could be the best."


def _result(view: FamilyTables, cell: "pd.Series[Any]") -> str:
    rate = f"{PERCENT(cell['rate'])}%"
    kind = f"a score of {rate}" if view.family.main_outcome == "score" else f"{rate} wins"
    return f"{kind} ({PERCENT(cell['low'])} to {PERCENT(cell['high'])})"


def _across_conditions(view: FamilyTables, verdict: FamilyVerdict) -> Iterator[str]:
    tests = view.table("tests")
    p = dict(zip(tests["term"], tests["p"], strict=True))
    if "interaction" in p:
        yield _interaction(view, verdict, p["interaction"])
    elif "condition" in p and len(view.family.starts) == 1 and view.table("matches").empty:
        yield f"The conditions {differ_or_not(p['condition'])} ({p_value(p['condition'])})."


def _interaction(view: FamilyTables, verdict: FamilyVerdict, p: float) -> str:
    names = view.family.conditions
    are_ratings = all(name.isdecimal() and 500 <= (as_number(name) or 0) <= 4000 for name in names)
    what = "strength" if are_ratings else "the condition"
    what = what if view.data.is_experiment else "rating"
    if p < ALPHA:
        return f"The gaps between the starts change with {what} ({p_value(p)})."
    if verdict.detectable_change is None:
        return f"There is no sign that the order changes with {what} ({p_value(p)})."
    if mover := verdict.changed_start:
        return (
            f"The overall test does not show the order changing with {what} ({p_value(p)}), but "
            f"{mover['start']} {'gains' if mover['relative'] > 0 else 'loses'} "
            f"{PERCENT(abs(mover['relative']))} points against the others from {mover['first']} to "
            f"{mover['last']} (corrected {p_value(mover['relative_p_holm'])})."
        )
    missed = counted(max(1, round(100 * verdict.detectable_change)), "point")
    return (
        f"There is no sign that the order changes with {what} ({p_value(p)}), "
        f"though an effect under {missed} could well be missed."
    )


def _outlier(view: FamilyTables, start: Row | None) -> Iterator[str]:
    """Name the start that differs from the rest, unless it is already the best everywhere."""
    ranks = view.table("ranks")
    if start and not ranks.loc[ranks["start"] == start["start"], "shown_best"].all():
        yield (
            f"{start['start']} stands out, {PERCENT(abs(start['lead']))} points "
            f"{'above' if start['lead'] > 0 else 'below'} the rest on average "
            f"({p_value(start['p_picked'])}, allowing for having picked it afterwards). "
            "New games would probably show a smaller gap."
        )
