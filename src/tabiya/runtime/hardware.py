"""Describe this machine, since results under a time limit depend on it."""

import platform
import re
from pathlib import Path

import loky
import psutil


def available_cores() -> int:
    """Count the cores that this process may use, within any affinity mask or container quota."""
    return int(loky.cpu_count())


def hardware() -> str:
    """Name the processor, the cores in use, the memory and the system, but not the host."""
    memory_gib = psutil.virtual_memory().total / 2**30
    return (
        f"{_processor()}, {available_cores()} cores, {memory_gib:.0f} GiB, "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    )


def _processor() -> str:
    # On Linux, `platform.processor()` gives only the architecture.
    description = Path("/proc/cpuinfo")
    text = description.read_text() if description.exists() else ""
    named = re.search(r"^model name\s*:\s*(.+)$", text, re.MULTILINE)
    return named[1] if named else platform.processor() or "unknown processor"
