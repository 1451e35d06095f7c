"""A registered protocol: what was fixed before the games, with a hash that covers all of it."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tabiya.play.settings import Settings
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import read_text
from tabiya.study.design.differences import differences
from tabiya.study.design.spec import Spec

PROTOCOL_FILE = "protocol.md"
PROTOCOL_FORMAT = 1
MAX_PROTOCOL_BYTES = 20_000_000

_RECORD = re.compile(r"^```json\n(\{.*?\n\})\s*```\s*SHA-256: `?([0-9a-f]{64})", re.M | re.S)


class Protocol(Settings):
    format: int = PROTOCOL_FORMAT
    registered_at: str
    tabiya: str
    games_per_cell: int
    engines: dict[str, str]  # By player. A name, since a cluster's build is another file.
    analysis_plan: list[str]
    spec: Spec  # Without its positions, of which a book may have thousands.
    positions: list[str]

    @classmethod
    def read(cls, path: Path) -> tuple[Self, str]:
        """Give the protocol in a file, and its hash. The prose around its record may be edited."""
        found = _RECORD.findall(read_text(path, MAX_PROTOCOL_BYTES))
        try:
            record, digest = json.loads(found[-1][0]), found[-1][1]
            if record["format"] > PROTOCOL_FORMAT:
                raise InputError(
                    f"{path}: this is protocol format {record['format']}, and this Tabiya reads "
                    f"up to {PROTOCOL_FORMAT}. Upgrade Tabiya."
                )
            if _digest(record) == digest:
                return cls.model_validate(record, strict=False), digest
        except (IndexError, KeyError, TypeError, ValueError, RecursionError):
            pass
        raise InputError(
            f"{path}: this is not a protocol, or its record no longer matches its hash. "
            "Use the file that `tabiya study register` wrote."
        )

    def as_markdown(self) -> tuple[str, str]:
        """Give the record as `read` looks for it, and its hash."""
        record = self.model_dump(mode="json", exclude_none=True)
        text, digest = json.dumps(record, indent=1, ensure_ascii=False), _digest(record)
        return f"```json\n{text}\n```\n\nSHA-256: `{digest}`\n", digest

    def departures(self, spec: Spec, games_per_cell: int, engines: Mapping[str, str]) -> list[str]:
        """Say how a study differs from the registered one."""
        found = differences(self.spec, spec, self.positions)
        if games_per_cell != self.games_per_cell:
            found.append(
                f"{self.games_per_cell} games a cell were registered, not {games_per_cell}"
            )
        return found + [
            f'the engine of "{player}" was {self.engines[player]} and is now {name}'
            for player, name in engines.items()
            if self.engines.get(player, name) != name
        ]


@dataclass(frozen=True)
class Registration:
    """A run's protocol, and the ways in which the run departs from it."""

    registered_at: str
    digest: str
    departures: tuple[str, ...]

    def departing(self, departure: str) -> Self:
        return replace(self, departures=(*self.departures, departure))


def _digest(record: object) -> str:
    canonical = json.dumps(record, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()
