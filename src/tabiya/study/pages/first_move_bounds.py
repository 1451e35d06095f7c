"""Show the bounds on White's advantage, for counts that give only wins."""

from tabiya.report.page import Finding
from tabiya.report.tables import PERCENT, POINTS, Column, Table
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection

_COLUMNS = [
    Column("Condition", "condition"),
    Column("Draws %", "draw_rate", PERCENT),
    Column("Advantage, points", "advantage", POINTS, "advantage"),
    Column("White's score %", "white_score", PERCENT, "white_score"),
]


def bounds_section(analysis: StudyAnalysis) -> StudySection | None:
    if (frame := analysis.table("first_move_bounds")).empty:
        return None
    caption = (
        "The first figure assumes that both sets drew equally often. The brackets are bounds "
        "without that assumption, and leave out sampling error."
    )
    details = [
        f"{row.condition}: from {POINTS(row.advantage_low)} to {POINTS(row.advantage_high)} "
        f"points, or {POINTS(row.advantage)} if both sets drew equally often."
        for row in frame.itertuples()
    ]
    table = Table("White's advantage", caption, frame, _COLUMNS, "first_move_bounds", expanded=True)
    finding = Finding("The combined draw rates bound White's first-move advantage.", details)
    return StudySection("First-move bounds", tables=[table], findings=[finding], comes_first=False)
