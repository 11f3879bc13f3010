"""More benchmarks, in the form of cases.py, written without looking at the compiler."""

import itertools
import random
from array import array
from typing import Callable

from cases import Case, Launch, padded


def table_and_keys(size: int, count: int) -> tuple[bytes, bytes]:
    """A table that strictly rises, and keys in no order, about half of which are in it."""
    rng = random.Random(5)
    table = array("I", itertools.accumulate(rng.choices((1, 2, 3), k=size)))
    return table.tobytes(), array("I", rng.choices(range(table[-1] + 1), k=count)).tobytes()


def crystal(side: int) -> tuple[bytes, bytes, bytes]:
    """Atoms near the sites of a cubic lattice, their numbers of neighbours, and up to 80 each."""
    rng = random.Random(6)
    wide = side + 4
    positions, sites = array("f"), []
    for z, y, x in itertools.product(range(side), repeat=3):
        positions.extend([1.1 * axis + rng.uniform(-0.1, 0.1) for axis in (x, y, z)] + [1.0])
        sites.append((z * wide + y) * wide + x)
    atoms = {site: atom for atom, site in enumerate(sites)}
    steps = [(z * wide + y) * wide + x for z, y, x in itertools.product(range(-2, 3), repeat=3)
             if 0 < x * x + y * y + z * z <= 6]
    lists = [[atoms[site + step] for step in steps if site + step in atoms] for site in sites]
    neighbours = array("i")
    for rank in itertools.zip_longest(*lists, fillvalue=0):
        neighbours.extend(rank)
    return positions.tobytes(), array("i", map(len, lists)).tobytes(), neighbours.tobytes()


def transpose(scale: int) -> Case:
    width, height = (2500, 1800 * scale) if scale else (50, 35)
    n = width * height
    return Case([Launch("transpose", (padded(width, 32), padded(height, 32) // 4), (32, 8),
                        {"in": f"random:{n}", "out": f"zeros:{n}", "width": width,
                         "height": height}, ["out"])])


def kmeans(scale: int) -> Case:
    n, clusters, features = (150_000 * scale, 32, 16) if scale else (100, 5, 4)
    return Case([Launch("kmeans", (padded(n, 128),), (128,),
                        dict(points=f"random:{n * features}",
                             centroids=f"random:{clusters * features}", labels=f"zeros:{n}", n=n,
                             clusters=clusters, features=features), ["labels"])])


def softmax(scale: int) -> Case:
    rows, columns = (4096 * scale, 1000) if scale else (3, 200)
    n = rows * columns
    return Case([Launch("softmax", (128 * rows,), (128,),
                        {"in": f"random:{n}", "out": f"zeros:{n}", "columns": columns,
                         "scale": 8.0}, ["out"])],
                tolerance=1e-6)


def median(scale: int) -> Case:
    width, height = (2560, 1440 * scale) if scale else (28, 12)
    n = width * height
    return Case([Launch("median", (padded(width, 16), padded(height, 16)), (16, 16),
                        {"in": f"random:{n}", "out": f"zeros:{n}", "width": width,
                         "height": height}, ["out"])])


def montecarlo(scale: int) -> Case:
    n, steps = (80_000 * scale, 64) if scale else (100, 8)
    return Case([Launch("montecarlo", (padded(n, 64),), (64,),
                        dict(payoffs=f"zeros:{n}", seed=2024, spot=1.0, strike=0.95, rate=0.03,
                             volatility=0.25, years=1.0, steps=steps, n=n), ["payoffs"])],
                tolerance=1e-4)


def search(scale: int) -> Case:
    size, n = (250_000, 400_000 * scale) if scale else (500, 200)
    table, keys = table_and_keys(size, n)
    return Case([Launch("search", (padded(n, 256),), None,
                        dict(table="table", keys="keys", positions=f"zeros:{n}", size=size, n=n),
                        ["positions"])],
                dict(table=table, keys=keys))


def forces(scale: int) -> Case:
    side = round(34 * scale ** (1 / 3)) if scale else 4
    n = side ** 3
    positions, counts, neighbours = crystal(side)
    return Case([Launch("forces", (padded(n, 128),), (128,),
                        dict(positions="positions", counts="counts", neighbours="neighbours",
                             out=f"zeros:{n}", cutoff=2.5, sigma=1.0, epsilon=1.0, n=n), ["out"])],
                dict(positions=positions, counts=counts, neighbours=neighbours), tolerance=1e-3)


def pathfinder(scale: int) -> Case:
    columns, rows = (400_000 * scale, 32) if scale else (400, 5)
    strip = 256 - 2 * rows
    return Case([Launch("pathfinder", (padded(columns, strip) // strip * 256,), (256,),
                        dict(costs=f"random:{rows * columns}", start=f"zeros:{columns}",
                             totals=f"zeros:{columns}", columns=columns, rows=rows), ["totals"])])


UNSEEN: dict[str, Callable[[int], Case]] = {
    case.__name__: case
    for case in (transpose, kmeans, softmax, median, montecarlo, search, forces, pathfinder)
}
