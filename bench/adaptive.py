"""Simulate adaptive studies through Tabiya's own allocator and stopping rule.

The model is the opening paper's: ten starts, whose chances of a win are normal with a mean of 45%
and an SD of 3 points. Blocks hold ten games a start, as by default, and the first is even.
"""

import argparse
from collections.abc import Sequence

import numpy as np

from tabiya.stats.comparisons.leader import allocate, is_within
from tabiya.stats.rates import Floats

BLOCK = 10
GOAL = 0.8


def _loss(truth: Floats, won: Floats, units: Floats) -> Floats:
    """How far the reported leader's true chance is below the best."""
    return truth.max(axis=1) - truth[np.arange(len(truth)), (won / units).argmax(axis=1)]


def find_best(truth: Floats, budgets: Sequence[int], is_adaptive: bool, seed: int) -> list[float]:
    """Return the share of the [studies, starts] whose leader is the best, at each budget."""
    rng = np.random.default_rng(seed)
    (won, units) = np.zeros((2, *truth.shape))
    spent = 0
    right = []
    for budget in budgets:
        while spent < budget:
            step = BLOCK if is_adaptive else budget - spent
            more = allocate(won, units, step * truth.shape[1]) if is_adaptive and spent else step
            won, units, spent = won + rng.binomial(more, truth), units + more, spent + step
        right.append(float(np.mean(_loss(truth, won, units) == 0)))
    return right


def stop_when_sure(
    truth: Floats, margin: float, confidence: float, budget: int, seed: int
) -> tuple[float, float, float]:
    """Return the shares of studies that stop wrongly and that stop, and the mean games a start."""
    rng, starts = np.random.default_rng(seed), truth.shape[1]
    units = np.full(truth.shape, float(BLOCK))
    won, going = rng.binomial(BLOCK, truth).astype(float), np.arange(len(truth))
    for _ in range(budget // BLOCK - 1):
        going = going[~is_within(won[going], units[going], margin, confidence)]
        if not len(going):
            break
        more = allocate(won[going], units[going], BLOCK * starts, margin)
        won[going] += rng.binomial(more, truth[going])
        units[going] += more
    stopped = is_within(won, units, margin, confidence)
    wrong = stopped & (_loss(truth, won, units) > margin)
    return float(wrong.mean()), float(stopped.mean()), float(units.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=100_000)
    studies = parser.parse_args().studies
    truth = np.random.default_rng(0).normal(0.45, 0.03, (studies, 10))
    print(f"How often the leader is the best, in {studies:,} studies")
    needed = {}
    for name, budgets in (
        ("even", [290, 1000, 1800, 4000, 5000]),
        ("adaptive", [290, 1000, 1600, 1800, 2000]),
    ):
        right = find_best(truth, budgets, name == "adaptive", seed=1)
        needed[name] = np.exp(np.interp(GOAL, right, np.log(budgets)))
        rates = ", ".join(f"{n:,}: {share:.1%}" for n, share in zip(budgets, right, strict=True))
        print(f"  {name:9}{rates}; {GOAL:.0%} at about {needed[name]:,.0f} games a start")
    print(f"  {needed['even'] / needed['adaptive']:.2f} times fewer games")

    print(
        f"Stopping within 3 points at 95%, in {studies // 100:,} studies of at most 10,000 a start"
    )
    hardest = np.tile([0.4801, *[0.45] * 9], (studies // 100, 1))
    for name, means in (
        ("the paper's model", truth[: studies // 100]),
        ("nine just outside", hardest),
    ):
        wrong, stopped, games = stop_when_sure(means, 0.03, 0.95, 10_000, seed=2)
        print(f"  {name}: {stopped:.1%} stop, {wrong:.2%} wrongly, {games:,.0f} games a start")


if __name__ == "__main__":
    main()
