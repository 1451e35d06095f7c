"""The answer in words. Each sentence is read off the tables, and claims no more than they show."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from tabiya.report.page import Finding
from tabiya.report.tables import PERCENT, SIGNED
from tabiya.runtime.words import as_number, chance, counted, listed, p_value
from tabiya.stats.contrasts import adjusted
from tabiya.stats.factorial import is_sparse
from tabiya.stats.intervals import ALPHA
from tabiya.study.analysis import Tables
from tabiya.study.evidence import Evidence, Family
from tabiya.study.pages.family_view import FamilyView

MAX_FAMILIES = 12  # More would no longer be an answer. The tables hold them all.


def findings(evidence: Evidence, tables: Tables) -> list[Finding]:
    families = evidence.families
    told = [_finding(FamilyView(f, tables, len(families) > 1)) for f in families[:MAX_FAMILIES]]
    if untold := families[MAX_FAMILIES:]:
        told.append(Finding(f"The tables also hold {listed([each.name for each in untold])}."))
    return told


def _finding(view: FamilyView) -> Finding:
    family = view.family
    details = [
        f"{condition}: {sentences}" if len(family.conditions) > 1 else sentences
        for condition in family.conditions
        if (sentences := " ".join(_in_condition(view, condition)))
    ]
    if details and not is_sparse(family.grid(family.main_outcome)):
        details += [*_across_conditions(view), *_outlier(view)]
    headline = _headline(view) if details else "No game has a result."
    return Finding(f"{family.name}: {headline}" if view.needs_name else headline, details)


def _headline(view: FamilyView) -> str:
    ranks = view.table("ranks")
    if ranks.empty:
        cells = view.table("cells").query("games > 0")
        starts = listed(list(cells["start"].unique()))
        return f"{counted(cells['games'].sum(), 'game')} from {starts}."
    best = ranks[ranks["shown_best"]]
    if best.empty:
        return "No start is shown to be the best."
    if len(best) == len(view.family.conditions) and best["start"].nunique() == 1:
        everywhere = " under every condition" if len(best) > 1 else ""
        return f"{best['start'].iloc[0]} is the best start{everywhere}."
    wins = [f"{start} under {each}" for start, each in zip(best.start, best.condition, strict=True)]
    rest = " Elsewhere none is shown to be." if len(best) < len(view.family.conditions) else ""
    return f"The best start is {listed(wins)}.{rest}"


def _in_condition(view: FamilyView, condition: str) -> Iterator[str]:
    matches, ranks = view.table("matches", condition), view.table("ranks", condition)
    if not matches.empty:
        yield _match(matches.iloc[0], view.has_anytime)
    if not ranks.empty:
        yield from _ranking(view, condition, ranks)
    elif matches.empty:
        for _, cell in view.estimates(condition).iterrows():
            yield f"{cell['start']} has {_result(view, cell)}."


def _match(match: "pd.Series[Any]", anytime: bool) -> str:
    name = "anytime" if anytime else "elo"
    low, high = match[f"{name}_low"], match[f"{name}_high"]
    record = f"{match['wins']:,}–{match['draws']:,}–{match['losses']:,}"
    opening = f"{match['player']} scores {PERCENT(match['score'])}% against {match['opponent']}"
    if match["score"] == 1:
        gap = f"{SIGNED(low)} Elo or more, with no upper end"
    elif match["score"] == 0:
        gap = f"{SIGNED(high)} Elo or less, with no lower end"
    else:
        gap = f"{SIGNED(match['elo'])} Elo (95% interval {SIGNED(low)} to {SIGNED(high)})"
    doubt = " Neither is shown to be stronger." if low <= 0 <= high else ""
    return f"{opening} ({record}): {gap}.{doubt}"


def _ranking(view: FamilyView, condition: str, ranks: pd.DataFrame) -> Iterator[str]:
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
    shortlist = list(ranks.loc[ranks["shortlist"], "start"])
    if len(shortlist) < len(ranks):
        yield f"The best is probably {listed(shortlist, 'or')}; these cannot yet be told apart."
    else:
        yield f"{'Either' if len(ranks) == 2 else f'Any of the {len(ranks)}'} could be the best."


def _result(view: FamilyView, cell: "pd.Series[Any]") -> str:
    rate = f"{PERCENT(cell['rate'])}%"
    kind = f"a score of {rate}" if view.family.main_outcome == "score" else f"{rate} wins"
    return f"{kind} ({PERCENT(cell['low'])} to {PERCENT(cell['high'])})"


def _across_conditions(view: FamilyView) -> Iterator[str]:
    tests = view.table("tests")
    p = dict(zip(tests["term"], tests["p"], strict=True))
    if "interaction" in p:
        yield _interaction(view, p["interaction"])
    elif "condition" in p and len(view.family.starts) == 1:
        verb = "differ" if p["condition"] < ALPHA else "are not shown to differ"
        yield f"The conditions {verb} ({p_value(p['condition'])})."


def _interaction(view: FamilyView, p: float) -> str:
    what = "strength" if _are_ratings(view.family) else "the condition"
    if p < ALPHA:
        return f"The gaps between the starts change with {what} ({p_value(p)})."
    changes = view.table("changes").dropna(axis="columns", how="all")
    if "relative" not in changes:
        return f"There is no sign that the order changes with {what} ({p_value(p)})."
    mover = changes.sort_values("relative_p").iloc[0]
    if mover["relative_p_holm"] < ALPHA:
        return (
            f"The overall test does not show the order changing with {what} ({p_value(p)}), but "
            f"{mover['start']} {'gains' if mover['relative'] > 0 else 'loses'} "
            f"{PERCENT(abs(mover['relative']))} points against the others from {mover['first']} to "
            f"{mover['last']} (corrected {p_value(mover['relative_p_holm'])})."
        )
    missed = counted(max(1, round(100 * changes["relative_detectable"].median())), "point")
    return (
        f"There is no sign that the order changes with {what} ({p_value(p)}), "
        f"though an effect under {missed} could well be missed."
    )


def _are_ratings(family: Family) -> bool:
    return all(
        name.isdecimal() and 500 <= (as_number(name) or 0) <= 4000 for name in family.conditions
    )


def _outlier(view: FamilyView) -> Iterator[str]:
    """Name the start that differs most from the rest, if that survives having been picked."""
    rest, ranks = view.table("against_rest"), view.table("ranks")
    if rest.empty:
        return
    # Of two starts, name the one ahead. A start that is the best everywhere needs no more words.
    start = (
        rest.assign(p=rest["p"].round(12))
        .sort_values(["p", "lead"], ascending=[True, False])
        .iloc[0]
    )
    is_known = ranks.loc[ranks["start"] == start["start"], "shown_best"].all()
    agrees = (start["lead"] > 0) == (start["odds_ratio"] > 1)
    if start["p_picked"] < ALPHA and agrees and not is_known:
        yield (
            f"{start['start']} stands out, {PERCENT(abs(start['lead']))} points "
            f"{'above' if start['lead'] > 0 else 'below'} the rest on average "
            f"({p_value(start['p_picked'])}, allowing for having picked it afterwards). "
            "New games would probably show a smaller gap."
        )


def cautions(evidence: Evidence, tables: Tables) -> list[str]:
    """Give all that a reader must know before trusting the findings."""
    found = list(evidence.cautions)
    if not evidence.size_was_fixed:
        found.append(
            "As its size may have been chosen after a look at the results, the answer and the "
            "figures use wider intervals that hold at any stopping point. The p-values and the "
            "other intervals assume that no look decided it."
        )
    found += [*_repeats(evidence), *_censoring(evidence), *_drift(tables)]
    if any(not family.knows_draws for family in evidence.families):
        found.append("Draws are not given, so only wins are analysed. Wins fall when draws rise.")
    if not tables["tests"].empty and any(
        is_sparse(grid) for f in evidence.families if (grid := f.grid(f.main_outcome)).played.any()
    ):
        found.append("Many cells are too small or too one-sided for the p-values to be accurate.")
    return found


def _repeats(evidence: Evidence) -> Iterator[str]:
    if repetitive := [cell for cell in evidence.cells if cell.is_repetitive]:
        cells = [
            f"{cell.start} under {cell.condition} has "
            f"{counted(cell.distinct or 0, 'distinct game')} in {cell.games + cell.censored:,}"
            for cell in repetitive
        ]
        yield (
            f"The players repeat themselves: {listed(cells, most=3)}. A copy is no new evidence, "
            "so the intervals and tests count only distinct games. "
            "Give the players an elo, or use more starts."
        )
    if repeats := sum(cell.repeated or 0 for cell in evidence.cells if not cell.is_repetitive):
        yield f"{counted(repeats, 'game')} repeated an earlier one by chance. All are counted."


def _censoring(evidence: Evidence) -> Iterator[str]:
    if censored := sum(cell.censored for cell in evidence.cells):
        total = censored + sum(cell.games for cell in evidence.cells)
        yield (
            f"{censored:,} of {total:,} games had no result and were set aside (censored). "
            "The figures describe the games that ended."
        )


def _drift(tables: Tables) -> Iterator[str]:
    if (
        "dispersion" in tables
        and adjusted(tables["dispersion"]["p"].to_numpy(), "holm").min() < ALPHA
    ):
        yield (
            "Results vary between blocks more than independent games would. If the machine's "
            "load changed during the run, the intervals are too narrow."
        )
