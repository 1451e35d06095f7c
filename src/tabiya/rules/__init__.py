"""Chess on arrays, compiled.

`bitboards`, `position`, `moves`, `endings` and `notation` are for other compiled code to call.
Python calls `batches` and `replay`.
"""
