"""Parts of a report that only some studies have, each with its tables, words and figures."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from tabiya.report.page import Finding, Section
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

    @property
    def tables(self) -> Tables:
        """The section's tables that are also files."""
        return {t.source: t.frame for t in self.section.tables if t.source and not t.frame.empty}
