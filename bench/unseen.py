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


def transpose(small: bool) -> Case:
    width, height = (50, 35) if small else (2500, 1800)
    n = width * height
    return Case([Launch("transpose", (padded(width, 32), padded(height, 32) // 4), (32, 8),
                        {"in": f"random:{n}", "out": f"zeros:{n}", "width": width,
                         "height": height}, ["out"])])


def kmeans(small: bool) -> Case:
    n, clusters, features = (100, 5, 4) if small else (150_000, 32, 16)
    return Case([Launch("kmeans", (padded(n, 128),), (128,),
                        dict(points=f"random:{n * features}",
                             centroids=f"random:{clusters * features}", labels=f"zeros:{n}", n=n,
                             clusters=clusters, features=features), ["labels"])])


def softmax(small: bool) -> Case:
    rows, columns = (3, 200) if small else (4096, 1000)
    n = rows * columns
    return Case([Launch("softmax", (128 * rows,), (128,),
                        {"in": f"random:{n}", "out": f"zeros:{n}", "columns": columns,
                         "scale": 8.0}, ["out"])],
                tolerance=1e-6)


def median(small: bool) -> Case:
    width, height = (28, 12) if small else (2560, 1440)
    n = width * height
    return Case([Launch("median", (padded(width, 16), padded(height, 16)), (16, 16),
                        {"in": f"random:{n}", "out": f"zeros:{n}", "width": width,
                         "height": height}, ["out"])])


def montecarlo(small: bool) -> Case:
    n, steps = (100, 8) if small else (80_000, 64)
    return Case([Launch("montecarlo", (padded(n, 64),), (64,),
                        dict(payoffs=f"zeros:{n}", seed=2024, spot=1.0, strike=0.95, rate=0.03,
                             volatility=0.25, years=1.0, steps=steps, n=n), ["payoffs"])],
                tolerance=1e-4)


def search(small: bool) -> Case:
    size, n = (500, 200) if small else (250_000, 400_000)
    table, keys = table_and_keys(size, n)
    return Case([Launch("search", (padded(n, 256),), None,
                        dict(table="table", keys="keys", positions=f"zeros:{n}", size=size, n=n),
                        ["positions"])],
                dict(table=table, keys=keys))


def forces(small: bool) -> Case:
    side = 4 if small else 34
    n = side ** 3
    positions, counts, neighbours = crystal(side)
    return Case([Launch("forces", (padded(n, 128),), (128,),
                        dict(positions="positions", counts="counts", neighbours="neighbours",
                             out=f"zeros:{n}", cutoff=2.5, sigma=1.0, epsilon=1.0, n=n), ["out"])],
                dict(positions=positions, counts=counts, neighbours=neighbours), tolerance=1e-3)


def pathfinder(small: bool) -> Case:
    columns, rows = (400, 5) if small else (400_000, 32)
    strip = 256 - 2 * rows
    return Case([Launch("pathfinder", (padded(columns, strip) // strip * 256,), (256,),
                        dict(costs=f"random:{rows * columns}", start=f"zeros:{columns}",
                             totals=f"zeros:{columns}", columns=columns, rows=rows), ["totals"])])


UNSEEN: dict[str, Callable[[bool], Case]] = {
    case.__name__: case
    for case in (transpose, kmeans, softmax, median, montecarlo, search, forces, pathfinder)
}
