"""Notes on PGN that quote a value or name a parameter, and so are written out late."""

from dataclasses import dataclass

from tabiya.runtime.parameters import parameter

_QUOTED_CHARACTERS = 40


@dataclass(frozen=True)
class NoteTemplate:
    """A worker cannot know how the front end spells a parameter, so it hands on the parts.

    >>> str(NoteTemplate("{value} needs {encoding}").about("Dvorák"))
    '"Dvorák" needs `encoding`'
    """

    wording: str
    value: str | None = None

    def about(self, value: str) -> "NoteTemplate":
        return NoteTemplate(self.wording, value[:_QUOTED_CHARACTERS])

    def about_others(self) -> "NoteTemplate":
        """Give the form that the note takes once enough of its kind have quoted a value."""
        return self.about("…")

    def __str__(self) -> str:
        names = {name: parameter(name) for name in ("encoding", "time_control")}
        return self.wording.format(value=f'"{self.value}"', **names)


ImportNote = str | NoteTemplate


def kind_of(note: ImportNote) -> NoteTemplate | None:
    """Give what the notes share that differ only in the value, or None if this quotes none."""
    if isinstance(note, NoteTemplate) and note.value is not None:
        return note.about_others()
    return None
