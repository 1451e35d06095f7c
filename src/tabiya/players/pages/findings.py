"""The answer at the top of a player's report, in words that a parent could follow."""

from collections.abc import Iterator
from math import inf
from typing import TYPE_CHECKING, Any

from tabiya.players.moves.clock import TimeForfeits
from tabiya.players.moves.situations import Skill
from tabiya.players.pages.words import DEEDS, LABELS
from tabiya.report.page import Finding
from tabiya.report.tables import named_rows
from tabiya.runtime.words import counted, listed

if TYPE_CHECKING:
    from tabiya.players.report import PlayerReport

MOST_FINDINGS = 3
OFTEN_ON_TIME = 0.2  # From this share of games on, the answer mentions it.


def findings_of(report: "PlayerReport") -> list[Finding]:
    skills, on_time = report.tables["skills"], report.time_forfeits
    found = skills[skills["finding"]].sort_values("p_value")
    found = found.sort_values("estimate", key=lambda gain: gain > 0, kind="stable")  # Losses first.
    findings = [_about_skill(report.player, row) for row in named_rows(found)]
    if on_time.is_finding:
        details = [time_forfeits_in_words(on_time)]
        if findings:
            details.append("What follows is about the moves alone, and leaves those losses out.")
        findings.insert(0, Finding(f"{report.player} loses many games on time.", details))
    *first, last = findings[:MOST_FINDINGS] or [_nothing_yet(report)]
    if not on_time.is_finding and on_time.ended >= OFTEN_ON_TIME * on_time.games:
        last = Finding(last.headline, [*last.details, f"Also, {time_forfeits_in_words(on_time)}"])
    return [*first, last]


def time_forfeits_in_words(on_time: TimeForfeits) -> str:
    if not on_time.ended:
        return "No game is marked as having ended on time."
    words = (
        f"{on_time.ended:,} of {counted(on_time.games, 'game')} ended on time: "
        f"{on_time.lost:,} lost and {on_time.won:,} won."
    )
    if fair := on_time.lost_in_fair_positions:
        words += f" In {fair:,} of those lost, the position was not clearly worse."
    return words


def _about_skill(player: str, row: Any) -> Finding:
    weakness, strength = DEEDS[Skill(row.skill)]
    deed, verb = (strength, "gains") if row.estimate > 0 else (weakness, "costs")
    low, high = sorted([abs(10 * row.low), abs(10 * row.high)])
    size = (
        f"That {verb} about {abs(10 * row.estimate):.1f} points in 10 games, where a win is 1 "
        f"point. It could be anything from {low:.1f} to {high:.1f}."
    )
    return Finding(f"{player} {deed} than others of the same rating.", [size])


def _nothing_yet(report: "PlayerReport") -> Finding:
    games = len(report.tables["games"])
    headline = (
        f"In {counted(games, 'game')}, nothing sets {report.player} apart from others of the same "
        "rating yet."
    )
    if len(differing := report.tables["skills"].query("low > 0 or high < 0")):
        names = listed([f"“{LABELS[Skill(skill)]}”" for skill in differing["skill"]])
        details = [f"These games differ in {names}, but it is not known that this would last."]
    else:
        details = list(_games_needed(report.games_to_tell, games))
    if len(report.tables["lessons"]):
        details.append("There is still something to learn: see the lessons.")
    return Finding(headline, details)


def _games_needed(games_to_tell: dict[float, float], games: int) -> Iterator[str]:
    for gain, needed in games_to_tell.items():
        difference = f"In most skills, a difference of 1 point in {1 / gain:.0f} games"
        if needed <= games:
            yield f"{difference} would probably have shown by now."
        elif needed == inf:
            yield f"{difference} is too small for this method to be sure of finding."
            return
        else:
            rounded = max(float(f"{needed:.2g}"), games + 1)
            yield f"{difference} would take about {counted(rounded, 'game')} to show."
            return
