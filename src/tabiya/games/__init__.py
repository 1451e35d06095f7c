"""Read and write PGN, keep the library, download games.

An import flows through `sources` (files to text), `splitting` (text to batches of games),
`reading` (a batch to rows) and `library_writer`, and `importing` drives them.
"""
