"""The two models of people's moves that a screen reads."""

from typing import NamedTuple

from tabiya.human.model import LoadedModel, MoveModel
from tabiya.human.models.blend import Blend
from tabiya.human.models.maia1 import Maia1
from tabiya.human.models.regan import Regan
from tabiya.human.registry import Digests, absolute_name, check_digests, load_pinned, load_regan
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import PathName

ScreeningModel = PathName | MoveModel | None

_SHIPPED_BLENDS = {"builtin": "blend:builtin", "maia1": "blend:maia1"}


class HumanModels(NamedTuple):
    """A model of people alone, and its blend with the engine's lines."""

    name: str
    alone: LoadedModel
    blended: Blend

    def regan(self) -> Regan:
        """Load the model for intrinsic ratings that is of the same version as the blend."""
        return load_regan(self.blended.knows_pools)

    @staticmethod
    def name_of(model: ScreeningModel) -> str:
        """Return the name that a calibration has for a model. The default is Maia-1, if here."""
        name = model.source if isinstance(model, LoadedModel) else str(model or "blend")
        if name == "blend":
            return "maia1" if Maia1.is_installed() else "builtin"
        return {blend: base for base, blend in _SHIPPED_BLENDS.items()}.get(
            name, absolute_name(name)
        )

    @staticmethod
    def load(model: ScreeningModel, depends_on: Digests) -> "HumanModels":
        """Load builtin, maia1 or a blend, in the version that a calibration `depends_on`."""
        name, blended = HumanModels.name_of(model), model
        if not isinstance(model, Blend) and (isinstance(model, LoadedModel) or not callable(model)):
            blended = load_pinned(_SHIPPED_BLENDS.get(name, name), depends_on)
        if not isinstance(blended, Blend):
            raise InputError(
                f'A screen cannot use the model "{name}". Give builtin, maia1 or a blend.'
            )
        check_digests([blended], depends_on)
        return HumanModels(name, blended.components.primary, blended)
