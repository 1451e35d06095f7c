"""What a player chooses in the opening, and how it scores."""
