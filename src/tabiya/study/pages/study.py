"""A study's page: the answer, then each family's figures and tables, then how it was made."""

from tabiya.report.page import Page, Section
from tabiya.runtime.words import counted, listed
from tabiya.study.analysis.families.verdict import FamilyVerdict
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import MAX_FAMILIES
from tabiya.study.pages.cautions import cautions
from tabiya.study.pages.configuration import configuration_sections
from tabiya.study.pages.designs.hypotheses import hypotheses_section
from tabiya.study.pages.designs.pairs import pairs_section
from tabiya.study.pages.designs.power_check import power_check_section
from tabiya.study.pages.designs.sequential import adaptive_section, sprt_section
from tabiya.study.pages.designs.survey import even_section, survey_section
from tabiya.study.pages.families.charts import galleries
from tabiya.study.pages.families.tables import shown_tables
from tabiya.study.pages.families.verdict import family_findings
from tabiya.study.pages.first_move_bounds import bounds_section
from tabiya.study.pages.forfeits import forfeits_section
from tabiya.study.pages.groups import groups_section
from tabiya.study.pages.handicaps.judges import judges_section
from tabiya.study.pages.handicaps.piece_values import piece_values_section
from tabiya.study.pages.handicaps.scores import handicaps_section
from tabiya.study.pages.matches import matches_section
from tabiya.study.pages.pooled_runs import pooled_runs_section
from tabiya.study.pages.ratings import ratings_section

# Each returns None unless the study has that analysis.
_OPTIONAL_SECTIONS = (
    forfeits_section,
    *(hypotheses_section, ratings_section, bounds_section, matches_section, pooled_runs_section),
    *(sprt_section, adaptive_section, even_section, survey_section, pairs_section),
    *(power_check_section, piece_values_section, handicaps_section, judges_section),
    groups_section,
)


def study_page(analysis: StudyAnalysis) -> Page:
    data = analysis.study.data
    sections = [section for make in _OPTIONAL_SECTIONS if (section := make(analysis))]
    sections += configuration_sections(analysis)
    first = [section for section in sections if section.comes_first]
    last = [section for section in sections if not section.comes_first]
    size = [
        counted(sum(cell.games_played for cell in data.cells), "game"),
        counted(sum(len(family.starts) for family in data.families), "start"),
        counted(len({cell.condition for cell in data.cells}), "condition"),
    ]
    return Page(
        title=data.title,
        subtitle=f"{', '.join(size)}. Ranges in brackets are 95% intervals.",
        findings=[
            *(finding for section in first for finding in section.findings),
            *family_findings(analysis, {name for each in sections for name in each.answers_for}),
            *(finding for section in last for finding in section.findings),
        ],
        cautions=[*(text for each in sections for text in each.cautions), *cautions(analysis)],
        sections=[*first, *map(_family_section, analysis.verdicts[:MAX_FAMILIES]), *last],
    )


def _family_section(verdict: FamilyVerdict) -> Section:
    family, tables = verdict.view.family, shown_tables(verdict)
    sides = family.counts_for
    varies = ", as each cell says" if len(sides) > 1 else ""
    whose = f"Results count for {listed(sides, 'or')}{varies}." if sides else ""
    return Section(family.name, whose, galleries=galleries(verdict.view), tables=tables)
