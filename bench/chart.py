#!/usr/bin/env python3
"""Draws the last column of run.py's table as SVG: chart.py < TABLE > CHART.svg."""

import argparse
import html
import math
import sys

ROW, TOP, PAR, DOUBLING = 16, 44, 190, 110


def place(ratio: float) -> float:
    return round(PAR + DOUBLING * math.log2(ratio), 1)


def chart(ratios: dict[str, float]) -> str:
    bottom = TOP + ROW * len(ratios)
    ticks = [2**power for power in range(math.ceil(math.log2(max(ratios.values()))) + 1)]
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{place(ticks[-1]) + 50}" '
             f'height="{bottom + 10}" font-family="sans-serif" font-size="12">',
             '<rect width="100%" height="100%" fill="white"/>',
             '<text x="10" y="16">Speed of lanewise over the best peer of each kernel</text>']
    for tick in ticks:
        parts += [f'<path d="M{place(tick)} {TOP - 4}V{bottom}" stroke="#ccc"/>',
                  f'<text x="{place(tick)}" y="{TOP - 8}" text-anchor="middle">{tick}×</text>']
    for row, name in enumerate(sorted(ratios, key=lambda name: -ratios[name])):
        y, end = TOP + ROW * row, place(ratios[name])
        parts += [f'<text x="10" y="{y + 11}">{html.escape(name)}</text>',
                  f'<path d="M{PAR} {y + 7}H{end}" stroke-width="12" '
                  f'stroke="{"#2b6cb0" if end >= PAR else "#c05621"}"/>',
                  f'<text x="{max(end, PAR) + 4}" y="{y + 11}">{ratios[name]:.2f}</text>']
    return "\n".join([*parts, "</svg>"])


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in sys.stdin]
    print(chart({cells[0]: float(cells[-1]) for cells in rows[2:-1]}))


if __name__ == "__main__":
    main()
