"""Find a model of people's moves by its name, and by its digest if a stored model depends on it.

A blend or a calibration holds only for the networks that it was fitted on, and its card lists their
digests under `depends_on`. So before a shipped model is retrained, its folder must be moved to
a folder such as `shipped/version-1`, where it is still found by its digest.
"""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import cast

from tabiya.games.library.pool_notes import PoolCoverage
from tabiya.human.model import FORMAT, FittedAnalysis, LoadedModel, MoveModel
from tabiya.human.models import maia3
from tabiya.human.models.blend import Blend, BlendComponents
from tabiya.human.models.board_function import BoardFunction, MoveFunction
from tabiya.human.models.builtin import NETWORK_FILE, Builtin
from tabiya.human.models.llm import LanguageModel
from tabiya.human.models.maia1 import Maia1, NetworkPolicy
from tabiya.human.models.projection import Projection
from tabiya.human.models.rating_conversion import WithLichessRatings
from tabiya.human.models.regan import Regan, SkillCurve
from tabiya.nets.store import known_networks
from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.storage.files import PathName, sha256_of
from tabiya.training.model_folder import ModelFolder

AnyMoveModel = PathName | MoveModel | MoveFunction
Digests = Mapping[str, str]  # By each model's `source`.

SHIPPED = Path(__file__).with_name("shipped")
FIRST_VERSION = SHIPPED / "version-1"
REFERENCE_FILE = "reference.json"
PROJECTION = "projection"
_SHIPPED_NAMES = ("builtin", "regan", "blend:builtin", "blend:maia1", "blend:maia1+maia-2200")
NAMES = (*_SHIPPED_NAMES, "blend", "maia1", *maia3.NAMES, "llm:NAME", PROJECTION)


def load_move_model(model: AnyMoveModel) -> MoveModel:
    """Load a model of people's moves. Pass it to later calls, and it is not loaded again.

    Args:
        model: One of these:

            - A name: "builtin", "regan", "maia1", "blend:builtin", "blend:maia1",
              "blend:maia1+maia-2200", "maia3-5m", "llm:NAME", or a network's, such as "maia-1500".
              "blend" is "blend:maia1" if Maia-1 is installed, and else "blend:builtin".
            - The folder that `train_moves` wrote.
            - A function of a `chess.Board` and the mover's rating that returns a dict from legal
              moves, as `chess.Move` or in UCI, to probabilities. A move that it omits has 0.
            - A `MoveModel`, which is returned as it is.

    Returns:
        The model. Calling it on `Turns` gives each legal move's probability.

    Example:
        >>> import chess, tabiya
        >>> model, board = tabiya.load_move_model("builtin"), chess.Board()
        >>> turns = tabiya.Turns.of_boards([board], ratings=[(1500, 1500)])
        >>> board.san(turns.moves_on(board, 0)[model(turns)[0].argmax()])
        'e4'
    """
    if isinstance(model, MoveModel):
        return model
    if isinstance(model, str | os.PathLike):
        loaded = load_pinned(os.fspath(model), {})
        if isinstance(loaded, Maia1 | maia3.Maia3):
            with ModelFolder.reading(SHIPPED / "regan", FORMAT) as stored:
                return WithLichessRatings(loaded, stored.card["to_lichess"])
        return loaded
    if isinstance(model, type) or not callable(model):
        raise InputError(
            f"{model!r} is no move model. Give a name, a folder, a function of a board and a "
            "rating, or an instance of a subclass of MoveModel."
        )
    return BoardFunction(model)


def load_pinned(name: str, depends_on: Digests) -> LoadedModel:
    """Load the version of a model that `depends_on` lists, or else the current one."""
    if name == "blend":
        name = "blend:maia1" if Maia1.is_installed() else "blend:builtin"
    digest = depends_on.get(source := absolute_name(name), "")
    model = _named(name, digest)
    model.source = source
    check_digests([model], depends_on)
    return model


def check_digests(models: Iterable[LoadedModel], depends_on: Digests) -> None:
    for source, digest in digests_of(models).items():
        if depends_on.get(source, digest) != digest:
            raise InputError(
                f"{source} is not the version that this blend or calibration was fitted on, whose "
                f"network has the SHA-256 {depends_on[source]}. Restore that one, or fit again."
            )


def digests_of(models: Iterable[LoadedModel]) -> dict[str, str]:
    """Return the `depends_on` of what is fitted on these models."""
    return {model.source: model.digest for model in models if model.digest}


def absolute_name(name: str) -> str:
    """Return a name that finds the same model from any working folder."""
    is_folder = name not in (*NAMES, *known_networks(), "") and Path(name).is_dir()
    return str(Path(name).resolve()) if is_folder else name


def load_regan(knows_pools: bool = True) -> Regan:
    """Load the shipped model, or the one that goes with the blends that know no pools."""
    return cast(Regan, _trained((SHIPPED if knows_pools else FIRST_VERSION) / "regan", "regan"))


def load_projection() -> Projection:
    with ModelFolder.reading(SHIPPED / "regan", FORMAT) as stored:
        return Projection(stored.card[PROJECTION])


def load_components(base: str, depends_on: Digests, knows_pools: bool) -> BlendComponents:
    """Load what a blend combines. `base` names one model, or several with + between them."""
    names = [base] if Path(base).is_dir() else base.split("+")
    models = [load_pinned(name, depends_on) for name in names if name != "builtin"]
    if reader := next((model for model in models if model.fitted_to), None):
        raise InputError(f"{reader} reads the engine's lines. Blend a model that does not.")
    return BlendComponents(load_pinned("builtin", depends_on), models, knows_pools)


def _named(name: str, digest: str) -> LoadedModel:
    family, _, detail = name.partition(":")
    if name == "maia1":
        return Maia1()
    if family in maia3.NAMES:
        return maia3.Maia3(family, detail)
    if family == "llm" and detail:
        return LanguageModel(detail)
    if name in _SHIPPED_NAMES:
        networks = sorted(SHIPPED.rglob(NETWORK_FILE)) if digest else []
        pinned = (path.parent for path in networks if sha256_of(path) == digest)
        return _trained(next(pinned, SHIPPED / name.replace(":", "-")), name)
    if name in known_networks():
        return NetworkPolicy(name)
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


def _trained(folder: Path, name: str) -> LoadedModel:
    with ModelFolder.reading(folder, FORMAT) as stored:
        card = stored.card
        trained_on = [each["fingerprint"] for each in card["data"]]
        if card["kind"] == "builtin":
            model: LoadedModel = Builtin(stored)
        elif card["kind"] == "blend":
            components = load_components(card["base"], card["depends_on"], card["knows_pools"])
            model = Blend(stored, components)
            trained_on += [each for part in components.models for each in part.trained_on]
        else:
            curves = {venue: SkillCurve(**curve) for venue, curve in card["curves"].items()}
            reference = json.loads(stored.files[REFERENCE_FILE])
            model = Regan(SkillCurve(**card["curve"]), curves, reference)
        model.name, model.digest = name, card["files"].get(NETWORK_FILE, "")
        model.trained_on = tuple(trained_on)
        model.coverage = [PoolCoverage.model_validate(each) for each in card["coverage"]]
        model.fitted_to = FittedAnalysis(*card["setting"]) if "setting" in card else None
        return model
