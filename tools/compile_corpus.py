#!/usr/bin/env python3
"""Compiles every source of a corpus, and sums up successes, refusals and times.

The folder's manifest.tsv has the columns suite, name, source and flags, with paths relative to it.
The exit status is 1 if lanewise crashed, ran out of time, or wrote a module that is invalid or that
the driver cannot build. A refusal is only counted.
"""

import argparse
import csv
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Outcome:
    suite: str
    name: str
    # One of "compiled", "refused" and "failed".
    verdict: str
    message: str
    seconds: float


def launch(row: dict[str, str], options: argparse.Namespace,
           *words: str) -> subprocess.CompletedProcess[str]:
    command = [str(options.lanewise.resolve()), "compile", row["source"],
               *(row["flags"] or "").split(), "--target", options.target, *words]
    return subprocess.run(command, cwd=options.corpus, capture_output=True, text=True,
                          errors="replace", timeout=options.timeout)


def build_pipelines(module: str, options: argparse.Namespace) -> tuple[str, str]:
    host = options.lanewise.resolve().with_name("bench-pipelines")
    try:
        done = subprocess.run([str(host), module, options.build_on], capture_output=True, text=True,
                              errors="replace", timeout=options.timeout)
    except subprocess.TimeoutExpired:
        return "failed", f"the driver was not done in {options.timeout:g} s"
    # Mesa only prints a message about an instruction that it cannot compile, and goes on.
    if done.returncode == 0 and not re.search("ERROR|SPIR-V WARNING", done.stderr):
        return "compiled", done.stdout.strip()
    said = " ".join(done.stderr.split())[:300]
    return "failed", f"exit status {done.returncode} from the driver: {said}"


def judge(row: dict[str, str], options: argparse.Namespace, words: list[str]) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        output = f"{folder}/output"
        try:
            done = launch(row, options, *words, "-o", output)
        except subprocess.TimeoutExpired:
            return "failed", f"not done in {options.timeout:g} s"
        error = re.search(r"error: (.*)", done.stderr)
        if done.returncode == 2 and error:
            return "refused", error[1]
        if done.returncode != 0:
            return "failed", f"exit status {done.returncode}"
        if options.validate:
            done = subprocess.run(["spirv-val", "--target-env", options.validate, output],
                                  capture_output=True, text=True)
            if done.returncode != 0:
                return "failed", done.stderr.partition("\n")[0]
        if options.build_on is not None:
            return build_pipelines(output, options)
    return "compiled", ""


def compile_source(row: dict[str, str], options: argparse.Namespace, kernel: str = "") -> Outcome:
    start = time.monotonic()
    words = ["--without", options.without] if options.without else []
    verdict, message = judge(row, options, words + (["--kernel", kernel] if kernel else []))
    name = f"{row['name']}:{kernel}" if kernel else row["name"]
    outcome = Outcome(row["suite"], name, verdict, message, time.monotonic() - start)
    if options.verbose:
        print(f"{outcome.seconds:7.2f} s {outcome.suite}/{outcome.name} {verdict} {message}",
              file=sys.stderr)
    return outcome


def compile_row(row: dict[str, str], options: argparse.Namespace) -> list[Outcome]:
    if not options.each_kernel:
        return [compile_source(row, options)]
    # The refusal of a name that no kernel can have lists those that there are.
    listed = re.search(r"the file has: (.*)",
                       launch(row, options, "--kernel", "?", "-o", os.devnull).stderr)
    return [compile_source(row, options, kernel)
            for kernel in (listed[1].split(", ") if listed else [""])]


def print_suites(outcomes: list[Outcome]) -> None:
    print("| Suite | Inputs | Compiled | Refused | Failed | Median s | Longest s | Total s |")
    print("| --- |" + " ---: |" * 7)
    suites = defaultdict(list)
    for outcome in outcomes:
        suites[outcome.suite].append(outcome)
    for suite, group in [*suites.items(), ("all", outcomes)]:
        verdicts = [outcome.verdict for outcome in group]
        counts = [len(group), *map(verdicts.count, ("compiled", "refused", "failed"))]
        times = [outcome.seconds for outcome in group if outcome.verdict == "compiled"] or [0]
        cells = [f"{figure:.2f}" for figure in (statistics.median(times), max(times), sum(times))]
        print("|", " | ".join([suite, *map(str, counts), *cells]), "|")


def print_messages(outcomes: list[Outcome]) -> None:
    """Messages that differ only in a quoted name count as one."""
    groups = defaultdict(list)
    for outcome in outcomes:
        if outcome.verdict != "compiled":
            groups[outcome.verdict, re.sub(r"'[^']*'", "'...'", outcome.message)].append(outcome)
    for (verdict, message), group in sorted(groups.items(), key=lambda item: -len(item[1])):
        print(f"\n{len(group)} {verdict}: {message}")
        for outcome in group:
            quoted = re.findall(r"'[^']*'", outcome.message)
            print(f"    {outcome.suite}/{outcome.name}", *quoted)


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--lanewise", type=Path,
                        default=Path(__file__).resolve().parent.parent / "build/bin/lanewise")
    parser.add_argument("--only", default="", metavar="TEXT", help="a part of SUITE/NAME")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--timeout", type=float, default=600, help="in seconds, for each source")
    parser.add_argument("--verbose", action="store_true", help="report each source when it is done")


def selected_rows(parser: argparse.ArgumentParser,
                  options: argparse.Namespace) -> list[dict[str, str]]:
    manifest = options.corpus / "manifest.tsv"
    if not manifest.is_file():
        parser.error(f"{manifest} does not exist")
    lines = manifest.read_text(encoding="utf-8-sig").splitlines()
    rows = [row for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
            if options.only in f"{row['suite']}/{row['name']}"]
    if not rows:
        parser.error("no source was selected")
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    add_corpus_arguments(parser)
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--each-kernel", action="store_true", help="compile and count each alone")
    parser.add_argument("--validate", metavar="ENV", help="run spirv-val with this --target-env")
    parser.add_argument("--build-on", metavar="DEVICE",
                        help="build each pipeline on the Vulkan device with this in its name")
    parser.add_argument("--without", metavar="A,B", help="SPIR-V capabilities to do without")
    options = parser.parse_args()
    if options.build_on is not None and options.target != "vulkan":
        parser.error("--build-on needs --target vulkan")
    rows = selected_rows(parser, options)

    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes: list[Outcome] = sum(pool.map(lambda row: compile_row(row, options), rows), [])
    print_suites(outcomes)
    print_messages(outcomes)
    return 1 if any(outcome.verdict == "failed" for outcome in outcomes) else 0


if __name__ == "__main__":
    sys.exit(main())
