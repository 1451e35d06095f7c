"""Measure how complex each start is, and test that against its change with the condition."""

from pathlib import Path

import pandas as pd

from tabiya.engines.analysis import Method, analyst
from tabiya.engines.limits import Limit
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName
from tabiya.runtime.words import counted
from tabiya.study.analysis.complexity import complexity_table
from tabiya.study.chapters import page_of, tables_of
from tabiya.study.chapters.complexity import index_chapter, slope_chapter
from tabiya.study.chapters.hypotheses import hypotheses_chapter
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import load_spec, revised
from tabiya.study.runs.continuations import sample_positions
from tabiya.study.runs.records import RUN_FILE, Records
from tabiya.study.sources import Source
from tabiya.study.sources.run import run_source


def measure_complexity(
    source: PathName,
    out: PathName,
    *,
    positions: int | None = None,
    nodes: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> Report:
    """Compute the complexity index of the starts of a spec, a preset or a run.

    No outcome enters it. For a run, it is then tested against each start's relative change.
    `positions` (for each start) and `nodes` replace those of the spec's `[complexity]` table.
    """
    check_count("workers", workers)
    spec, folder, run = _read(Path(source))
    if (Path(out) / RUN_FILE).exists():
        raise InputError(f"{out} holds a run, whose report would be replaced. Give another --out.")
    if spec.rules.game == "connect4":
        raise InputError(f"{source}: the index needs a chess engine's scores. Give a chess study.")
    settings = revised(spec.complexity, positions=positions, nodes=nodes)
    limit, chess960 = Limit(nodes=settings.nodes), spec.rules.game == "chess960"
    method = Method.prepare(settings.engine, settings.lines, limit, folder, chess960)
    with analyst(method, workers, cluster) as engine:
        sampled = sample_positions(spec, settings.positions, engine)
    if not sampled:
        raise InputError(f"{source}: no start leaves the players a choice. Give other starts.")
    table = complexity_table(pd.DataFrame(sampled), settings.lines)

    chapters = [index_chapter(table)]
    if run:
        indices = {(row["family"], row["start"]): row["index"] for _, row in table.iterrows()}
        registration = run.registration
        if registration and settings != spec.complexity:
            registration = registration.departing("the index has other settings than [complexity]")
        chapters[:0] = hypotheses_chapter(spec, run.evidence, registration, indices)
        chapters += slope_chapter(run.evidence, indices)
    subtitle = (
        f"{counted(len(sampled), 'position')}, each with {settings.lines} lines at "
        f"{settings.nodes:,} nodes by {method.engine_name}. Ranges in brackets are 95% intervals."
    )
    page, tables = page_of(f"Complexity: {spec.title}", subtitle, chapters), tables_of(chapters)
    return Report.write(page, tables, out, ("complexity", "complexity_tests", "hypotheses"))


def _read(source: Path) -> tuple[Spec, Path, Source | None]:
    if not (source / RUN_FILE).exists():
        file = load_spec(source)
        return file.spec, file.path.parent, None
    with Records.open(source) as records, records.snapshot():
        return records.spec, source, run_source(records, source)
