"""The jobs that the browser may ask for. Each is one call of a public function.

A request is checked in the app, and then run in its own process, inside the app's folder.
"""

from abc import abstractmethod
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, Field

import tabiya
from tabiya.app.folder import LIBRARIES, REPORTS, safe_name
from tabiya.app.setup import Setup
from tabiya.app.specs import check_spec
from tabiya.app.uploads import RATINGS_SUFFIX
from tabiya.games.filters import Colour
from tabiya.runtime.answer import Answer
from tabiya.runtime.storage.files import read_text
from tabiya.runtime.storage.outputs import RUN_FILE
from tabiya.study.design.spec_file import MAX_SPEC_BYTES, read_keys
from tabiya.study.runs.records import Records


def page_address(page: str, **query: object) -> str:
    return f"{page}?{urlencode(query)}"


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
        setup.folder.inside(self.out)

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
        return f"{REPORTS}/{safe_name(self.title)}"

    @property
    def source(self) -> str:
        return PurePosixPath(self.games).name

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

    @property
    def title(self) -> str:
        whom = f"Case note on {self.player} in" if self.player else "Screen of"
        return f"{whom} {self.source}"

    @property
    def page(self) -> str:
        return super().page if self.player else page_address("/fairplay/event", path=self.games)

    def run(self, setup: Setup) -> Answer:
        lists = Path(self.games).glob(f"*{RATINGS_SUFFIX}")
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
        return f"Plan of {PurePosixPath(self.run_folder).name}"

    @property
    def out(self) -> str:
        return f"{REPORTS}/{safe_name(self.title)}"

    def run(self, setup: Setup) -> Answer:
        given = self.model_dump(include={"games_per_cell", "draw_rate"}, exclude_none=True)
        spec = setup.folder.inside(self.spec)
        return tabiya.plan_study(spec, self.out, **given, workers=setup.workers)


class RunStudy(_AboutStudy):
    kind: Literal["study"]

    @property
    def title(self) -> str:
        return f"Games of {PurePosixPath(self.run_folder).name}"

    @property
    def out(self) -> str:
        return self.run_folder

    def run(self, setup: Setup) -> Answer:
        spec, size = setup.folder.inside(self.spec), self.games_per_cell
        return tabiya.run_study(spec, self.out, games_per_cell=size, workers=setup.workers)


JobRequest = Annotated[
    Import | Download | Forecast | ReportPlayer | Prepare | Screen | Plan | RunStudy,
    Field(discriminator="kind"),
]
