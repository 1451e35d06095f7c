"""Screen games for engine assistance, and benchmark the screen."""

NOT_A_VERDICT = (
    "This is a screen, not a verdict. It says how unusual play is among people of the same rating, "
    "and no figure here is a probability of cheating. An underrated player or good preparation "
    "looks the same. Use it to decide whose games to look at, never as the ground for a sanction."
)
