"""Read and write PGN, keep the library, download games.

An import flows through `pgn.sources` (files to text), `pgn.splitting` (text to batches of games),
`importing.batch` (a batch to rows) and `library.writer`. `importing.coordinator` drives them.
"""
