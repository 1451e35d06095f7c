"""Download games from Lichess and chess.com."""
