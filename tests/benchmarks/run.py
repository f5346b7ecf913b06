"""Runs the benchmarks on the optimised build. usage: run.py [NAME...]

Each module's measure() gives rows of (what, value, limit). Targets are ratios measured side by side, or sizes.
"""

import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[1:1] = [str(HERE.parent / "sim"), str(HERE.parent / "e2e")]

if __name__ == "__main__":
    missed = 0
    for name in sys.argv[1:] or sorted(file.stem for file in HERE.glob("*.py")
                                       if "\ndef measure()" in file.read_text()):
        for what, value, limit in importlib.import_module(name).measure():
            over = limit is not None and value > limit
            missed += over
            print(f"{name}: {what}: {value:.4g}" + ("" if limit is None else f" (limit {limit:g})") + " MISSED" * over,
                  flush=True)
    sys.exit(missed > 0)
