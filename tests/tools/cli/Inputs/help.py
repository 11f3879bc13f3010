"""Checks that the man pages and the completion have every command and flag: help.py ROOT BUILD.

The commands come from the source's table, and the flags and their values from each one's help.
"""

import pathlib
import re
import subprocess
import sys

ROOT, BUILD = map(pathlib.Path, sys.argv[1:])
COMPLETE = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
$(complete -p "$1" | grep -o '_lanewise[a-z_]*') "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}"
"""


def words_of(*command):
    return subprocess.check_output(command, text=True).split()


def offered(*words):
    return set(words_of("bash", "-c", COMPLETE, ROOT / "tools/completion.bash", *words))


def check(command, page, section):
    text = (BUILD / page).read_text().split(f".SH {section}\n")[1].split(".SH ")[0]
    described = set(re.split(r"[\s,]", text.replace("\\-", "-")))
    usage = subprocess.check_output([*command, "--help"], text=True)
    flags = set(",".join(re.findall(r"^ +(-\S+)", usage, re.MULTILINE)).split(","))
    assert "-h" in flags, command
    assert flags <= described, (command, flags - described)
    assert flags <= offered(*command, "-"), (command, flags - offered(*command, "-"))
    for flag, values in re.findall(r"(-[\w-]+) \S*{(\S+)}", usage):
        assert offered(*command, flag, "") == set(values.split(",")), (command, flag)
        assert offered(*command, flag, "=", values[0]), (command, flag)


table = (ROOT / "src/tools/cli/Commands.def").read_text()
commands = re.findall(r'^COMMAND\(\w+, "(.+?)"', table, re.MULTILINE)
assert offered("lanewise", "") >= set(commands)
check(["lanewise"], "lanewise.1", "SYNOPSIS")
check(["lanewise-nvcc"], "lanewise-nvcc.1", "SYNOPSIS")
for name in commands:
    check(["lanewise", name], "lanewise.1", name.upper())
assert not offered("lanewise", "sanitize", "--", "./app", "--f"), "those are the program's flags"
print(*commands)
