"""The decisions on which models of people's moves are fitted and compared."""

from tabiya.decisions.examine import DecisionFilter

# As in MoveLens: opening moves are often memorised, and in a decided game many moves are as good.
MOVELENS_DECISIONS = DecisionFilter(first_ply=16, last_ply=160, max_imbalance_cp=300)
