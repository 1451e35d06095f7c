"""Put a study's analysis into words and figures.

A page picks rows, counts them, and compares their numbers with thresholds to choose its words.
It computes no statistic: that belongs in `analysis`.
"""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from tabiya.report.page import Finding, Page, Section
from tabiya.study.analysis import ALPHA

MAX_ROWS = 40  # In one figure.
MAX_PANELS = 12  # Figures of one kind.
MAX_FAMILIES = 12  # More would no longer be an answer. The tables hold them all.


@dataclass(frozen=True, kw_only=True)
class StudySection(Section):
    """A section of a page, with what it adds to the answer and the cautions at the top.

    Attributes:
        findings: Its part of the answer.
        cautions: What the reader must know before trusting that.
        comes_first: Whether it goes before the families' own sections and findings, or after.
        answers_for: The families for which its findings replace the usual ranking.
    """

    findings: Sequence[Finding] = ()
    cautions: Sequence[str] = ()
    comes_first: bool = True
    answers_for: Set[str] = frozenset()


def page_of(
    title: str, subtitle: str, parts: Iterable[StudySection | None], cautions: Iterable[str] = ()
) -> Page:
    """Make a page of the sections that exist, with their findings and cautions at its top."""
    sections = list(filter(None, parts))
    findings = [finding for section in sections for finding in section.findings]
    own = [caution for section in sections for caution in section.cautions]
    return Page(title, subtitle, findings, [*own, *cautions], sections)


def differ_or_not(p: float) -> str:
    """Give the verb for a test of difference. A failed test does not show that things are equal."""
    return "differ" if p < ALPHA else "are not shown to differ"
