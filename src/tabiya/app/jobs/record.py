"""A job's folder: what was asked, how far it has come, and how it ended."""

import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from tabiya.app.jobs.requests import JobRequest
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.files import write_text

JOB_FILE = "job.json"
PARAMETER_NAMES = {"speeds": "speed", "for_player": "your name", "for_rating": "your rating"}

State = Literal["running", "stopped", "failed", "finished"]


class Step(BaseModel):
    text: str
    done: int = 0
    total: int | None = None


class Job(BaseModel):
    format: int = formats.JOB.version
    request: JobRequest
    state: State = "running"
    started_at: float = Field(default_factory=time.time)
    step: Step = Step(text="Starting")
    notes: list[str] = []
    message: str = ""  # The answer in words, or why there is none.


@dataclass(frozen=True)
class JobFolder:
    """While a job runs, only its own process writes its file."""

    path: Path

    def read(self) -> Job:
        file = self.path / JOB_FILE
        try:
            document = json.loads(file.read_bytes())
            return Job.model_validate(formats.JOB.upgraded(document, document["format"], file))
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{file}: is damaged. Start this job anew.") from error

    def write(self, job: Job) -> None:
        write_text(self.path / JOB_FILE, job.model_dump_json())

    @property
    def log(self) -> Path:
        return self.path / "log.txt"


def field_name(name: str) -> str:
    """Name a parameter in a message as the app's forms do."""
    return f"“{PARAMETER_NAMES.get(name, name).replace('_', ' ').capitalize()}”"
