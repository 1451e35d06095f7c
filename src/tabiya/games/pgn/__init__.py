"""PGN text: find the games in it, read their tags and moves, and write it.

An *entry* is a stretch of text that `boundaries` takes for one game. *Regular* PGN is what programs
export, and the compiled reader (`scanning`, `movetext`) reads only that. It *declines* any other
entry, which the lenient reader (`tidying`, `spellings`) rewrites as regular PGN. A game that
neither can read is *set aside*: the library keeps its text and the reason.
"""
