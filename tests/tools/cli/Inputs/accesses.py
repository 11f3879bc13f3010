"""Prints a line for each access of a profile in JSON."""

import json
import sys

with open(sys.argv[1]) as file:
    for kernel in json.load(file)["kernels"]:
        for line in kernel["lines"]:
            for access in sorted(line["accesses"], key=lambda each: each["kind"]):
                print(kernel["name"], line["line"], line["activeLanes"], access["kind"],
                      access["space"], access["name"], access["requests"],
                      access["wavefronts" if access["space"] == "local" else "sectors"])
