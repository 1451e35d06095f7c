"""A study's page: the answer, then each family's figures and tables, then how it was made."""

from collections.abc import Sequence

from tabiya.report.page import Page, Section
from tabiya.runtime.words import counted, listed
from tabiya.study.analysis import Tables
from tabiya.study.chapters import Chapter
from tabiya.study.evidence import Evidence
from tabiya.study.pages.cautions import cautions
from tabiya.study.pages.charts import galleries
from tabiya.study.pages.family_view import FamilyView
from tabiya.study.pages.tables import family_tables
from tabiya.study.pages.verdict import MAX_FAMILIES, findings


def study_page(evidence: Evidence, tables: Tables, chapters: Sequence[Chapter]) -> Page:
    families = evidence.families
    views = [FamilyView(family, tables, evidence) for family in families[:MAX_FAMILIES]]
    size = [
        counted(sum(cell.games + cell.censored for cell in evidence.cells), "game"),
        counted(sum(len(family.starts) for family in families), "start"),
        counted(len({cell.condition for cell in evidence.cells}), "condition"),
    ]
    leading = [chapter for chapter in chapters if chapter.leads]
    trailing = [chapter for chapter in chapters if not chapter.leads]
    return Page(
        title=evidence.title,
        subtitle=f"{', '.join(size)}. Ranges in brackets are 95% intervals.",
        findings=[
            *(finding for chapter in leading for finding in chapter.findings),
            *findings(evidence, tables, {name for each in chapters for name in each.speaks_for}),
            *(finding for chapter in trailing for finding in chapter.findings),
        ],
        cautions=[
            *(text for each in chapters for text in each.cautions),
            *cautions(evidence, tables),
        ],
        sections=[
            *(chapter.section for chapter in leading),
            *map(_family_section, views),
            *(chapter.section for chapter in trailing),
        ],
    )


def _family_section(view: FamilyView) -> Section:
    return Section(
        view.family.name,
        _whose_results(view),
        galleries=galleries(view),
        tables=family_tables(view),
    )


def _whose_results(view: FamilyView) -> str:
    if not (sides := view.family.counts_for):
        return ""
    return f"Results count for {listed(sides, 'or')}{', as each cell says' if sides[1:] else ''}."
