"""Times commands in turns, so that a change in the machine's load falls on all of them."""

import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Command:
    words: list[str | Path]
    folder: Path
    exit_code: int = 0
    cores: int = 2


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    mebibytes: float


def compare(rounds: int, *commands: Command) -> list[Cost]:
    """The medians of each command. The run that weighs it also warms the file cache."""
    # Else the kernel is still writing out the generated files, on one of the two cores.
    os.sync()
    weights = [peak_memory(command) for command in commands]
    timings = [[run(command) for command in commands] for _ in range(rounds)]
    return [
        Cost(
            statistics.median(turn[index][0] for turn in timings),
            statistics.median(turn[index][1] for turn in timings),
            weight,
        )
        for index, weight in enumerate(weights)
    ]


def run(command: Command) -> tuple[float, float]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[: command.cores])
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(command.words, cwd=command.folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    os.sched_setaffinity(0, allowed)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != command.exit_code:
        raise SystemExit(f"{command.words} exited with {child.returncode}")
    return seconds, usage.ru_utime + usage.ru_stime


def peak_memory(command: Command) -> float:
    # Linux counts the parent's memory in a child's peak, so the parent must be small.
    with tempfile.NamedTemporaryFile("r") as report:
        words: list[str | Path] = ["time", "--quiet", "--format=%M", "--output", report.name]
        run(Command(words + command.words, command.folder, command.exit_code, command.cores))
        return int(report.read()) / 1024
