"""Fails unless `lanewise check` reports exactly the lines that are marked `// expect: RULE`.

    expect.py SOURCE... [-- ARGUMENT...]

The arguments take the place of the sources on the command line.
"""

import itertools
import json
import pathlib
import re
import subprocess
import sys

sources = list(itertools.takewhile(lambda word: word != "--", sys.argv[1:]))
arguments = sys.argv[len(sources) + 2:] or sources
expected = {
    (pathlib.Path(source).name, number, rule)
    for source in sources
    for number, line in enumerate(pathlib.Path(source).read_text().splitlines(), 1)
    for rule in re.findall(r"// expect: ([\w-]+)", line)
}
done = subprocess.run(["lanewise", "check", "--format", "json", *arguments], stdout=subprocess.PIPE)
found = {
    (pathlib.Path(finding["file"]).name, finding["line"], finding["rule"])
    for finding in json.loads(done.stdout)["findings"]
}
for word, places in ("missed", expected - found), ("false alarm", found - expected):
    for place in sorted(places):
        print("{}:{}: {}:".format(*place), word)
print(len(expected & found), "of", len(expected), "found, with", len(found - expected), "others")
sys.exit(found != expected or done.returncode != bool(expected))
