"""The games that were lost on time or by a fault. They lead the answer, as they can decide it."""

import pandas as pd

from tabiya.play.forfeits import PlayerForfeits
from tabiya.report.page import Finding
from tabiya.report.tables import GAMES, WHOLE, Column, Table, count_columns, text_columns
from tabiya.runtime.words import counted
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import MAX_PANELS, StudySection
from tabiya.study.pages.games import linked_games

DECISIVE_SHARE = 0.05  # Of the games. If one player loses them all, that can move Elo by 35.

_COLUMNS = [*text_columns("player"), GAMES, *count_columns("lost_on_time", "lost_by_fault")]
_FLAGS = [
    *(Column("Game", "game", WHOLE, link="address"), Column("Player", "player")),
    *(Column("Ply", "ply", WHOLE), Column("Overrun, ms", "overrun_ms", WHOLE)),
]


def forfeits_section(analysis: StudyAnalysis) -> StudySection | None:
    if (frame := analysis.table("forfeits")).empty:
        return None
    on_time, by_fault = frame["lost_on_time"].sum(), frame["lost_by_fault"].sum()
    games = sum(cell.games_played for cell in analysis.study.data.cells)
    ways = " or ".join(["on time"] * bool(on_time) + ["by a fault"] * bool(by_fault))
    verb = "was" if on_time + by_fault == 1 else "were"
    headline = f"{on_time + by_fault:,} of {counted(games, 'game')} {verb} lost {ways}"
    players = map(PlayerForfeits._make, frame.head(MAX_PANELS).itertuples(index=False))
    flags = linked_games(analysis, "time_losses")
    details = [
        f"{each.in_words()}, in {counted(each.games, 'game')}.{_overruns(flags, each.player)}"
        for each in players
    ]
    if on_time + by_fault >= DECISIVE_SHARE * games:
        headline += ", so the figures below are no fair measure of play"
        if on_time and analysis.study.run:
            details.append(
                "Play again in a new folder, with a larger time margin, a longer clock, "
                "fewer workers or a limit of nodes."
            )
    table = Table("Forfeits", "They count as losses.", frame, _COLUMNS, "forfeits", expanded=True)
    caption = "How far the last move overran the clock. It is a draw if the other side cannot mate."
    return StudySection(
        "Losses on time or by a fault",
        tables=[table, Table("Flags that fell", caption, flags, _FLAGS, "time_losses")],
        findings=[Finding(f"{headline}.", details)],
    )


def _overruns(flags: pd.DataFrame, player: str) -> str:
    if flags.empty or (own := flags[flags["player"] == player]).empty:
        return ""
    worst = own.iloc[own["overrun_ms"].argmax()]
    most = " at most" * (len(own) > 1)
    return f" It overran its clock by {worst['overrun_ms']:,.0f} ms{most}, in game {worst['game']}."
