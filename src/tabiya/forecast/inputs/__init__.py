"""What a forecast model may read of a game, as arrays with a row for each position."""
