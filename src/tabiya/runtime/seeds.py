"""Seeds that are derived from names, so that results do not depend on the order of the work."""

import hashlib
import json

SEED_BYTES = 6  # At most 15 digits, which is all that a spreadsheet keeps.


def seed_from(*parts: str | int) -> int:
    """Make a seed that is the same on every machine and in every release."""
    digest = hashlib.blake2b(json.dumps(parts).encode(), digest_size=SEED_BYTES).digest()
    return int.from_bytes(digest)
