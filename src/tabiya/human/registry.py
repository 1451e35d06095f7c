"""Find a model of people's moves by its name."""

import json
from pathlib import Path
from typing import cast

from tabiya.human import maia3
from tabiya.human.blend import Blend, Opinions
from tabiya.human.builtin import Builtin
from tabiya.human.llm import LanguageModel
from tabiya.human.maia1 import Maia1, Policy
from tabiya.human.model import FORMAT, MoveModel, Setting
from tabiya.human.projection import Projection
from tabiya.human.regan import Curve, Regan
from tabiya.nets.store import known_networks
from tabiya.runtime.errors import InputError, suggestion
from tabiya.training.bundle import Bundle

SHIPPED = Path(__file__).with_name("shipped")
REFERENCE_FILE = "reference.json"
PROJECTION = "projection"
_SHIPPED_NAMES = ("builtin", "regan", "blend:builtin", "blend:maia1", "blend:maia1+maia-2200")
NAMES = (*_SHIPPED_NAMES, "blend", "maia1", *maia3.NAMES, "llm:NAME", PROJECTION)


def load_model(name: str) -> MoveModel:
    """`name` may also be a network, or a trained model's folder. "blend" prefers Maia-1."""
    family, _, detail = name.partition(":")
    if name == "blend":
        name = "blend:maia1" if Maia1.is_here() else "blend:builtin"
    if name == "maia1":
        return Maia1()
    if family in maia3.NAMES:
        return maia3.Maia3(family, detail)
    if family == "llm" and detail:
        return LanguageModel(detail)
    if name in _SHIPPED_NAMES:
        return _trained(SHIPPED / name.replace(":", "-"), name)
    if name in known_networks():
        return Policy(name)
    if name == PROJECTION:
        raise InputError(
            "The projection gives no move a probability. Only `moves compare` takes it."
        )
    if name and Path(name).is_dir():
        return _trained(Path(name), Path(name).resolve().name)
    if family == "blend":
        raise InputError(
            f"No blend with {detail} is shipped. Train one, and give its folder: "
            f"`{FORMAT.command} GAMES --kind blend --base {detail} --out DIR`."
        )
    raise InputError(f'"{name}" is neither a model nor a folder. {suggestion(name, NAMES)}')


def lasting_name(name: str) -> str:
    """Give a name that finds the same model from any working folder."""
    is_folder = name not in (*NAMES, *known_networks(), "") and Path(name).is_dir()
    return str(Path(name).resolve()) if is_folder else name


def load_regan() -> Regan:
    return cast(Regan, load_model("regan"))


def load_projection() -> Projection:
    with Bundle.reading(SHIPPED / "regan", FORMAT) as bundle:
        return Projection(bundle.card[PROJECTION])


def opinions_for(base: str) -> Opinions:
    """`base` names one model, or several with + between them."""
    names = [base] if Path(base).is_dir() else base.split("+")
    models = [load_model(name) for name in names if name != "builtin"]
    if reader := next((model for model in models if model.setting), None):
        raise InputError(f"{reader.name} reads the engine's lines. Blend a model that does not.")
    return Opinions(load_model("builtin"), models)


def _trained(folder: Path, name: str) -> MoveModel:
    with Bundle.reading(folder, FORMAT) as bundle:
        card = bundle.card
        if card["kind"] == "builtin":
            model: MoveModel = Builtin(bundle)
        elif card["kind"] == "blend":
            model = Blend(bundle, opinions_for(card["base"]))
        else:
            model = Regan(Curve(**card["curve"]), json.loads(bundle.files[REFERENCE_FILE]))
        model.name, model.met = name, tuple(each["fingerprint"] for each in card["data"])
        if isinstance(model, Blend):
            model.met += tuple(each for heard in model.opinions.models for each in heard.met)
        model.setting = Setting(*card["setting"]) if "setting" in card else None
        return model
