"""Decides whether two devices gave the same result."""

import math

CHUNK = 1 << 14


def difference(ours: bytes, theirs: bytes, tolerance: float, outliers: float) -> str | None:
    """Says how two buffers of 32-bit scalars differ, unless they agree as closely as asked."""
    if len(ours) != len(theirs):
        return f"{len(ours)} bytes against {len(theirs)}"
    if not any(theirs):
        return "nothing was computed"
    wrong = []
    for start in range(0, len(ours), CHUNK):
        left, right = ours[start:start + CHUNK], theirs[start:start + CHUNK]
        if left == right:
            continue
        kind = "f" if tolerance else "I"
        pairs = zip(memoryview(left).cast(kind), memoryview(right).cast(kind))
        wrong += [(index, a, b) for index, (a, b) in enumerate(pairs, start // 4)
                  if not (abs(a - b) <= tolerance
                          or math.isclose(a, b, rel_tol=tolerance))]
    if len(wrong) <= outliers * (len(ours) // 4):
        return None
    index, a, b = wrong[0]
    return f"{len(wrong)} of {len(ours) // 4} values differ; at {index}, {a} against {b}"
