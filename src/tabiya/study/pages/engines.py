"""How deep and how fast each engine searched."""

from tabiya.report.tables import PRECISE, WHOLE, Column, Table, number
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection
from tabiya.study.sources.run_details import SEARCHED_GAMES

_COLUMNS = [
    *(Column("Player", "player"), Column("Moves", "moves", WHOLE)),
    *(Column("Depth", "depth", number(".1f")), Column("Nodes", "nodes", WHOLE)),
    *(
        Column("Seconds", "seconds", PRECISE),
        Column("Longest, seconds", "longest_seconds", PRECISE),
    ),
    Column("Nodes a second", "nodes_per_second", WHOLE),
]


def engines_section(analysis: StudyAnalysis) -> StudySection | None:
    if (frame := analysis.table("engines")).empty:
        return None
    caption = (
        f"Means for a move, in up to the first {SEARCHED_GAMES:,} games. The PGN has every move."
    )
    table = Table("Searches", caption, frame, _COLUMNS, "engines", expanded=True)
    return StudySection("How the engines searched", tables=[table], comes_first=False)
