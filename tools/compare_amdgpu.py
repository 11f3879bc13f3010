#!/usr/bin/env python3
"""Compiles a corpus for AMDGPU with and without lanewise's uniformity facts, and compares the code.

The corpus is as for compile_corpus.py. Prints a Markdown table of totals, each as without -> with.
The exit status is 1 if a source does not compile, or if VGPRs or exec-mask instructions grow.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor

from compile_corpus import add_corpus_arguments, launch, selected_rows

# Each kind of instruction that is counted, by a pattern for its line.
INSTRUCTIONS = {
    "Exec-mask instructions": r"s_\w*(?:saveexec|wrexec)|s_cbranch_exec|v_cmpx|s_\w+ exec",
    "Vector loads": r"(?:global|flat|buffer|scratch)_load",
    "Vector ALU": r"v_",
}
RESOURCES = {"VGPRs": r"(\d+) VGPRs", "SGPRs": r"(\d+) SGPRs",
             "Scratch bytes": r"(\d+) bytes of scratch"}
COLUMNS = [*RESOURCES, *INSTRUCTIONS]


def measure(row: dict[str, str], options: argparse.Namespace, *words: str) -> Counter[str]:
    done = launch(row, options, "--mcpu", options.mcpu, "-S", "-o", "-", *words)
    if done.returncode != 0:
        print(f"{row['suite']}/{row['name']}: {done.stderr.strip()}", file=sys.stderr)
        return Counter(failures=1)
    figures = Counter(Kernels=len(re.findall(RESOURCES["VGPRs"], done.stderr)))
    for name, pattern in RESOURCES.items():
        figures[name] = sum(map(int, re.findall(pattern, done.stderr)))
    for name, pattern in INSTRUCTIONS.items():
        figures[name] = len(re.findall(rf"^\t(?:{pattern})", done.stdout, re.MULTILINE))
    return figures


def compare(row: dict[str, str], options: argparse.Namespace) -> list[Counter[str]]:
    pair = [measure(row, options, "--no-uniformity"), measure(row, options)]
    if options.verbose:
        changes = [f"{name} {pair[0][name]} -> {pair[1][name]}" for name in COLUMNS
                   if pair[0][name] != pair[1][name]]
        print(f"{row['suite']}/{row['name']}:", ", ".join(changes), file=sys.stderr)
    return pair


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add_corpus_arguments(parser)
    parser.add_argument("--mcpu", default="gfx900")
    parser.set_defaults(target="amdgcn")
    options = parser.parse_args()
    rows = selected_rows(parser, options)
    with ThreadPoolExecutor(options.jobs) as pool:
        pairs = list(pool.map(lambda row: compare(row, options), rows))
    suites = defaultdict(list)
    for row, pair in zip(rows, pairs):
        suites[row["suite"]].append(pair)

    print("| Suite | Kernels |", " | ".join(COLUMNS), "|")
    print("| --- |" + " ---: |" * (len(COLUMNS) + 1))
    for suite, group in [*suites.items(), ("all", pairs)]:
        without, ours = (sum(side, Counter[str]()) for side in zip(*group))
        cells = [f"{without[name]:,} → {ours[name]:,}" for name in COLUMNS]
        print("|", " | ".join([suite, str(ours["Kernels"]), *cells]), "|")
    grows = any(ours[name] > without[name] for name in ("VGPRs", "Exec-mask instructions"))
    return 1 if grows or without["failures"] or ours["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
