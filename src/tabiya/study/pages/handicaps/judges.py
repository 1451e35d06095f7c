"""Whether players who judge the same handicaps put them in the same order."""

from itertools import islice

from tabiya.report.figures import interval_chart
from tabiya.report.page import Finding, Gallery
from tabiya.report.tables import DECIMAL, PERCENT, WHOLE, Column, Table, named_rows, text_columns
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection

MAX_SENTENCES = 8
_COLUMNS = [
    *text_columns("first", "second"),
    Column("Starts", "starts", WHOLE),
    Column("Spearman", "spearman", DECIMAL),
    Column("Of the true scores", "true_spearman", DECIMAL, "true_spearman"),
    Column("Mean gap, points", "mean_gap", PERCENT),
]


def judges_section(analysis: StudyAnalysis) -> StudySection | None:
    if (frame := analysis.table("agreement")).empty:
        return None
    caption = (
        "Rank correlation, from −1 to 1. Its interval draws each judge's true scores from their "
        "Dirichlet posteriors, so a judge who cannot tell the starts apart gets a wide one."
    )
    charts = [
        interval_chart(
            f"Agreement with {first}",
            rows,
            list(rows["second"]),
            "true_spearman",
            "Rank correlation",
        )
        for (_, first), rows in islice(frame.groupby(["family", "first"], sort=False), 2)
        if len(rows) > 1
    ]
    details = [
        f"{row.first} and {row.second}: {DECIMAL(row.spearman)} as played, and "
        f"{DECIMAL(row.true_spearman_low)} to {DECIMAL(row.true_spearman_high)} allowing for luck."
        for row in named_rows(frame.dropna(subset="spearman").head(MAX_SENTENCES))
    ]
    finding = Finding(
        "Do the players put the handicaps in the same order? A correlation of 1 would say so.",
        details,
    )
    return StudySection(
        "Do the judges agree?",
        galleries=[Gallery("Rank agreement", caption, charts)],
        tables=[Table("Rank agreement", caption, frame, _COLUMNS, "agreement", expanded=True)],
        findings=[finding] if details else [],
    )
