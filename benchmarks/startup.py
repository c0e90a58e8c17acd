"""Whole `modulo7` processes against `python -c "import opensearchpy"`, taking turns.

Usage: python -m benchmarks.startup [DATABASE] [ROUNDS]
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

import psutil

PEER = [sys.executable, "-c", "import opensearchpy"]
QUERIES = {
    "sql": "select * where num_voices > 1 and scale = minor limit 10",
    "melody": "C4 C4 G4 G4 A4 A4 G4 F4 F4 E4 E4 D4 D4 C4",
}


def _children_cpu() -> float:
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def seconds(command: list[str]) -> tuple[float, float]:
    """Return a process's CPU time and its time by the clock, with bytecode cached as pip leaves it."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    cpu, clock = _children_cpu(), perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return _children_cpu() - cpu, perf_counter() - clock


def main(db: str = "demo", rounds: str = "9") -> None:
    """Print the median times. A first round, which fills the caches, is left out."""
    program = str(Path(sys.executable).with_name("modulo7"))
    commands = {"peer": PEER} | {name: [program, name, query, "--db", db] for name, query in QUERIES.items()}
    _, *timed = [{name: seconds(call) for name, call in commands.items()} for _ in range(int(rounds) + 1)]
    for place, kind in enumerate(("CPU", "Clock")):
        medians = {name: median(times[name][place] for times in timed) for name in commands}
        for name, taken in medians.items():
            print(f"{kind}, {name}: {taken:.2f} s, {taken / medians['peer']:.1f} times")


if __name__ == "__main__":
    main(*sys.argv[1:])
