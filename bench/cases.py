"""The benchmarks: for each file in kernels/, its buffers, its launches and how results compare.

Each function takes `small`, which asks for a size that the interpreter runs in a moment.
"""

from dataclasses import dataclass, field
from typing import Callable

import inputs


@dataclass
class Launch:
    kernel: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    # A value as `--arg` takes it, or the name of one of the case's buffers.
    arguments: dict[str, str | float]
    # The parameters whose buffers the launch changes.
    writes: list[str]


@dataclass
class Case:
    launches: list[Launch]
    # First contents: bytes, or a value as `--arg` takes it.
    buffers: dict[str, str | bytes] = field(default_factory=dict)
    # Results are floats that may differ by this much times max(1, |value|). 0 asks for equal bits.
    tolerance: float = 0
    # The share of floats that may differ by more.
    outliers: float = 0


def padded(size: int, multiple: int) -> int:
    return -(-size // multiple) * multiple


def saxpy(small: bool) -> Case:
    n = 1000 if small else 10_000_000
    return Case([Launch("saxpy", (padded(n, 256),), None,
                        dict(x=f"random:{n}", y=f"random:{n}", a=2.5, n=n), ["y"])],
                tolerance=1e-6)


def matmul(small: bool) -> Case:
    n = 24 if small else 512
    return Case([Launch("matmul", (padded(n, 16),) * 2, (16, 16),
                        dict(a=f"random:{n * n}", b=f"random:{n * n}", c=f"zeros:{n * n}", n=n),
                        ["c"])],
                tolerance=1e-5)


def reduce(small: bool) -> Case:
    n, groups = (2000, 3) if small else (4_000_000, 8192)

    def step(source: str, target: str, count: int, groups: int) -> Launch:
        return Launch("reduce", (256 * groups,), (256,),
                      {"in": source, "out": target, "scratch": "local:1024", "n": count}, ["out"])

    return Case([step(f"random:{n}", "partial", n, groups), step("partial", "zeros:1", groups, 1)],
                dict(partial=f"zeros:{groups}"), tolerance=1e-5)


def scan(small: bool) -> Case:
    n, local = (1500, 32) if small else (1_000_000, 512)
    blocks = padded(n, 2 * local) // (2 * local)
    temp = f"local:{8 * local}"
    return Case([Launch("scan_blocks", (blocks * local,), (local,),
                        dict(data="data", totals="totals", temp=temp, n=n), ["data", "totals"]),
                 Launch("scan_blocks", (local,), (local,),
                        dict(data="totals", totals="zeros:1", temp=temp, n=blocks), ["data"]),
                 Launch("add_totals", (blocks * local,), (local,),
                        dict(data="data", totals="totals", n=n), ["data"])],
                dict(data=f"random:{n}", totals=f"zeros:{blocks}"))


def stencil(small: bool) -> Case:
    width, height = (40, 20) if small else (3000, 2000)
    size = f"{width}x{height}"
    return Case([Launch("stencil", (padded(width, 16), padded(height, 16)), (16, 16),
                        {"in": f"random:{size}", "out": f"zeros:{size}", "width": width,
                         "height": height, "rate": 0.2}, ["out"])],
                tolerance=1e-6)


def convolution(small: bool) -> Case:
    width, height = (40, 10) if small else (1280, 720)
    size = f"{width}x{height}"
    return Case([Launch("convolution", (width, height), None,
                        {"in": f"random:{size}", "out": f"zeros:{size}", "weights": "random:49",
                         "width": width, "height": height, "radius": 3}, ["out"])],
                tolerance=1e-5)


def nbody(small: bool) -> Case:
    n, local = (64, 32) if small else (4096, 256)
    return Case([Launch("nbody", (n,), (local,),
                        dict(bodies=f"random:{n}", acceleration=f"zeros:{n}",
                             tile=f"local:{16 * local}", n=n, softening=0.01), ["acceleration"])],
                tolerance=1e-4)


def blackscholes(small: bool) -> Case:
    n = 300 if small else 2_000_000
    return Case([Launch("blackscholes", (padded(n, 128),), (128,),
                        dict(spots=f"random:{n}", strikes=f"random:{n}", times=f"random:{n}",
                             calls=f"zeros:{n}", puts=f"zeros:{n}", rate=0.02, volatility=0.3, n=n),
                        ["calls", "puts"])],
                tolerance=1e-4)


def fourier(small: bool) -> Case:
    n, count = (100, 16) if small else (32768, 512)
    return Case([Launch("fourier", (padded(n, 64),), None,
                        dict(x=f"random:{n}", y=f"random:{n}", z=f"random:{n}",
                             samples=f"random:{count}", out=f"zeros:{n}", count=count, n=n),
                        ["out"])],
                tolerance=1e-3)


def mandelbrot(small: bool) -> Case:
    width, height, limit = (40, 24, 32) if small else (1280, 960, 256)
    return Case([Launch("mandelbrot", (width, height), None,
                        dict(counts=f"zeros:{width}x{height}", width=width, height=height,
                             step=3.2 / width, limit=limit), ["counts"])])


def raymarch(small: bool) -> Case:
    width, height = (20, 12) if small else (400, 304)
    # At a silhouette or a shadow's edge, the last bit decides whether a ray hits.
    return Case([Launch("raymarch", (padded(width, 8), padded(height, 8)), (8, 8),
                        dict(pixels=f"zeros:{width}x{height}", width=width, height=height),
                        ["pixels"])],
                tolerance=2e-3, outliers=1e-4)


def bvh(small: bool) -> Case:
    n, leaves, reach = (100, 200, 0.1) if small else (30_000, 16384, 0.02)
    return Case([Launch("bvh", (padded(n, 64),), (64,),
                        dict(nodes="nodes", queries=f"random:{n}", hits=f"zeros:{n}", reach=reach,
                             n=n), ["hits"])],
                dict(nodes=inputs.box_tree(leaves)))


def spmv(small: bool) -> Case:
    rows = 200 if small else 300_000
    starts, columns = inputs.sparse_pattern(rows)
    return Case([Launch("spmv", (padded(rows, 128),), (128,),
                        dict(row_starts="starts", columns="columns",
                             values=f"random:{len(columns) // 4}", x=f"random:{rows}",
                             y=f"zeros:{rows}", rows=rows), ["y"])],
                dict(starts=starts, columns=columns), tolerance=1e-5)


def histogram(small: bool) -> Case:
    n, groups = (3000, 2) if small else (4_000_000, 256)
    return Case([Launch("histogram", (256 * groups,), (256,),
                        dict(data=f"random:{n}", bins="zeros:256", n=n), ["bins"])])


def bitonic(small: bool) -> Case:
    n, local = (256, 32) if small else (1 << 19, 256)
    return Case([Launch("bitonic", (n // 2,), (local,),
                        dict(keys=f"random:{n}", block=f"local:{8 * local}"), ["keys"])])


def sha256(small: bool) -> Case:
    n = 40 if small else 250_000
    return Case([Launch("sha256", (padded(n, 64),), None,
                        dict(blocks=f"random:{16 * n}", digests=f"zeros:{8 * n}", n=n),
                        ["digests"])])


def particles(small: bool) -> Case:
    n = 300 if small else 1_000_000
    return Case([Launch("particles", (padded(n, 256),), (256,),
                        dict(all="particles", gravity="0,-9.8,0,0", dt=0.016, n=n), ["all"])],
                dict(particles=inputs.particles(n)), tolerance=1e-5)


def lights(small: bool) -> Case:
    size, count = (32, 8) if small else (1024, 32)
    return Case([Launch("lights", (size, size), (16, 16),
                        dict(depths="depths", lamps=f"random:{count}",
                             brightness=f"zeros:{size}x{size}", count=count, width=size,
                             height=size), ["brightness"])],
                dict(depths=inputs.depth_map(size)), tolerance=1e-4)


def picture(kernel: str, small: bool, **arguments: str | float) -> Case:
    """From 8 bits a channel, as pictures are stored, to floats."""
    width, height = (40, 12) if small else (1920, 1080)
    size = f"{width}x{height}"
    return Case([Launch(kernel, (width, height), None,
                        {"in": f"rgba8:random:{size}", "out": f"rgba32f:zeros:{size}", **arguments},
                        ["out"])],
                tolerance=1e-5)


def bilinear(small: bool) -> Case:
    # Each product is exact, so that all devices sample the same points.
    return picture("bilinear", small, step="0.796875,0.265625")


def nearest(small: bool) -> Case:
    return picture("nearest", small, amount=0.5)


CASES: dict[str, Callable[[bool], Case]] = {
    case.__name__: case
    for case in (saxpy, matmul, reduce, scan, stencil, convolution, nbody, blackscholes, fourier,
                 mandelbrot, raymarch, bvh, spmv, histogram, bitonic, sha256, particles, lights,
                 bilinear, nearest)
}
