#!/usr/bin/env python3
"""Times the kernels of any OpenCL program on lanewise and on its peers, by profiling events.

    programs.py -- clpeak --compute-sp
    programs.py --list FILE --json peers.json
    programs.py --list FILE --against peers.json --kernels

A line of the list has a name, a folder (relative to the list) and a command for the shell:

    blur  imaging/bin  ./blur --size 2048 | grep -q PASSED

Prints a Markdown table. The drivers take turns, and a program's time is the sum over its launches
in its best round. Each peer's column is its time over lanewise's. The exit status is 1 if a
program fails on lanewise.
"""

import argparse
import json
import os
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from run import HERE, ONLY_AVX2, Device, installed_peers, print_row

OURS = "lanewise"


@dataclass
class Program:
    name: str
    folder: Path
    command: str


class Kernel(TypedDict):
    """All launches of a kernel. The shape is that of the launches which took longest in all."""
    ms: float
    launches: int
    shape: str


class Turn(TypedDict):
    """One run of a program on one driver."""
    ms: float
    wall_seconds: float
    kernels: dict[str, Kernel]


# A program's best turn on each driver, or None where it failed.
Turns = dict[str, Turn | None]


class Failure(Exception):
    """Says why a run of a program gave no times."""


def read_list(path: Path) -> list[Program]:
    programs = []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        words = line.split(maxsplit=2)
        if not words or words[0].startswith("#"):
            continue
        if len(words) < 3:
            raise ValueError(f"{path}:{number}: a line needs a name, a folder and a command")
        programs.append(Program(words[0], path.parent / words[1], words[2]))
    return programs


def read_kernels(text: str) -> dict[str, Kernel]:
    """Reads what KernelTimes.cpp writes."""
    rows = [line.split() for line in text.splitlines()]
    if not rows:
        raise Failure("it launched no kernel")
    if failed := [row[0] for row in rows if row[-1] == "failed"]:
        raise Failure(f"a launch of {failed[0]} failed")
    kernels: dict[str, Kernel] = {}
    for name, size, local, launches, nanoseconds in sorted(rows, key=lambda row: -int(row[-1])):
        kernel = kernels.setdefault(name, Kernel(ms=0, launches=0, shape=f"{size} / {local}"))
        kernel["ms"] += int(nanoseconds) / 1e6
        kernel["launches"] += int(launches)
    return kernels


