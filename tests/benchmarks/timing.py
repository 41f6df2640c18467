"""Times runners side by side, and prints tables."""

import subprocess
import sys
import time
from pathlib import Path


def best_times(runners, budget=0.6, most=40):
    """Each runner's least time, in turns so that a busy moment hurts all alike. They are warm."""
    best, spent = dict.fromkeys(runners, float("inf")), dict.fromkeys(runners, 0.0)
    for turn in range(most):
        for name, run in runners.items():
            if turn < 2 or spent[name] < budget:
                began = time.perf_counter()
                run()
                took = time.perf_counter() - began
                best[name], spent[name] = min(best[name], took), spent[name] + took
    return best


def ms(seconds):
    return f"{seconds * 1e3:,.{0 if seconds >= 0.1 else 1 if seconds >= 0.002 else 2}f}"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


# A child's peak counts that of its parent at the fork, so a small process starts the command.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024e-6)
"""


def command(*arguments, turns=3):
    """A command's least time, and its peak memory in MB (on Linux)."""
    launch = [sys.executable, "-c", LAUNCHER, *map(str, arguments)]
    runs = [list(map(float, subprocess.check_output(launch).split())) for _ in range(turns)]
    return min(seconds for seconds, _ in runs), max(peak for _, peak in runs)


def verif_command(*arguments, turns=3):
    return command(Path(sys.executable).with_name("verif"), *arguments, turns=turns)
