"""The summary of an import, which counts every game that was read exactly once."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from tabiya.runtime.answer import Answer
from tabiya.runtime.words import counted

if TYPE_CHECKING:
    import pandas as pd

EXAMPLES_SHOWN = 10
COUNTS = ("read", "added", "replaced", "repeated", "filtered", "set_aside")


@dataclass
class Remark:
    """Something to know about one or more games, with the place of the first."""

    text: str
    source: str
    line: int
    count: int = 1
    kind: str | None = None  # If the text quotes a value: the same text without it.

    @property
    def quotes_value(self) -> bool:
        """Whether it is about a value that may have been misread, which every command reports."""
        return self.kind is not None

    def __str__(self) -> str:
        others = f" (and {self.count - 1:,} more)" if self.count > 1 else ""
        return f"{self.source}, line {self.line}{others}: {self.text}."


@dataclass(repr=False)
class ImportSummary(Answer):
    """What an import did. `read` is the sum of the five counts after it.

    Attributes:
        library: The library's folder, or None if the games were read for one command only.
        read: How many games were read.
        added: How many were new to the library.
        replaced: How many were longer or better annotated copies of games that it had.
        repeated: How many it had already.
        filtered: How many failed the filter.
        set_aside: How many could not be read. The view `set_aside` has their text.
        results_corrected: How many stated a result that a mate or stalemate contradicts.
        library_games: How many games the library now holds.
        stopped_at_limit: Whether the filter's `limit` ended the import.
        first_set_aside: The `text` of the reason, the `source` and the `line` for the first ten.
        notes: Other remarks, likewise, each with the `count` of games that it is about. One that
            quotes a value has a `kind`, which is its text without the value.
    """

    library: str | None = None
    read: int = 0
    added: int = 0
    replaced: int = 0
    repeated: int = 0
    filtered: int = 0
    set_aside: int = 0
    results_corrected: int = 0
    library_games: int = 0
    stopped_at_limit: bool = False
    first_set_aside: list[Remark] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)

    @property
    def passed(self) -> int:
        """The games that passed the filter and could be read, which are what a limit counts."""
        return self.added + self.replaced + self.repeated

    def add_note(self, remark: Remark) -> None:
        """Add a remark, or add its count to an earlier one with the same text."""
        examples = [known.text for known in self.notes if known.kind == remark.kind]
        if remark.kind and remark.text not in examples and len(examples) >= EXAMPLES_SHOWN:
            remark.text = remark.kind
        if same := next((known for known in self.notes if known.text == remark.text), None):
            same.count += remark.count
        else:
            self.notes.append(remark)

    def include(self, other: "ImportSummary") -> None:
        """Add the summary of a later part of the same import."""
        for name in (*COUNTS, "results_corrected"):
            setattr(self, name, getattr(self, name) + getattr(other, name))
        self.first_set_aside = (self.first_set_aside + other.first_set_aside)[:EXAMPLES_SHOWN]
        for remark in other.notes:
            self.add_note(Remark(**asdict(remark)))

    def __str__(self) -> str:
        replaced = f"{self.replaced:,} replaced a shorter copy, " if self.replaced else ""
        lines = [
            f"Read {counted(self.read, 'game')}: {self.added:,} added, {replaced}"
            f"{self.repeated:,} repeated, {self.filtered:,} filtered out, "
            f"{self.set_aside:,} set aside."
        ]
        if self.stopped_at_limit:
            lines.append("Stopped at the limit.")
        if self.library:
            lines.append(f"{self.library} holds {counted(self.library_games, 'game')}.")
        if self.set_aside:
            lines += ["", "Set aside:", *(f"  {remark}" for remark in self.first_set_aside)]
            if self.set_aside > len(self.first_set_aside):
                lines.append(f"  And {self.set_aside - len(self.first_set_aside):,} more.")
            if self.library:
                lines.append("  To mend them: tabiya games export LIBRARY --set-aside --out X.pgn")
        if self.notes:
            lines += ["", "Notes:", *(f"  {remark}" for remark in self.notes)]
        return "\n".join(lines)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame([{name: getattr(self, name) for name in COUNTS}])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @staticmethod
    def from_dict(content: dict[str, Any]) -> "ImportSummary":
        """Undo `to_dict`."""
        remarks: dict[str, Any] = {
            name: [Remark(**remark) for remark in content[name]]
            for name in ("first_set_aside", "notes")
        }
        return ImportSummary(**(content | remarks))
