"""Which features each system reads, and what each is called. A system includes those before it."""

from tabiya.fairplay.scoring.likelihood_ratios import RATES, ratio_name
from tabiya.fairplay.scoring.substitution import STRATEGIES

RATIOS = {
    ratio_name(strategy, rate): f"Ratio: {strategy} {rate:.0%}"
    for strategy in STRATEGIES
    for rate in RATES
}
ADDED_FEATURES = {
    "A": {
        "decisions": "Decisions",
        "rating": "Rating",
        "opponent_rating": "Opponent's rating",
        "top1_rate": "Engine's first move",
        "top3_rate": "Engine's top three",
        "mean_loss": "Mean loss",
        "z_top1": "z: first move",
        "z_top3": "z: top three",
        "z_loss": "z: low loss",
        "z_hard": "z: first move when hard",
    },
    "B": {
        "top5_rate": "Engine's top five",
        "median_loss": "Median loss",
        "loss_sd": "Spread of loss",
        "mistake_rate": "Losses of a pawn or more",
        "blunder_rate": "Losses of three pawns",
        "mean_rank": "Mean engine rank",
        "near_best_rate": "Within 25 centipawns",
        "mean_value": "Mean imbalance",
        "mean_gap": "Mean gap to second line",
    },
    "C": {
        "mean_surprisal": "Mean surprisal",
        "median_surprisal": "Median surprisal",
        "mean_probability": "Mean human probability",
        "human_top1_rate": "People's favourite",
        "human_top3_rate": "People's top three",
        "under_5_rate": "Moves under 5%",
        "under_2_rate": "Moves under 2%",
        "excess_surprisal": "Surprisal less entropy",
        "z_surprisal": "z: surprisal",
        "against_favourite_rate": "Engine against favourite",
        "mean_log_ratio": "Log ratio to favourite",
    },
    "D": {
        "longest_run": "Longest engine run",
        "longest_run_share": "Its share of the game",
        "window_top1_max": "Best window: first move",
        "window_top1_sd": "Spread of windows",
        "window_loss_min": "Best window: loss",
        "window_surprisal_max": "Most surprising window",
        "easy_rate": "First move when easy",
        "hard_rate": "First move when hard",
        "hard_less_easy": "Hard less easy",
        "difficulty_with_match": "Difficulty with match",
        "difficulty_with_loss": "Difficulty with loss",
        "standout_rate": "Best, hard and rare: rate",
        "standouts": "Best, hard and rare: count",
        "longest_run_against": "Run against favourite",
    },
    "E": RATIOS
    | {
        "ratio_any": "Ratio: any help",
        "z_blend_top1": "z: first move, by blend",
        "z_blend_surprisal": "z: surprisal, by blend",
    },
}
LABELS = {name: label for added in ADDED_FEATURES.values() for name, label in added.items()}
FEATURES = {
    system: [
        name for earlier, added in ADDED_FEATURES.items() if earlier <= system for name in added
    ]
    for system in ADDED_FEATURES
}
Z_SCORES = [name for name in LABELS if name.startswith("z_")]
SHOWN_Z = Z_SCORES[:5]

DECISION_LABELS = {
    "rank": "engine rank",
    "top1": "engine's first move",
    "top3": "engine's top three",
    "loss": "loss",
    "difficulty": "difficulty",
    "gap": "gap to the second line",
    "value": "imbalance",
    "rating": "rating",
    "probability": "human probability",
    "surprisal": "surprisal",
    "human_rank": "rank among people",
    "excess_surprisal": "surprisal less entropy",
    "log_ratio": "distance from people's favourite",
    "against_favourite": "engine's move against people's favourite",
}
