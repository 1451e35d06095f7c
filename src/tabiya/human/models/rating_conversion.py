"""Give a model that was trained on Lichess the ratings at which its players play like ours."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from tabiya.decisions.turns import FloatArray, Turns
from tabiya.games.pool_context import PoolContext
from tabiya.games.pools import Venue
from tabiya.human.model import LoadedModel

# For a venue, the intercept and slope of the line from its ratings to Lichess's.
Conversions = Mapping[str, Sequence[float]]


class WithLichessRatings(LoadedModel):
    """A model such as Maia, which is given every pool's ratings as their Lichess equivalents."""

    def __init__(self, model: LoadedModel, conversions: Conversions) -> None:
        self._model, self._conversions = model, conversions
        self.name, self.source, self.chunk_size = model.name, model.source, model.chunk_size

    def predict(self, turns: Turns) -> FloatArray:
        ratings = lichess_ratings(turns, self._conversions)
        context = PoolContext.usual(len(turns))
        return self._model.predict(replace(turns, ratings=ratings, context=context))


def lichess_ratings(turns: Turns, conversions: Conversions) -> FloatArray:
    """Convert both players' ratings. Those of a venue without a conversion stay as they are."""
    lines = np.array([conversions.get(venue, (0, 1)) for venue in Venue])
    intercept, slope = (turns.context.venue_weights(turns.ratings[:, 0]) @ lines).T[:, :, None]
    return np.asarray(intercept + slope * turns.venue_ratings, np.float32).round()
