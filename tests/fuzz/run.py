#!/usr/bin/env python3
"""Run each fuzzer in turn. Its corpus, its log and the inputs that fail stay in BUILD/fuzz."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("sim", "e2e")]

from seeds import write_seeds  # noqa: E402
from simhost import BUILD  # noqa: E402

PROGRAM = BUILD / "tests/fuzz"
WORK = BUILD / "fuzz"


def survives(target, seconds):
    corpus, log = WORK / target, WORK / f"{target}.log"
    corpus.mkdir(parents=True, exist_ok=True)
    write_seeds(target, corpus)
    with log.open("wb") as output:
        status = subprocess.run([PROGRAM, f"--target={target}", f"--seed={corpus}", f"-max_total_time={seconds}",
                                 "-max_len=32768", "-timeout=20", "-malloc_limit_mb=256", "-print_final_stats=1",
                                 f"-artifact_prefix={WORK}/{target}-", corpus], stderr=output).returncode
    runs = re.findall(r"number_of_executed_units: (\d+)", log.read_text(errors="replace"))
    print(f"{target}: {runs[-1] if runs else 'no'} runs, {f'FAILED: {log}' if status else 'no finding'}", flush=True)
    return status == 0


def main():
    os.environ["ASAN_OPTIONS"] = "verify_asan_link_order=0"  # libFuzzer puts the C++ library first
    targets = subprocess.check_output([PROGRAM], text=True).split()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(targets)}")
    parser.add_argument("--seconds", type=int, default=120)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(targets):
        parser.error(f"no such fuzzer: {', '.join(unknown)}")
    return int(not all([survives(target, arguments.seconds) for target in arguments.names or targets]))


if __name__ == "__main__":
    sys.exit(main())
