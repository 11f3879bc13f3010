#!/usr/bin/env python3
"""Checks that each folder of the sources includes only what the table of layers allows."""

import argparse
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')
SUFFIXES = {".h", ".cpp", ".def", ".inc"}


@dataclass
class Layer:
    folder: Path
    row: int
    # If there are any, the only other layers that it may include.
    only: list[Path]

    def may_include(self, other: "Layer") -> bool:
        if self.only and other is not self:
            return other.folder in self.only
        return other is self or other.row < self.row


def read_layers(root: Path, table: Path) -> list[Layer]:
    layers = []
    for row, line in enumerate(table.read_text().splitlines()):
        for word in line.partition("#")[0].split():
            pattern, _, only = word.partition(":")
            allowed = [root / name for name in only.split(",") if name]
            layers += [Layer(path, row, allowed) for path in root.glob(pattern) if path.is_dir()]
    return layers


def violations(root: Path, layers: list[Layer]) -> Iterator[str]:
    def layer_of(path: Path) -> Layer | None:
        return next((layer for layer in layers if layer.folder in path.parents), None)

    for path in sorted(path for path in root.rglob("*") if path.suffix in SUFFIXES):
        layer = layer_of(path)
        if not layer:
            yield f"{path}: error: its folder is not in the table of layers"
            continue
        for number, line in enumerate(path.read_text(errors="replace").splitlines(), 1):
            if not (match := INCLUDE.match(line)):
                continue
            places = [(folder / match[1]).resolve() for folder in (path.parent, root)]
            other = next((layer_of(place) for place in places if place.is_file()), None)
            if other and not layer.may_include(other):
                yield (f"{path}:{number}: error: {layer.folder.relative_to(root)} "
                       f"may not include {other.folder.relative_to(root)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("table", type=Path)
    options = parser.parse_args()
    root = options.sources.resolve(strict=True)
    found = list(violations(root, read_layers(root, options.table)))
    for message in found:
        print(message, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
