"""The benchmarks: for each file in kernels/, its buffers, its launches and how results compare.

Each function takes a multiple of its usual size, or 0 for one that the interpreter runs at once.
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


def saxpy(scale: int) -> Case:
    n = 10_000_000 * scale if scale else 1000
    return Case([Launch("saxpy", (padded(n, 256),), None,
                        dict(x=f"random:{n}", y=f"random:{n}", a=2.5, n=n), ["y"])],
                tolerance=1e-6)


def matmul(scale: int) -> Case:
    n = round(512 * scale ** 0.5) if scale else 24
    return Case([Launch("matmul", (padded(n, 16),) * 2, (16, 16),
                        dict(a=f"random:{n * n}", b=f"random:{n * n}", c=f"zeros:{n * n}", n=n),
                        ["c"])],
                tolerance=1e-5)


def reduce(scale: int) -> Case:
    n, groups = (4_000_000 * scale, 8192) if scale else (2000, 3)

    def step(source: str, target: str, count: int, groups: int) -> Launch:
        return Launch("reduce", (256 * groups,), (256,),
                      {"in": source, "out": target, "scratch": "local:1024", "n": count}, ["out"])

    return Case([step(f"random:{n}", "partial", n, groups), step("partial", "zeros:1", groups, 1)],
                dict(partial=f"zeros:{groups}"), tolerance=1e-5)


def scan(scale: int) -> Case:
    n, local = (1_000_000 * scale, 512) if scale else (1500, 32)
    blocks = padded(n, 2 * local) // (2 * local)
    temp = f"local:{8 * local}"
    return Case([Launch("scan_blocks", (blocks * local,), (local,),
                        dict(data="data", totals="totals", temp=temp, n=n), ["data", "totals"]),
                 Launch("scan_blocks", (local,), (local,),
                        dict(data="totals", totals="zeros:1", temp=temp, n=blocks), ["data"]),
                 Launch("add_totals", (blocks * local,), (local,),
                        dict(data="data", totals="totals", n=n), ["data"])],
                dict(data=f"random:{n}", totals=f"zeros:{blocks}"))


def stencil(scale: int) -> Case:
    width, height = (3000, 2000 * scale) if scale else (40, 20)
    size = f"{width}x{height}"
    return Case([Launch("stencil", (padded(width, 16), padded(height, 16)), (16, 16),
                        {"in": f"random:{size}", "out": f"zeros:{size}", "width": width,
                         "height": height, "rate": 0.2}, ["out"])],
                tolerance=1e-6)


def convolution(scale: int) -> Case:
    width, height = (1280, 720 * scale) if scale else (40, 10)
    size = f"{width}x{height}"
    return Case([Launch("convolution", (width, height), None,
                        {"in": f"random:{size}", "out": f"zeros:{size}", "weights": "random:49",
                         "width": width, "height": height, "radius": 3}, ["out"])],
                tolerance=1e-5)


def nbody(scale: int) -> Case:
    n, local = (4096 * scale, 256) if scale else (64, 32)
    return Case([Launch("nbody", (n,), (local,),
                        dict(bodies=f"random:{n}", acceleration=f"zeros:{n}",
                             tile=f"local:{16 * local}", n=n, softening=0.01), ["acceleration"])],
                tolerance=1e-4)


def blackscholes(scale: int) -> Case:
    n = 2_000_000 * scale if scale else 300
    return Case([Launch("blackscholes", (padded(n, 128),), (128,),
                        dict(spots=f"random:{n}", strikes=f"random:{n}", times=f"random:{n}",
                             calls=f"zeros:{n}", puts=f"zeros:{n}", rate=0.02, volatility=0.3, n=n),
                        ["calls", "puts"])],
                tolerance=1e-4)


def fourier(scale: int) -> Case:
    n, count = (32768 * scale, 512) if scale else (100, 16)
    return Case([Launch("fourier", (padded(n, 64),), None,
                        dict(x=f"random:{n}", y=f"random:{n}", z=f"random:{n}",
                             samples=f"random:{count}", out=f"zeros:{n}", count=count, n=n),
                        ["out"])],
                tolerance=1e-3)


def mandelbrot(scale: int) -> Case:
    width, height, limit = (1280, 960 * scale, 256) if scale else (40, 24, 32)
    return Case([Launch("mandelbrot", (width, height), None,
                        dict(counts=f"zeros:{width}x{height}", width=width, height=height,
                             step=3.2 / width, limit=limit), ["counts"])])


def raymarch(scale: int) -> Case:
    width, height = (400, 304 * scale) if scale else (20, 12)
    # At a silhouette or a shadow's edge, the last bit decides whether a ray hits.
    return Case([Launch("raymarch", (padded(width, 8), padded(height, 8)), (8, 8),
                        dict(pixels=f"zeros:{width}x{height}", width=width, height=height),
                        ["pixels"])],
                tolerance=2e-3, outliers=1e-4)


def bvh(scale: int) -> Case:
    n, leaves, reach = (30_000 * scale, 16384, 0.02) if scale else (100, 200, 0.1)
    return Case([Launch("bvh", (padded(n, 64),), (64,),
                        dict(nodes="nodes", queries=f"random:{n}", hits=f"zeros:{n}", reach=reach,
                             n=n), ["hits"])],
                dict(nodes=inputs.box_tree(leaves)))


def spmv(scale: int) -> Case:
    rows = 300_000 * scale if scale else 200
    starts, columns = inputs.sparse_pattern(rows)
    return Case([Launch("spmv", (padded(rows, 128),), (128,),
                        dict(row_starts="starts", columns="columns",
                             values=f"random:{len(columns) // 4}", x=f"random:{rows}",
                             y=f"zeros:{rows}", rows=rows), ["y"])],
                dict(starts=starts, columns=columns), tolerance=1e-5)


def histogram(scale: int) -> Case:
    n, groups = (4_000_000 * scale, 256) if scale else (3000, 2)
    return Case([Launch("histogram", (256 * groups,), (256,),
                        dict(data=f"random:{n}", bins="zeros:256", n=n), ["bins"])])


def bitonic(scale: int) -> Case:
    n, local = (scale << 19, 256) if scale else (256, 32)
    return Case([Launch("bitonic", (n // 2,), (local,),
                        dict(keys=f"random:{n}", block=f"local:{8 * local}"), ["keys"])])


def sha256(scale: int) -> Case:
    n = 250_000 * scale if scale else 40
    return Case([Launch("sha256", (padded(n, 64),), None,
                        dict(blocks=f"random:{16 * n}", digests=f"zeros:{8 * n}", n=n),
                        ["digests"])])


def particles(scale: int) -> Case:
    n = 1_000_000 * scale if scale else 300
    return Case([Launch("particles", (padded(n, 256),), (256,),
                        dict(all="particles", gravity="0,-9.8,0,0", dt=0.016, n=n), ["all"])],
                dict(particles=inputs.particles(n)), tolerance=1e-5)


def lights(scale: int) -> Case:
    size, count = (16 * round(64 * scale ** 0.5), 32) if scale else (32, 8)
    return Case([Launch("lights", (size, size), (16, 16),
                        dict(depths="depths", lamps=f"random:{count}",
                             brightness=f"zeros:{size}x{size}", count=count, width=size,
                             height=size), ["brightness"])],
                dict(depths=inputs.depth_map(size)), tolerance=1e-4)


def picture(kernel: str, scale: int, **arguments: str | float) -> Case:
    """From 8 bits a channel, as pictures are stored, to floats."""
    width, height = (1920, 1080 * scale) if scale else (40, 12)
    size = f"{width}x{height}"
    return Case([Launch(kernel, (width, height), None,
                        {"in": f"rgba8:random:{size}", "out": f"rgba32f:zeros:{size}", **arguments},
                        ["out"])],
                tolerance=1e-5)


def bilinear(scale: int) -> Case:
    # Each product is exact, so that all devices sample the same points.
    return picture("bilinear", scale, step="0.796875,0.265625")


def nearest(scale: int) -> Case:
    return picture("nearest", scale, amount=0.5)


CASES: dict[str, Callable[[int], Case]] = {
    case.__name__: case
    for case in (saxpy, matmul, reduce, scan, stencil, convolution, nbody, blackscholes, fourier,
                 mandelbrot, raymarch, bvh, spmv, histogram, bitonic, sha256, particles, lights,
                 bilinear, nearest)
}
