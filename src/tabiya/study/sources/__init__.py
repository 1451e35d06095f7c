"""Turn a run, a file of counts or a set of games into evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from tabiya.study.chapters import Chapter
from tabiya.study.design.protocol import Registration
from tabiya.study.design.spec import Spec
from tabiya.study.evidence import Evidence


@dataclass(frozen=True)
class Source:
    """Evidence, with the chapters that only its origin can supply."""

    evidence: Evidence
    chapters: Sequence[Chapter]
    spec: Spec | None = None
    registration: Registration | None = None
