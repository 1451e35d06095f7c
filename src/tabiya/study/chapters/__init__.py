"""Parts of a report that only some studies have, each with its tables, words and figures."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

from tabiya.report.page import Finding, Page, Section
from tabiya.study.analysis import Tables


@dataclass(frozen=True)
class Chapter:
    """A chapter that `leads` answers the study's own question, and comes before the families.

    Its findings take the place of the usual ranking for the families that it `speaks_for`.
    """

    section: Section
    findings: Sequence[Finding] = ()
    cautions: Sequence[str] = ()
    leads: bool = False
    speaks_for: Set[str] = frozenset()


def tables_of(chapters: Iterable[Chapter]) -> Tables:
    """Gather the chapters' tables that are also files."""
    tables = (table for chapter in chapters for table in chapter.section.tables)
    return {each.source: each.frame for each in tables if each.source and not each.frame.empty}


def page_of(
    title: str, subtitle: str, chapters: Sequence[Chapter], cautions: Iterable[str] = ()
) -> Page:
    """Make a page of nothing but chapters."""
    return Page(
        title,
        subtitle,
        [finding for chapter in chapters for finding in chapter.findings],
        [*(caution for chapter in chapters for caution in chapter.cautions), *cautions],
        [chapter.section for chapter in chapters],
    )
