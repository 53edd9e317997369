"""Runs the built program for the checks and the benchmarks."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BINARY = Path(os.environ.get("QGIBBS", ROOT / "target/release/qgibbs"))
SHARED = Path(os.environ.get("QGIBBS_SHARED", ROOT.parent / "shared"))


# QDK would report its use to Microsoft; import this module before it.
os.environ["QDK_PYTHON_TELEMETRY"] = "none"


def report(*arguments: object, codes: tuple[int, ...] = (0,)) -> str:
    """Standard output of a run that must exit with one of `codes`."""
    command = [str(BINARY), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)
    if done.returncode not in codes:
        raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def qgibbs(*arguments: object, codes: tuple[int, ...] = (0,)) -> Any:
    """The --json object of a run that must exit with one of `codes`."""
    return json.loads(report(*arguments, "--json", codes=codes))


def with_usage(*arguments: object) -> tuple[Any, float, float]:
    """The --json object, the CPU seconds and the peak megabytes of a run that must succeed."""
    # A child's peak memory counts its parent's at the fork, so a bare interpreter starts it.
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    command = [sys.executable, "-Sc", probe, str(BINARY), *map(str, arguments), "--json"]
    printed, seconds, megabytes = subprocess.check_output(command, cwd=ROOT).rsplit(maxsplit=2)
    return json.loads(printed), float(seconds), float(megabytes)


def best_time(job: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of `job` in seconds, which other load on the machine spoils least."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)
