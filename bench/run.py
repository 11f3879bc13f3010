#!/usr/bin/env python3
"""Checks lanewise's results against other OpenCL drivers and times them side by side.

Prints a Markdown table. A time is the best of all warm launches, summed over a benchmark's
kernels, without building and copying. Each peer's column is its time over lanewise's. All go
through one host program, `lanewise run --on opencl`.
The exit status is 1 if any launch fails or any result differs.
"""

import argparse
import math
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from cases import CASES, Case, Launch
from compare import difference
from unseen import UNSEEN

HERE = Path(__file__).resolve().parent

# Each driver reads its own of these.
ONLY_AVX2 = {"LANEWISE_CPU": "haswell", "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2",
             "POCL_LLVM_CPU_NAME": "haswell", "POCL_KERNELLIB_NAME": "avx2"}


@dataclass
class Device:
    name: str
    flags: list[str]
    environment: dict[str, str] = field(default_factory=dict)


def installed_peers() -> list[Device]:
    """Each PEERS_DIR/icd/NAME/env holds a driver's variables. Without any, the system's drivers."""
    folder = Path(os.environ.get("PEERS_DIR", Path.home() / ".cache/lanewise-peers"))
    settings = {path.parent.name: dict(word.split("=", 1) for word in shlex.split(path.read_text()))
                for path in sorted(folder.glob("icd/*/env"))}
    drivers = {name: env for name, env in settings.items() if "OCL_ICD_VENDORS" in env} or {
        path.stem: {"OCL_ICD_VENDORS": str(path)}
        for path in sorted(Path("/etc/OpenCL/vendors").glob("*.icd"))}
    return [Device(name, ["--on", "opencl"], env) for name, env in drivers.items()]


class Trial:
    """One benchmark on one device. Buffers pass from launch to launch as files."""

    def __init__(self, name: str, case: Case, device: Device, folder: Path) -> None:
        self.device = device
        self.failure: str | None = None
        self.results: dict[str, Path] = {}
        self.commands: list[tuple[list[str], list[str]]] = []
        self.best = [math.inf] * len(case.launches)
        buffers = {buffer: f"@{folder / buffer}" if isinstance(first, bytes) else first
                   for buffer, first in case.buffers.items()}
        for step, launch in enumerate(case.launches):
            words = [str(HERE / "kernels" / f"{name}.cl"), *flags_of(launch, buffers)]
            outputs = []
            for parameter in launch.writes:
                path = folder / f"{device.name}.{step}.{parameter}"
                outputs += ["--out", f"{parameter}={path}"]
                self.results[f"'{parameter}' of {launch.kernel} (launch {step + 1})"] = path
                if launch.arguments[parameter] in buffers:
                    buffers[str(launch.arguments[parameter])] = f"@{path}"
            self.commands.append((words, outputs))

    def run(self, options: argparse.Namespace, save: bool) -> None:
        for step, (words, outputs) in enumerate(self.commands):
            if self.failure:
                return
            command = [options.lanewise, "run", *words, *self.device.flags, "--repeat",
                       str(options.repeat), *(outputs if save else [])]
            if options.verbose:
                print(shlex.join(command), file=sys.stderr)
            done = subprocess.run(command, env=os.environ | self.device.environment,
                                  stderr=subprocess.PIPE, text=True, errors="replace")
            time = re.search(r"^best ([0-9.]+) ms", done.stderr, re.MULTILINE)
            if done.returncode != 0 or not time:
                self.failure = f"exit status {done.returncode}: {done.stderr.strip()}"
            else:
                self.best[step] = min(self.best[step], float(time[1]))

    def check(self, ours: "Trial", case: Case) -> None:
        for label, path in self.results.items():
            if self.failure or ours.failure:
                return
            if text := difference(ours.results[label].read_bytes(), path.read_bytes(),
                                  case.tolerance, case.outliers):
                self.failure = f"{label}: {text}"


def flags_of(launch: Launch, buffers: dict[str, str]) -> list[str]:
    words = ["--kernel", launch.kernel, "--global", ",".join(map(str, launch.global_size))]
    if launch.local_size:
        words += ["--local", ",".join(map(str, launch.local_size))]
    for parameter, value in launch.arguments.items():
        words += ["--arg", f"{parameter}={buffers.get(str(value), value)}"]
    return words


