"""Runs each block of a page that begins with `$ COMMAND`, and compares what it prints."""

import pathlib
import re
import shlex
import subprocess
import sys

for page in sys.argv[1:]:
    text = pathlib.Path(page).read_text()
    blocks = re.findall(r"^```\n\$ ([^\n]*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks, f"{page} has no transcript"
    for command, shown in blocks:
        printed = subprocess.run(shlex.split(command), stdout=subprocess.PIPE, text=True).stdout
        assert printed == shown, f"{page}: {command} prints\n{printed}"
