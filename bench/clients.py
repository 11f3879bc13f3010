#!/usr/bin/env python3
"""Times builds, launches and other people's OpenCL programs on lanewise and on its peers.

Prints a Markdown table with each driver's best figure. The drivers take turns. A ratio above 1
means that lanewise is better than the best peer. The programs are Debian's clpeak, libclblast1,
hashcat and darktable.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

from cases import CASES
from run import HERE, Device, installed_peers, print_row

# A figure whose name ends in "/s" is better when it is larger.
Figures = dict[str, float]

# None of the drivers may find a build of an earlier turn.
NO_CACHES = {"LANEWISE_CACHE_MB": "0", "POCL_KERNEL_CACHE": "0",
             "MESA_SHADER_CACHE_DISABLE": "true"}

# The main benchmarks. bench-latency passes buffers, but no images.
SOURCES = [str(path) for path in sorted(HERE.glob("kernels/*.cl"))
           if path.stem in CASES and "image2d_t" not in path.read_text()]


class Session:
    """Runs programs on one driver, with a folder of its own for their caches."""

    def __init__(self, device: Device, folder: Path, build: Path) -> None:
        self.folder = folder / device.name
        self.folder.mkdir(parents=True, exist_ok=True)
        self.latency = str(build / "bin/bench-latency")
        self.environment = os.environ | device.environment | {
            "XDG_CACHE_HOME": str(self.folder), "XDG_DATA_HOME": str(self.folder)}

    def output(self, words: list[str], variables: dict[str, str] | None = None) -> str:
        return subprocess.check_output(words, cwd=self.folder, text=True, errors="replace",
                                       env=self.environment | (variables or {}),
                                       stderr=subprocess.DEVNULL)


def number(pattern: str, text: str) -> float:
    found = re.search(pattern, text, re.MULTILINE)
    if not found:
        raise ValueError(f"its output has no match for {pattern}")
    return float(found[1])


def builds(session: Session) -> Figures:
    command = [session.latency, *SOURCES]
    cold = list(map(float, session.output(command, NO_CACHES).split()))
    return {"first build of a process, ms": cold[0], "cold build, mean ms": statistics.mean(cold)}


def cached(session: Session) -> Figures:
    """Each file has a new process. The first turn fills the cache."""
    times = [float(session.output([session.latency, path])) for path in SOURCES]
    return {"cached build, mean ms": statistics.mean(times), "cached build, worst ms": max(times)}


def launch(session: Session) -> Figures:
    return {"empty launch, µs": float(session.output([session.latency]))}


def queues(session: Session) -> Figures:
    return {"two queues over one, launches/s": float(session.output([session.latency, "--queues"]))}


def clpeak(session: Session) -> Figures:
    text = session.output(["clpeak", "--compute-sp"])
    return {f"clpeak {kind}, GFLOP/s": number(rf"^ *{kind} *: ([0-9.]+)", text)
            for kind in ("float", "float4", "float16")}


def sgemm(session: Session) -> Figures:
    text = session.output([sys.executable, str(HERE / "sgemm.py")])
    return {"CLBlast sgemm, GFLOP/s": float(text)}


def hashcat(session: Session) -> Figures:
    # It refuses PoCL without --force.
    text = session.output("hashcat -b -m 1400 -D 1 --force --quiet --machine-readable".split())
    return {"hashcat 1400, MH/s": 1e-6 * number(r"^1:1400:.*:([0-9]+)$", text)}


def darktable(session: Session) -> Figures:
    """The time of its pipeline, for a picture of noise."""
    width, height = 3000, 2000
    (session.folder / "in.ppm").write_bytes(
        b"P6 %d %d 65535\n" % (width, height) + random.Random(1).randbytes(6 * width * height))
    core = ["--configdir", "dt", "--cachedir", "dt-cache", "--conf", "opencl=true"]
    # PoCL 3.1 does not find darktable's headers by itself.
    variables = {"POCL_EXTRA_BUILD_FLAGS": "-I/usr/share/darktable/kernels"}
    settings = session.folder / "dt/darktablerc"
    if not settings.exists():
        # It disables a processor on first sight, in the eighth field of the device's entry.
        session.output(["darktable-cltest", *core], variables)
        settings.write_text(re.sub(r"(?m)^(cldevice_v4_.*=(\S+ ){7})1", r"\g<1>0",
                                   settings.read_text()))
    (session.folder / "out.ppm").unlink(missing_ok=True)
    text = session.output(["darktable-cli", "in.ppm", "out.ppm", "--width", "1000", "--hq", "true",
                           "--core", *core, "-d", "opencl", "-d", "perf"], variables)
    if "on GPU" not in text:
        raise ValueError("darktable fell back to its own code")
    return {"darktable export, ms": 1e3 * number(r"pipeline processing took ([0-9.]+)", text)}


CLIENTS: dict[str, Callable[[Session], Figures]] = {
    client.__name__: client
    for client in (builds, cached, launch, queues, clpeak, sgemm, hashcat, darktable)
}


def measure(client: str, sessions: list[Session], rounds: int) -> bool:
    """Prints the client's rows, and tells whether it ran on lanewise, which comes first."""
    turns: dict[str, list[list[float]]] = {}
    for index, session in list(enumerate(sessions)) * rounds:
        try:
            for name, value in CLIENTS[client](session).items():
                turns.setdefault(name, [[] for _ in sessions])[index].append(value)
        except (OSError, ValueError, subprocess.CalledProcessError) as problem:
            print(f"{client} on {session.folder.name}: {problem}", file=sys.stderr)
    for name, columns in turns.items():
        power = 1 if name.endswith("/s") else -1
        best = [(max if power > 0 else min)(column) if column else None for column in columns]
        ours, *theirs = best
        ratios = [(ours / value)**power for value in theirs if ours and value]
        print_row([name, *("failed" if value is None else f"{value:.1f}" for value in best),
                   f"{min(ratios):.2f}" if ratios else ""])
    return any(len(columns[0]) == rounds for columns in turns.values())


def main() -> int:
    peers = {peer.name: peer for peer in installed_peers()}
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=HERE.parent / "build", metavar="DIR")
    parser.add_argument("--clients", nargs="+", choices=CLIENTS, default=list(CLIENTS))
    parser.add_argument("--peers", nargs="*", choices=peers, default=list(peers))
    parser.add_argument("--rounds", type=int, default=2, help="turns that each driver takes")
    parser.add_argument("--keep", metavar="DIR", help="keep the programs' caches there")
    options = parser.parse_args()

    build = options.build.resolve()
    devices = [Device("lanewise", [], {"OCL_ICD_VENDORS": str(build / "icd")})]
    devices += [peers[name] for name in options.peers]
    print_row(["", *(device.name for device in devices), "ratio"])
    print_row(["---"] + ["---:"] * (len(devices) + 1))
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(options.keep or temporary).resolve()
        sessions = [Session(device, folder, build) for device in devices]
        ran = [measure(client, sessions, options.rounds) for client in options.clients]
    return 0 if all(ran) else 1


if __name__ == "__main__":
    sys.exit(main())