def run(program: Program, device: Device, timeout: float) -> Turn:
    with tempfile.NamedTemporaryFile("r") as times, tempfile.TemporaryFile() as output:
        environment = os.environ | device.environment | {"KERNEL_TIMES_FILE": times.name}
        start = time.monotonic()
        process = subprocess.Popen(["bash", "-o", "pipefail", "-c", program.command],
                                   cwd=program.folder, env=environment, start_new_session=True,
                                   stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        try:
            status = process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise Failure(f"it ran for more than {timeout:g} s") from None
        finally:
            # The shell's children must not run on into the next driver's turn.
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if status != 0:
            output.seek(0)
            last_lines = output.read().decode(errors="replace").splitlines()[-5:]
            raise Failure("\n  ".join([f"exit status {status}", *last_lines]))
        kernels = read_kernels(times.read())
        return Turn(ms=sum(kernel["ms"] for kernel in kernels.values()),
                    wall_seconds=time.monotonic() - start, kernels=kernels)


def measure(program: Program, devices: list[Device], options: argparse.Namespace) -> Turns:
    """A program that fails in any round has failed on that driver."""
    turns: dict[str, list[Turn]] = {device.name: [] for device in devices}
    for number in range(options.rounds):
        for device in reversed(devices) if number % 2 else devices:
            try:
                if device.name in turns:
                    turns[device.name].append(run(program, device, options.timeout))
            except (Failure, OSError) as problem:
                print(f"{program.name} on {device.name}: {problem}", file=sys.stderr)
                del turns[device.name]
    best = {name: min(rounds, key=lambda turn: turn["ms"]) for name, rounds in turns.items()}
    return {device.name: best.get(device.name) for device in devices}


def ratios_of(ours: float | None, theirs: list[float | None]) -> list[float | None]:
    """Each peer's time over ours, and then the best peer's."""
    best = min(filter(None, theirs), default=None)
    return [peer / ours if ours and peer else None for peer in [*theirs, best]]


def spell(value: float | None, otherwise: str = "") -> str:
    return otherwise if value is None else f"{value:.2f}"


def print_header(labels: list[str], peers: list[str]) -> None:
    header = [*labels, "lanewise ms", *peers, "best peer"]
    print_row(header)
    print_row(["---"] + ["---:"] * (len(header) - 1))


def print_program(name: str, turns: Turns, peers: list[str]) -> list[float | None]:
    """Returns the ratios in the row."""
    ours, *theirs = [turn["ms"] if turn else None for turn in map(turns.get, [OURS, *peers])]
    ratios = ratios_of(ours, theirs)
    failed = ["failed" if peer in turns and not turns[peer] else "" for peer in peers]
    print_row([name, spell(ours, "failed"), *map(spell, ratios, [*failed, ""])])
    return ratios


def print_summary(rows: list[list[float | None]]) -> None:
    columns = [[ratio for ratio in column if ratio] for column in zip(*rows)]
    print_row(["Geometric mean", "", *(
        spell(statistics.geometric_mean(column)) +
        (f" of {len(column)}" if len(column) < len(rows) else "") if column else ""
        for column in columns)])
    print_row(["Range", "", *(f"{min(column):.2f} to {max(column):.2f}" if column else ""
                              for column in columns)])


def print_kernels(results: dict[str, Turns], peers: list[str]) -> None:
    print()
    print_header(["Kernel", "Launches", "Global / local"], peers)
    for program, turns in results.items():
        ours, *theirs = [turn["kernels"] if turn else {} for turn in map(turns.get, [OURS, *peers])]
        for name, kernel in sorted(ours.items(), key=lambda item: -item[1]["ms"]):
            times = [kernels[name]["ms"] if name in kernels else None for kernels in theirs]
            print_row([f"{program}: {name}", str(kernel["launches"]), kernel["shape"],
                       *map(spell, [kernel["ms"], *ratios_of(kernel["ms"], times)])])


def parse_options() -> argparse.Namespace:
    """Also reads the files that the options name, into `programs` and `saved`."""
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", nargs="*", help="one program and its arguments, after --")
    parser.add_argument("--list", type=Path, metavar="FILE", help="a program on each line")
    parser.add_argument("--only", default="", metavar="NAMES", help="of the list, with commas")
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", metavar="DIR",
                        help="the build of lanewise to time")
    parser.add_argument("--layer", type=Path, metavar="FILE",
                        help="libbench-kernel-times.so; default the one of the build")
    parser.add_argument("--peers", default="",
                        help="names, with commas, or none; default all installed")
    parser.add_argument("--rounds", type=int, default=2, help="turns that each driver takes")
    parser.add_argument("--timeout", type=float, default=120, help="seconds for each turn")
    parser.add_argument("--avx2", action="store_true", help="hold all drivers to AVX2")
    parser.add_argument("--kernels", action="store_true", help="add a table of the kernels")
    parser.add_argument("--keep", metavar="DIR", help="keep the drivers' caches there")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the times there")
    parser.add_argument("--against", type=Path, metavar="FILE",
                        help="run only lanewise, and take the peers' times from a saved file")
    options = parser.parse_args()
    if bool(options.command) == bool(options.list):
        parser.error("give either a command or --list")
    if options.rounds < 1:
        parser.error("--rounds must be positive")
    options.layer = options.layer or options.build / "lib/libbench-kernel-times.so"
    if not options.layer.is_file():
        parser.error(f"there is no {options.layer}")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"there is no folder {options.json.parent}")
    command = shlex.join(options.command)
    try:
        programs = read_list(options.list) if options.list else [
            Program(command, Path.cwd(), command)]
        options.saved = json.loads(options.against.read_text()) if options.against else {}
    except (OSError, ValueError) as problem:
        parser.error(str(problem))

    def select(text: str, known: list[str], what: str) -> list[str]:
        names = text.replace(",", " ").split()
        if unknown := [name for name in names if name not in known]:
            parser.error(f"no {what} is named '{unknown[0]}'; there are {', '.join(known)}")
        return names or known

    names = select(options.only, [program.name for program in programs], "program")
    options.programs = [program for program in programs if program.name in names]
    peers = (sorted({name for turns in options.saved.values() for name in turns} - {OURS})
             if options.against else [peer.name for peer in installed_peers()])
    options.peers = [] if options.peers == "none" else select(options.peers, peers, "peer")
    return options


def devices_of(options: argparse.Namespace, caches: Path) -> list[Device]:
    devices = [Device(OURS, [], {"OCL_ICD_VENDORS": str(options.build.resolve() / "icd")})]
    if not options.against:
        devices += [peer for peer in installed_peers() if peer.name in options.peers]
    for device in devices:
        cache = caches / (device.name + ("-avx2" if options.avx2 else ""))
        cache.mkdir(parents=True, exist_ok=True)
        device.environment |= {"OPENCL_LAYERS": str(options.layer.resolve()),
                               "XDG_CACHE_HOME": str(cache), "LANEWISE_CACHE_DIR": str(cache),
                               "POCL_CACHE_DIR": str(cache), **(ONLY_AVX2 if options.avx2 else {})}
    return devices


def main() -> int:
    options = parse_options()
    results: dict[str, Turns] = {}
    rows = []
    print_header(["Program"], options.peers)
    with tempfile.TemporaryDirectory() as temporary:
        devices = devices_of(options, Path(options.keep or temporary).resolve())
        for program in options.programs:
            turns = options.saved.get(program.name, {}) | measure(program, devices, options)
            results[program.name] = turns
            rows.append(print_program(program.name, turns, options.peers))
            if options.json:
                options.json.write_text(json.dumps(options.saved | results, indent=1) + "\n")
    print_summary(rows)
    if options.kernels:
        print_kernels(results, options.peers)
    return 0 if all(turns[OURS] for turns in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
