"""Chess on arrays, compiled, and Connect Four.

`bitboards`, `position`, `moves`, `endings` and `notation` are for other compiled code to call.
Python calls `batches` and `replay`.
"""
