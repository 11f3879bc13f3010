"""Seeded inputs that have more structure than `lanewise run` can make by itself."""

import itertools
import math
import random
import struct
from array import array

Point = tuple[float, ...]


def box_tree(leaves: int) -> bytes:
    """A hierarchy over small boxes in the unit cube, split at the median of the longest axis."""
    rng = random.Random(1)
    radius = 0.25 / leaves ** (1 / 3)
    nodes: list[bytes] = []

    def build(centres: list[Point]) -> int:
        index = len(nodes)
        nodes.append(b"")
        low = [min(axis) - radius for axis in zip(*centres)]
        high = [max(axis) + radius for axis in zip(*centres)]
        left = right = -1
        if len(centres) > 1:
            longest = max((high[axis] - low[axis], axis) for axis in range(3))[1]
            centres.sort(key=lambda centre: centre[longest])
            middle = len(centres) // 2
            left, right = build(centres[:middle]), build(centres[middle:])
        nodes[index] = struct.pack("3fi3fi", *low, left, *high, right)
        return index

    build([(rng.random(), rng.random(), rng.random()) for _ in range(leaves)])
    return b"".join(nodes)


def sparse_pattern(rows: int) -> tuple[bytes, bytes]:
    """Row starts and columns as from an irregular mesh: 4 to 28 entries, near the diagonal."""
    rng = random.Random(2)
    band = range(-min(rows // 2, 2000), min(rows // 2, 2000))
    stencils = [sorted(rng.sample(band, rng.randint(4, 28))) for _ in range(500)]
    starts, columns = array("i", [0]), array("i")
    for row, stencil in enumerate(rng.choices(stencils, k=rows)):
        columns.extend([row + step for step in stencil if 0 <= row + step < rows])
        starts.append(len(columns))
    return starts.tobytes(), columns.tobytes()


def particles(count: int) -> bytes:
    """Positions, velocities and colours. About one particle in twenty is about to bounce."""
    rng = random.Random(3)

    def particle() -> bytes:
        position = rng.uniform(-5, 5), rng.uniform(-1, 9), rng.uniform(-5, 5), rng.random()
        velocity = rng.gauss(0, 2), rng.gauss(0, 2), rng.gauss(0, 2), rng.uniform(0, 0.1)
        return struct.pack("12f", *position, *velocity, *(rng.random() for _ in range(4)))

    return b"".join(rng.choices([particle() for _ in range(min(count, 4096))], k=count))


def depth_map(size: int) -> bytes:
    """Spheres of many sizes before a background at depth 1, covering about half of it."""
    rng = random.Random(4)
    depths = array("f", [1.0]) * (size * size)
    for _ in range(300):
        cx, cy, centre = rng.randrange(size), rng.randrange(size), rng.uniform(0.3, 0.9)
        radius = max(1, int(size * rng.uniform(0.005, 0.045)))
        for dx, dy in itertools.product(range(-radius, radius + 1), repeat=2):
            x, y, height = cx + dx, cy + dy, radius * radius - dx * dx - dy * dy
            if height > 0 and 0 <= x < size and 0 <= y < size:
                depths[y * size + x] = min(depths[y * size + x], centre - math.sqrt(height) / size)
    return depths.tobytes()
