"""verify.py SOURCE [--each] COMMAND...: the findings of COMMAND are those that SOURCE marks.

A line that ends in `// RULE` must have a finding of that rule. For a race, both lines are marked.
With `--each`, the command runs once for each OpenCL kernel of the source, with its `--kernel`.
"""

import json
import pathlib
import re
import subprocess
import sys
import tempfile

source, *command = sys.argv[1:]
text = pathlib.Path(source).read_text()
expected = {(number, rule) for number, line in enumerate(text.splitlines(), 1)
            for mark in re.findall(r"\S.*// ((?:\w+-[\w-]+ ?)+)$", line) for rule in mark.split()}
commands = [command]
if command[0] == "--each":
    commands = [[*command[1:], "--kernel", name] for name in re.findall(r"kernel void (\w+)", text)]

found = set()
for each in commands:
    with tempfile.NamedTemporaryFile("r") as file:
        status = subprocess.run(["lanewise", "sanitize", "--format", "json", "-o", file.name, "--",
                                 *each]).returncode
        report = json.loads(pathlib.Path(file.name).read_text())
    assert report["launches"] > 0 and not report["errors"], report
    assert status == (1 if report["findings"] else 0), (each, status)
    for finding in report["findings"]:
        found.add((finding["line"], finding["rule"]))
        if finding["rule"] == "data-race":
            found.add((finding["notes"][0]["line"], "data-race"))
assert expected and found == expected, (f"missed {sorted(expected - found)}",
                                        f"invented {sorted(found - expected)}")
