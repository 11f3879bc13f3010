#!/usr/bin/env python3
"""Times `lanewise sanitize` and `lanewise profile` beside a plain run and Oclgrind.

Prints a Markdown table. A time is the best launch, summed over a benchmark's kernels, and includes
making and freeing the shadow memory. Oclgrind runs once, with `--data-races`, and is stopped when
it is certain to be `--patience` times slower than `sanitize`. The shadow memory is that of the
launch that needs most, over the buffers which that launch writes.
The exit status is 1 if a launch fails, or has a finding.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import CASES, Case
from run import HERE, Device, Trial, print_row
from unseen import UNSEEN

# More than a process needs to build a benchmark's program and fill its buffers.
START_SECONDS = 3


class Bench:
    def __init__(self, name: str, case: Case, lanewise: str, folder: Path) -> None:
        for buffer, first in case.buffers.items():
            if isinstance(first, bytes):
                (folder / buffer).write_bytes(first)
        self.lanewise, self.report = lanewise, folder / "report.json"
        self.commands = Trial(name, case, Device("ours", []), folder).commands

    def time(self, prefix: list[str], words: list[str], limit: float | None = None) -> float:
        driver = {"OCL_ICD_VENDORS": str(Path(self.lanewise).resolve().parent.parent / "icd")}
        done = subprocess.run([*prefix, self.lanewise, "run", "--on", "opencl", *words],
                              env=os.environ | driver, stderr=subprocess.PIPE, text=True,
                              timeout=limit)
        time = re.search(r"^best ([0-9.]+) ms", done.stderr, re.MULTILINE)
        if done.returncode != 0 or not time:
            sys.exit(f"{words[0]}: exit status {done.returncode}: {done.stderr}")
        return float(time[1])

    def under(self, tool: str) -> list[str]:
        return [self.lanewise, tool, "--format", "json", "-o", str(self.report), "--"]

    def total(self, prefix: list[str], repeat: int) -> float:
        return sum(self.time(prefix, [*words, *outputs, "--repeat", str(repeat)])
                   for words, outputs in self.commands)

    def shadow(self) -> str:
        sizes = []
        for words, outputs in self.commands:
            self.time(self.under("sanitize"), [*words, *outputs, "--repeat", "1"])
            written = sum(Path(out.split("=", 1)[1]).stat().st_size for out in outputs[1::2])
            sizes.append((json.loads(self.report.read_text())["shadowBytes"], written))
        shadow, written = max(sizes)
        return f"{shadow / written:.1f} of {written / 1e6:.3g} MB"

    def oclgrind(self, ours: float, patience: int) -> str:
        rest = ours * patience
        for words, _ in self.commands:
            try:
                rest -= self.time(["oclgrind", "--data-races"], [*words, "--repeat", "1"],
                                  max(rest, 0) / 1000 + START_SECONDS)
            except subprocess.TimeoutExpired:
                return f"over {patience}"
        return f"{patience - rest / ours:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lanewise", default=str(HERE.parent / "build/bin/lanewise"))
    parser.add_argument("--kernels", default="", help="names, with commas; default all")
    parser.add_argument("--repeat", type=int, default=5, help="launches of each kernel")
    parser.add_argument("--patience", type=int, default=200, help="0 leaves Oclgrind out")
    parser.add_argument("--scale", type=int, default=1,
                        help="a multiple of the usual size, or 0 for a tiny one")
    options = parser.parse_args()
    cases = CASES | UNSEEN
    header = ["Kernel", "Plain, ms", "sanitize", "profile", "Oclgrind", "Shadow"]
    print_row(header)
    print_row(["---"] + ["---:"] * (len(header) - 1))
    costs = []
    for name in options.kernels.replace(",", " ").split() or cases:
        with tempfile.TemporaryDirectory() as folder:
            bench = Bench(name, cases[name](options.scale), options.lanewise, Path(folder))
            plain = bench.total([], options.repeat)
            checked = bench.total(bench.under("sanitize"), options.repeat)
            counted = bench.total(bench.under("profile"), options.repeat)
            costs.append((checked / plain, counted / plain))
            print_row([name, f"{plain:.2f}", *(f"{cost:.1f}" for cost in costs[-1]),
                       bench.oclgrind(checked, options.patience) if options.patience else "",
                       bench.shadow()])
    print_row(["Geometric mean", "",
               *(f"{statistics.geometric_mean(column):.1f}" for column in zip(*costs)), "", ""])


if __name__ == "__main__":
    main()
