"""The page of `moves train`."""

import shlex
from typing import TYPE_CHECKING

from tabiya.report.page import Finding, Page, Section
from tabiya.report.tables import PRECISE, WHOLE, Column, Table
from tabiya.runtime.words import listed
from tabiya.training.curves import learning_section
from tabiya.training.schedule import RoundMetrics

if TYPE_CHECKING:
    from tabiya.human.train import MoveTraining

_PARAMETERS = [
    Column("Venue", "venue"),
    Column("Rating", "rating", WHOLE),
    Column("Sensitivity s", "s", PRECISE),
    Column("Consistency c", "c", PRECISE),
]


def training_page(result: "MoveTraining") -> Page:
    card = result.card
    if card["kind"] == "regan":
        frame = result.tables["parameters"]
        table = Table("The fit by rating", "", frame, _PARAMETERS, "parameters", expanded=True)
        introduction = "A reconstruction of Regan's published model, not his analyser."
        section = Section("Parameters", introduction, tables=[table])
    else:
        introduction = "The loss is the played move's."
        section = learning_section("Learning", introduction, result.rounds, "rounds")
    sections = [section]
    if "think_time" in result.tables:
        introduction = "The loss is the quantiles'. A time is accurate if in the 80% interval."
        rounds = [RoundMetrics(*row) for row in result.tables["think_time"].itertuples(index=False)]
        sections.append(learning_section("Thinking time", introduction, rounds, "think_time"))
    headline = (
        "On validation players it names the move {top1:.1%} of the time, "
        "with a negative log-likelihood of {nll:.3f}."
    ).format(**card["validation"])
    use = f"Use it: `tabiya moves compare GAMES --model {shlex.quote(str(result.folder))}`"
    subtitle = f"From the training players of {listed([each['name'] for each in card['data']])}."
    findings = [Finding(headline, [use])]
    return Page(f"A move model: {card['kind']}", subtitle, findings, result.cautions, sections)
