"""Fails unless each finding has an edit, and no finding is left once they are all applied.

    apply.py SOURCE COPY
"""

import json
import pathlib
import subprocess
import sys


def findings(path):
    done = subprocess.run(["lanewise", "check", "--format", "json", path], stdout=subprocess.PIPE)
    return json.loads(done.stdout)["findings"]


source, copy = sys.argv[1:]
lines = pathlib.Path(source).read_text().splitlines(keepends=True)
edits = {(each["edit"]["line"], each["edit"]["replacement"]) for each in findings(source)}
assert edits
for line, text in sorted(edits, reverse=True):
    lines.insert(line - 1, text)
pathlib.Path(copy).write_text("".join(lines))
assert findings(copy) == [], findings(copy)
