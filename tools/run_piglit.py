#!/usr/bin/env python3
"""Runs piglit's OpenCL profile on a driver, and fails on any result that is not accounted for."""

import argparse
import bz2
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def choose_tests(every: int) -> list[str]:
    """All tests of the API, and every so many of those that run a program."""
    command = ["piglit", "print-cmd", "cl", "--format", "{name}"]
    names = sorted(subprocess.check_output(command, text=True).splitlines())
    programs = [name for name in names if name.startswith("program@")]
    return [name for name in names if name not in programs] + programs[::every]


def run(tests: list[str], vendors: Path, jobs: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tests").write_text("\n".join(tests) + "\n")
        environment = os.environ | {"OCL_ICD_VENDORS": str(vendors), "LANEWISE_CACHE_MB": "0"}
        command = f"piglit run cl -c -j{jobs} --timeout 300 -l dummy --test-list tests results"
        subprocess.run(
            command.split(), cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True
        )
        with bz2.open(Path(folder, "results", "results.json.bz2")) as file:
            results: dict[str, Any] = json.load(file)["tests"]
    return results


def outcome(result: dict[str, Any]) -> str:
    """One word for a test. Piglit's own ranks a skipped part above the parts that pass."""
    if (result["returncode"] or 0) < 0:
        return "crash"
    words = {result["result"], *result["subtests"].values()}
    return next(w for w in ("timeout", "crash", "fail", "warn", "pass", "skip") if w in words)


def read_exceptions(path: Path) -> dict[str, str]:
    lines = [line for line in path.read_text().splitlines() if line and line[0] != "#"]
    return {name: word for word, name in (line.split(maxsplit=1) for line in lines)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vendors", type=Path, default=ROOT / "build/icd", metavar="DIR")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="run every Nth program")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    exceptions = read_exceptions(ROOT / "tests/api/opencl/piglit-exceptions.txt")
    tests = choose_tests(arguments.every)
    results = run(tests, arguments.vendors.resolve(), arguments.jobs)
    outcomes = {name: outcome(results[name]) for name in tests}
    surprises = [n for n in tests if outcomes[n] not in exceptions.get(n, "pass").split("|")]
    for name in surprises:
        print(f"{name}: {outcomes[name]}, not {exceptions.get(name, 'pass')}")
        print(results[name]["err"][-1000:], file=sys.stderr)
    counts = Counter(outcomes.values()).most_common()
    print(f"{len(tests)} tests:", ", ".join(f"{count} {word}" for word, count in counts))
    return 1 if surprises else 0


if __name__ == "__main__":
    sys.exit(main())
