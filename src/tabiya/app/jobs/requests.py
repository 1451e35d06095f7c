"""The jobs that the browser may ask for. Each is one call of a public function.

A request is checked in the app, and then run in its own process, inside the app's folder.
"""

import hashlib
from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, Field

import tabiya
from tabiya.app.folder import LIBRARIES, REPORTS, STUDIES, safe_name
from tabiya.app.setup import Setup
from tabiya.app.specs import check_spec
from tabiya.app.uploads import is_ratings
from tabiya.games.filters import Colour
from tabiya.runtime.answer import Answer
from tabiya.runtime.storage.files import read_text
from tabiya.runtime.storage.outputs import RUN_FILE
from tabiya.study.design.spec_file import MAX_SPEC_BYTES, read_keys
from tabiya.study.runs.records import Records


def page_address(page: str, **query: object) -> str:
    return f"{page}?{urlencode(query)}"


def _label(path: str, usual_parent: str) -> str:
    """Name a path in a title, so that no two paths have one name.

    >>> [_label(path, "libraries") for path in ("libraries/Open", "events/Open", "Open")]
    ['Open', 'Open (events)', 'Open (top folder)']
    """
    place = PurePosixPath(path)
    if place.parent == PurePosixPath(usual_parent) and not place.name.endswith(")"):
        return place.name
    return f"{place.name} ({place.parent if place.parent.name else 'top folder'})"


def _report_folder(title: str) -> str:
    """Name a folder for a title. A digest stands for what a file's name cannot hold."""
    if safe_name(title) == title:
        return f"{REPORTS}/{title}"
    return f"{REPORTS}/{safe_name(title)} {hashlib.sha256(title.encode()).hexdigest()[:6]}"


class _Request(BaseModel, extra="forbid", frozen=True):
    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def out(self) -> str:
        """The folder that the job writes."""

    @property
    def page(self) -> str:
        """The app's page that shows the job, and then its result."""
        return page_address("/report", path=self.out)

    @abstractmethod
    def inputs(self) -> list[str]: ...

    def check(self, setup: Setup) -> None:
        for name in self.inputs():
            setup.folder.existing(name)
        for name in (*self.inputs(), self.out):
            setup.folder.wholly_inside(name)

    @abstractmethod
    def run(self, setup: Setup) -> Answer: ...


class _IntoLibrary(_Request):
    library: str

    @property
    def out(self) -> str:
        return f"{LIBRARIES}/{safe_name(self.library)}"

    @property
    def page(self) -> str:
        return page_address("/games/library", path=self.out)


class Import(_IntoLibrary):
    kind: Literal["import"]
    files: list[str] = Field(min_length=1, max_length=1000)
    encoding: str | None = None

    @property
    def title(self) -> str:
        return f"Import into {safe_name(self.library)}"

    def inputs(self) -> list[str]:
        return self.files

    def run(self, setup: Setup) -> Answer:
        return tabiya.import_games(
            self.files, self.out, encoding=self.encoding, workers=setup.workers
        )


class Download(_IntoLibrary):
    kind: Literal["download"]
    site: Literal["lichess-user", "chesscom-user", "lichess-tournament", "lichess-broadcast"]
    name: str
    contact: str | None = None
    limit: int | None = None

    @property
    def title(self) -> str:
        return f"Download into {safe_name(self.library)}"

    def inputs(self) -> list[str]:
        return []

    def run(self, setup: Setup) -> Answer:
        return tabiya.download_games(
            self.site,
            self.name,
            into=self.out,
            keep=tabiya.GameFilter(limit=self.limit),
            contact=self.contact,
            server=setup.server,
            workers=setup.workers,
        )


class _AboutGames(_Request):
    """Its fields are named as the arguments of its function are."""

    games: str
    time_control: str | None = None
    pool: str | None = None
    encoding: str | None = None

    @property
    def out(self) -> str:
        return _report_folder(self.title)

    @property
    def source(self) -> str:
        return _label(self.games, LIBRARIES)

    def inputs(self) -> list[str]:
        return [self.games]

    def arguments(self) -> dict[str, Any]:
        return self.model_dump(exclude={"kind"}, exclude_none=True) | {"out": self.out}


class Forecast(_AboutGames):
    kind: Literal["forecast"]

    @property
    def title(self) -> str:
        return f"Forecasts for {self.source}"

    def run(self, setup: Setup) -> Answer:
        return tabiya.forecast_games(**self.arguments(), workers=setup.workers)