def measure(name: str, case: Case, devices: list[Device], options: argparse.Namespace,
            folder: Path) -> list[float | None]:
    """The time on each device, or None where it failed or differs from the first."""
    folder.mkdir(parents=True, exist_ok=True)
    for buffer, first in case.buffers.items():
        if isinstance(first, bytes):
            (folder / buffer).write_bytes(first)
    trials = [Trial(name, case, device, folder) for device in devices]
    for number in range(options.rounds):
        for trial in reversed(trials) if number % 2 else trials:
            trial.run(options, save=number == 0)
    for trial in trials[1:]:
        trial.check(trials[0], case)
    for trial in trials:
        if trial.failure:
            print(f"{name} on {trial.device.name}: {trial.failure}", file=sys.stderr)
    return [None if trial.failure else sum(trial.best) for trial in trials]


def print_row(cells: list[str]) -> None:
    print(f"| {cells[0]:14} | " + " | ".join(f"{cell:>11}" for cell in cells[1:]) + " |",
          flush=True)


def print_table(names: list[str], devices: list[Device], options: argparse.Namespace) -> bool:
    peers = [peer.name for peer in devices[1:]]
    header = ["Kernel", "Tolerance", "lanewise ms", *peers, "best peer"]
    print_row(header)
    print_row(["---"] + ["---:"] * (len(header) - 1))
    columns: list[list[float]] = [[] for _ in header[3:]]
    passed = True
    for name in names:
        case = (CASES | UNSEEN)[name](0 if options.small else 1)
        case.tolerance = float(dict(options.tolerance).get(name, case.tolerance))
        with tempfile.TemporaryDirectory() as temporary:
            ours, *theirs = measure(name, case, devices, options,
                                    Path(options.keep or temporary) / name)
        passed = passed and None not in (ours, *theirs)
        tolerance = f"{case.tolerance:.0e}" if case.tolerance else "exact"
        if case.outliers:
            tolerance += f" for {1 - case.outliers:.2%}"
        cells = [name, tolerance, "failed" if ours is None else f"{ours:.2f}"]
        for time, column in zip([*theirs, min(filter(None, theirs), default=0)], columns):
            cells.append("failed" if time is None else "")
            if ours and time:
                column.append(time / ours)
                cells[-1] = f"{column[-1]:.2f}"
        print_row(cells)

    means = [f"{statistics.geometric_mean(column):.2f}" if column else "" for column in columns]
    print_row(["Geometric mean", "", "", *(
        f"{mean} of {len(column)}" if 0 < len(column) < len(names) else mean
        for mean, column in zip(means, columns))])
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lanewise", default=str(HERE.parent / "build/bin/lanewise"))
    parser.add_argument("--kernels", default="", help="names, with commas; default all")
    parser.add_argument("--peers", default="",
                        help="names, with commas, or interp, or none; default all installed")
    parser.add_argument("--flags", default="",
                        help="for lanewise alone, in place of its driver: --flags='--width 8'")
    parser.add_argument("--rounds", type=int, default=2, help="turns that each device takes")
    parser.add_argument("--repeat", type=int, default=7, help="launches in each turn")
    parser.add_argument("--tolerance", metavar="KERNEL=ERROR", action="append", default=[],
                        type=lambda text: text.split("=", 1), help="in place of the kernel's own")
    parser.add_argument("--avx2", action="store_true", help="hold all drivers to AVX2")
    parser.add_argument("--small", action="store_true", help="sizes for the interpreter")
    parser.add_argument("--keep", metavar="DIR", help="leave the inputs and results there")
    parser.add_argument("--verbose", action="store_true", help="print each command")
    options = parser.parse_args()
    if min(options.rounds, options.repeat) < 1:
        parser.error("--rounds and --repeat must be positive")

    def select(text: str, known: list[str], what: str) -> list[str]:
        names = text.replace(",", " ").split()
        if unknown := [name for name in names if name not in known]:
            parser.error(f"no {what} is named '{unknown[0]}'; there are {', '.join(known)}")
        return names

    installed = installed_peers()
    peers = {peer.name: [peer] for peer in installed}
    peers |= {"interp": [Device("interp", ["--on", "interp"])], "none": []}
    chosen = select(options.peers, list(peers), "peer") or [peer.name for peer in installed]
    driver = {"OCL_ICD_VENDORS": str(Path(options.lanewise).resolve().parent.parent / "icd")}
    devices = [Device("lanewise", shlex.split(options.flags)) if options.flags
               else Device("lanewise", ["--on", "opencl"], driver)]
    devices += [peer for name in chosen for peer in peers[name]]
    for device in devices if options.avx2 else []:
        device.environment |= ONLY_AVX2
    names = select(options.kernels, [*CASES, *UNSEEN], "kernel") or [*CASES, *UNSEEN]
    return 0 if print_table(names, devices, options) else 1


if __name__ == "__main__":
    sys.exit(main())
