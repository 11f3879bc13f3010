"""Compares the analysis with labels: a value named %u.* is uniform, and one named %d.* is not.

Prints each disagreement, then the counts. Fails if a divergent value is called uniform, or if more
uniform ones are missed than --misses allows.
"""

import argparse
import re
import subprocess
import sys

parser = argparse.ArgumentParser()
parser.add_argument("files", nargs="+")
parser.add_argument("--misses", type=int, default=0)
options = parser.parse_args()

counts = {(label, agrees): 0 for label in "ud" for agrees in (True, False)}
for path in options.files:
    command = ["lanewise", "analyze", "--format", "llvm", path]
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    divergent = {
        (section.split("'")[0], name)
        for section in printed.split("UniformityInfo for function '")
        for name in re.findall(r"DIVERGENT: +(%\S+) =", section)
    }
    for body in re.split(r"^define ", open(path).read(), flags=re.M)[1:]:
        function = re.search(r"@([\w.]+)\(", body)[1]
        for name, label in re.findall(r"^ +(%([ud])\.\S+) =", body, flags=re.M):
            agrees = ((function, name) in divergent) == (label == "d")
            counts[label, agrees] += 1
            if not agrees:
                print("missed" if label == "u" else "UNSOUND", path, function, name)

print(f"uniform: {counts['u', True]} found, {counts['u', False]} missed")
print(f"divergent: {counts['d', True]} found, {counts['d', False]} missed")
sys.exit(counts["d", False] > 0 or counts["u", False] > options.misses or not any(counts.values()))
