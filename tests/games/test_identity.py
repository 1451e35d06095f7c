from collections import Counter

import numpy as np

from tabiya.games.library import identity


def test_the_index_agrees_with_a_dictionary(monkeypatch):
    monkeypatch.setattr(identity, "MAX_RUN_KEYS_IN_MEMORY", 64)
    rng = np.random.default_rng(0)
    scored, counted, best, seen = identity.KeyIndex(), identity.KeyIndex(), {}, Counter()
    for size in rng.integers(0, 40, 100):
        keys, scores = rng.integers(-200, 200, size), rng.integers(0, 99, size, np.int32)
        answers = zip(scored.record(keys, scores), counted.count_earlier(keys), strict=True)
        for key, score, answer in zip(keys, scores, answers, strict=True):
            assert answer == (best.get(key, identity.UNSEEN), seen[key])
            best[key], seen[key] = max(best.get(key, 0), score), seen[key] + 1
