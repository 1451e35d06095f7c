"""The chess vocabulary that all packages share, and the rules of chess and Connect Four on arrays.

`colours`, `results`, `scores` and `clocks` are the vocabulary, and do not load the compiler.
Python calls the rules through `batches` and `replay`. The other modules are for compiled code.
"""