class _AboutPlayer(_AboutGames):
    player: str
    rating: int | None = None
    speeds: str | None = None
    colour: Colour | None = None
    since: str | None = None
    until: str | None = None
    max_games: int | None = None


class ReportPlayer(_AboutPlayer):
    kind: Literal["player"]

    @property
    def title(self) -> str:
        return f"Report on {self.player} in {self.source}"

    def run(self, setup: Setup) -> Answer:
        return tabiya.report_player(
            **self.arguments(), engine=setup.engine(), workers=setup.workers
        )


class Prepare(_AboutPlayer):
    kind: Literal["prepare"]
    for_player: str | None = None
    for_rating: int | None = None

    @property
    def title(self) -> str:
        return f"Preparation against {self.player} in {self.source}"

    def run(self, setup: Setup) -> Answer:
        return tabiya.prepare_for_opponent(**self.arguments())


class Screen(_AboutGames):
    kind: Literal["screen"]
    player: str | None = None
    calibration: str | None = None

    @property
    def title(self) -> str:
        whom = f"Case note on {self.player} in" if self.player else "Screen of"
        return f"{whom} {self.source}"

    @property
    def page(self) -> str:
        return super().page if self.player else page_address("/fairplay/event", path=self.games)

    def inputs(self) -> list[str]:
        return [self.games, self.calibration] if self.calibration else [self.games]

    def run(self, setup: Setup) -> Answer:
        lists = filter(is_ratings, Path(self.games).glob("[!.]*"))
        ratings = max(lists, key=lambda path: path.stat().st_mtime, default=None)
        return tabiya.screen_games(
            **self.arguments(), ratings=ratings, engine=setup.engine(), workers=setup.workers
        )


class _AboutStudy(_Request):
    spec: str  # A TOML file, or a run.
    games_per_cell: int | None = None
    draw_rate: float | None = None  # Only a plan reads it, but one form asks for both jobs.

    @property
    def run_folder(self) -> str:
        return self.spec.removesuffix(".toml")

    @property
    def page(self) -> str:
        return page_address("/studies/study", path=self.run_folder)

    def inputs(self) -> list[str]:
        return [self.spec]

    def check(self, setup: Setup) -> None:
        super().check(setup)
        if ((path := setup.folder.inside(self.spec)) / RUN_FILE).is_file():
            with Records.open(path) as records:
                spec = records.spec
        else:
            spec = read_keys(read_text(path, MAX_SPEC_BYTES))
        check_spec(spec, path.parent, setup)


class Plan(_AboutStudy):
    kind: Literal["plan"]

    @property
    def title(self) -> str:
        return f"Plan of {_label(self.run_folder, STUDIES)}"

    @property
    def out(self) -> str:
        return _report_folder(self.title)

    def run(self, setup: Setup) -> Answer:
        given = self.model_dump(include={"games_per_cell", "draw_rate"}, exclude_none=True)
        spec = setup.folder.inside(self.spec)
        return tabiya.plan_study(spec, self.out, **given, workers=setup.workers)


class RunStudy(_AboutStudy):
    kind: Literal["study"]

    @property
    def title(self) -> str:
        return f"Games of {_label(self.run_folder, STUDIES)}"

    @property
    def out(self) -> str:
        return self.run_folder

    def run(self, setup: Setup) -> Answer:
        spec, size = setup.folder.inside(self.spec), self.games_per_cell
        return tabiya.run_study(spec, self.out, games_per_cell=size, workers=setup.workers)


class ReportStudy(_Request):
    kind: Literal["study-report"]
    folder: str  # Of a run, which may have been stopped.

    @property
    def title(self) -> str:
        return f"Report on the games so far of {_label(self.folder, STUDIES)}"

    @property
    def out(self) -> str:
        return self.folder

    @property
    def page(self) -> str:
        return page_address("/studies/study", path=self.folder)

    def inputs(self) -> list[str]:
        return [f"{self.folder}/{RUN_FILE}"]

    def run(self, setup: Setup) -> Answer:
        folder = setup.folder.inside(self.folder)
        return tabiya.report_study(folder, folder)


JobRequest = Annotated[
    Import | Download | Forecast | ReportPlayer | Prepare | Screen | Plan | RunStudy | ReportStudy,
    Field(discriminator="kind"),
]
