"""Randomness that follows from names, so that it depends on no order of work."""

import hashlib
import json

SEED_BYTES = 6  # At most 15 digits, which is all that a spreadsheet keeps.


def hashed(*parts: str | int) -> int:
    """Make a seed that is the same on every machine and in every release."""
    digest = hashlib.blake2b(json.dumps(parts).encode(), digest_size=SEED_BYTES).digest()
    return int.from_bytes(digest)
