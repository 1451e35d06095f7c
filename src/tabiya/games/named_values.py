"""An answer that is a few named values."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from tabiya.runtime.answer import Answer

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class NamedValues(Answer):
    """A result whose fields are the keys of its JSON, and the columns of its one-row frame."""

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd  # Here, as it takes longer to load than most of these commands to run.

        return pd.json_normalize(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
