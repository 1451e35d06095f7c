"""A registered protocol: what was fixed before the games, with a hash that covers all of it."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from tabiya.play.validation import Settings
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.files import read_text
from tabiya.study.design.differences import differences
from tabiya.study.design.spec import Spec, upgraded_spec

PROTOCOL_FILE = "protocol.md"
MAX_PROTOCOL_BYTES = 20_000_000

_RECORD = re.compile(r"^```json\n(\{.*?\n\})\s*```\s*SHA-256: `?([0-9a-f]{64})", re.M | re.S)


class RegisteredProtocol(Settings):
    """The record at the end of `protocol.md`, which its hash covers."""

    format: int
    registered_at: str
    tabiya: str
    games_per_cell: int
    engines: dict[str, str]  # Each player's, by name: a cluster may have another build.
    analysis_plan: list[str]
    spec: Spec  # Without its positions, of which a book may have thousands.
    positions: list[str]  # A digest of each start's positions.

    @classmethod
    def read(cls, path: Path) -> tuple[Self, str]:
        """Read the protocol in a file, and its hash. The prose around its record may be edited."""
        found = _RECORD.findall(read_text(path, MAX_PROTOCOL_BYTES))
        try:
            record, digest = json.loads(found[-1][0]), found[-1][1]
            # The hash is of the record as it was written, so an upgrade leaves it valid.
            is_intact = _digest(record) == digest
            with errors_at(path):
                record = formats.PROTOCOL.upgraded(record, record["format"])
                record |= {
                    "format": formats.PROTOCOL.version,
                    "spec": upgraded_spec(record["spec"]),
                }
            if is_intact:
                return cls.model_validate(record, strict=False), digest
        except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
            pass
        raise InputError(
            f"{path}: this is not a protocol, or its record no longer matches its hash. "
            "Use the file that `tabiya study register` wrote."
        )

    def as_markdown(self) -> tuple[str, str]:
        """Return the record as `read` looks for it, and its hash."""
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
