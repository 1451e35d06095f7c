"""Find a calibration: a user's own, or the shipped one that suits some games."""

from pathlib import Path

import pandas as pd

from tabiya.fairplay.calibration.card import FORMAT, CalibrationCard
from tabiya.fairplay.calibration.one_pass import OnePassCalibration
from tabiya.fairplay.calibration.procedure import Calibration
from tabiya.fairplay.calibration.two_pass import TwoPassCalibration
from tabiya.games.pools import Venue
from tabiya.runtime.storage.files import PathName
from tabiya.training.model_folder import ModelFolder

SHIPPED = Path(__file__).parents[1] / "shipped"
SHIPPED_NAMES: dict[str, str] = {
    Venue.LICHESS: "lichess-rapid",
    Venue.BOARD: "classical",
    Venue.CHESS_COM: "titled-blitz",
}
USUAL = SHIPPED_NAMES[Venue.LICHESS]
# Other versions of Stockfish with which false alarms held: docs/fairplay-results.md.
MEASURED_VERSIONS = dict.fromkeys(
    ("classical", "titled-blitz", "lichess-rapid"), ("16", "17.1", "19")
)


def load_calibration(name: PathName) -> Calibration:
    """Load a calibration from its folder, or a shipped one by its name."""
    is_shipped = str(name) in SHIPPED_NAMES.values() and not Path(name).is_dir()
    with ModelFolder.reading(SHIPPED / name if is_shipped else Path(name), FORMAT) as stored:
        card = CalibrationCard.model_validate(stored.card)
        return (OnePassCalibration if card.passes == 1 else TwoPassCalibration).read(card, stored)


def measured_versions(card: CalibrationCard) -> tuple[str, ...]:
    """List the other versions of Stockfish that this card's calibration is known to hold with."""
    for name, versions in MEASURED_VERSIONS.items():
        if CalibrationCard.model_validate_json((SHIPPED / name / "card.json").read_bytes()) == card:
            return versions
    return ()


def shipped_for(sides: pd.DataFrame) -> Calibration:
    """Load the shipped calibration for the site at which most of these sides played."""
    sites = sides["site"].mode()
    return load_calibration(SHIPPED / SHIPPED_NAMES.get(next(iter(sites), ""), USUAL))
