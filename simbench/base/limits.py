"""Limits far above real use, so that a mistake is refused quickly instead of filling the memory."""

import os
from contextlib import suppress
from pathlib import Path

from simbench.base.errors import SimbenchError

MAX_SPEC_BYTES = 1_000_000
MAX_SPEC_VALUES = 100_000
MAX_SPEC_DEPTH = 20
MAX_ALGORITHMS = 10_000
MAX_STUDIES = 200
MAX_FOLDS = 10_000
MAX_CELLS = 1_000_000
MAX_CONSTRAINTS = 10_000_000
DEFAULT_MEMORY = 4e9


def memory_budget() -> float:
    """The bytes that one fit may take: `SIMBENCH_MEMORY` gigabytes, else 4 GB or what is free if that is less."""
    if chosen := os.environ.get("SIMBENCH_MEMORY"):
        return float(chosen) * 1e9
    import psutil

    process = psutil.Process()
    limits = [DEFAULT_MEMORY, psutil.virtual_memory().available]
    with suppress(OSError, ValueError):  # a container's cap; the file says "max" when there is none
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        limits.append(cap - process.memory_info().vms)
    return min(limits)


def require_memory(size: float, what: str, advice: str = "Use the learner `lowrank`, or fewer columns.") -> None:
    """Refuse before starting if `what` would take `size` bytes and they are not there."""
    if size > 5e7 and size > (budget := memory_budget()):
        raise SimbenchError(
            f"{what} would need {size / 1e9:.2f} GB, and one fit may take {budget / 1e9:.2f} GB "
            f"(SIMBENCH_MEMORY sets that, in GB). {advice}"
        )
