"""Measure how complex each start is, and test whether complex starts gain across conditions."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from tabiya.engines.analysis import AnalysisSettings, open_analyst
from tabiya.engines.limits import Limit
from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import takes_numpy_numbers
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.storage.outputs import RUN_FILE
from tabiya.study.analysis.complexity import (
    ComplexityAnalysis,
    analyse_complexity,
    complexity_table,
)
from tabiya.study.design.questions import Complexity
from tabiya.study.design.spec_file import load_spec
from tabiya.study.pages.complexity import complexity_page
from tabiya.study.runs.continuations import sample_positions
from tabiya.study.runs.records import Records
from tabiya.study.sources.run import read_run


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ComplexityReport(Report):
    """How much precision each start demands. Its frame is the table `complexity`.

    Attributes:
        analysis: For a run, the data behind the test of the index against its results.
        title: The title of the study.
        settings: The positions, nodes and lines with which the index was measured.
        engine: The name of the engine that measured it.

    Example:
        >>> import tabiya
        >>> tabiya.measure_complexity("my-run").tables["complexity_tests"]  # doctest: +SKIP
    """

    main_tables = ("complexity", "complexity_tests", "hypotheses", "extended_hypotheses")

    analysis: ComplexityAnalysis
    title: str
    settings: Complexity
    engine: str

    def _page(self) -> Page:
        return complexity_page(self.analysis, self.title, self.settings, self.engine)


@takes_numpy_numbers
def measure_complexity(
    source: PathName,
    out: PathName | None = None,
    *,
    positions: int | None = None,
    nodes: int | None = None,
    workers: int | Workers | None = None,
    cluster: str | None = None,
) -> ComplexityReport:
    """Measure how much precision each start demands, by the opening paper's complexity index.

    No game's result enters the index. For a run, it is then tested against each start's change in
    score from the first condition to the last, relative to the other starts.

    Args:
        source: A spec's file, a preset's name or a run's folder.
        out: The folder for the report. Without it, nothing is written or drawn.
        positions: How many positions to sample for each start, in place of the number in the
            spec's `[complexity]` table.
        nodes: The nodes for each search, in place of the number in that table.
        workers: How many processes search. By default there is one for each core.
        cluster: The address of a Dask scheduler, whose workers then search.

    Returns:
        Each start's index and its three parts, and for a run their test.

    Example:
        >>> import tabiya
        >>> tabiya.measure_complexity("first-moves", positions=100).to_frame()  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    if ((folder := Path(source)) / RUN_FILE).exists():
        with Records.open(folder) as records, records.snapshot():
            spec, run = records.spec, read_run(records, folder)
    else:
        file = load_spec(source)
        spec, folder, run = file.spec, file.path.parent, None
    ComplexityReport.check_out(out)
    if spec.rules.game == "connect4":
        raise InputError(f"{source}: the index needs a chess engine's scores. Give a chess study.")
    given = {"positions": positions, "nodes": nodes}
    changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    settings = Complexity(**spec.complexity.model_dump() | changes)
    limit, chess960 = Limit(nodes=settings.nodes), spec.rules.game == "chess960"
    method = AnalysisSettings.prepare(settings.engine, settings.lines, limit, folder, chess960)
    with open_analyst(method, workers) as engine:
        sampled = sample_positions(spec, settings.positions, engine)
    if not sampled:
        raise InputError(f"{source}: no start leaves the players a choice. Give other starts.")
    table = complexity_table(pd.DataFrame(sampled), settings.lines)
    if run and run.registration and settings != spec.complexity:
        departure = "the index has other settings than [complexity]"
        run = replace(run, registration=run.registration.departing(departure))
    analysis = analyse_complexity(table, run)
    return ComplexityReport(
        tables=analysis.tables,
        analysis=analysis,
        title=spec.title,
        settings=settings,
        engine=method.engine_name,
    ).save(out)
