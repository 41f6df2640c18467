"""Prints the tables of docs/performance.md: ``python run.py [PART [FILTER]]``."""

import importlib
import logging
import os
import platform
import sys
import warnings
from importlib.metadata import version

PARTS = ["headline", "single_scores", "features", "command_line", "archives"]
PACKAGES = ["verif-toolkit", "numpy", "numba", "xarray", "dask"]
PEERS = ["xskillscore", "scores", "scoringrules", "properscoring", "scikit-learn"]

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}.")
    print(", ".join(f"{name} {version(name)}" for name in PACKAGES + PEERS))
    for part in sys.argv[1:2] or PARTS:
        importlib.import_module(part).run(*sys.argv[2:])
