"""Runs the commands of the manual, each page in a fresh folder: manual.py ROOT BUILD SCRATCH.

A command is an indented line outside a fence that begins with a program. It must exit with 0, or
with the status that its comment names.
"""

import pathlib
import re
import shutil
import subprocess
import sys

ROOT, BUILD, SCRATCH = map(pathlib.Path, sys.argv[1:])
PROGRAM = r"lanewise|make|python3|build/bin/\S+|\./\S+|clang-22|opt-22|clinfo|glslang\w+"
COMMAND = re.compile(rf"^    ((?:\w+=\S+ )*(?:{PROGRAM})\b(?:.*\\\n)*.*)", re.MULTILINE)

# These would take minutes, so they run at a smaller size, or Make only plans them.
QUICKER = [(r"^make ", f"make -n -C {ROOT} "),
           (r"LANEWISE_SAMPLES=\d+", "LANEWISE_SAMPLES=200"),
           (r"LANEWISE_SEEDS=\S+", "LANEWISE_SEEDS=0:2"),
           (r"(?s)(LANEWISE_TABLE=.*)", r"\1 --gtest_list_tests | grep WriteTable"),
           (r"CORPUS/bc|FAMILY-N\.ll( \.\.\.)?", "examples/clip.ll"),
           (r"^(python3 \S+).*", r"\1 --help")]

count = 0
for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
    text = page.read_text()
    for target in re.findall(r"\]\((?!#|https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), f"{page} links to {target}"
    shutil.rmtree(SCRATCH, ignore_errors=True)
    (SCRATCH / "docs").mkdir(parents=True)
    (SCRATCH / "build").symlink_to(BUILD)
    for folder in ("examples", "bench", "tools"):
        shutil.copytree(ROOT / folder, SCRATCH / folder)
    for command in COMMAND.findall(re.sub(r"(?ms)^```.*?^```", "", text)):
        if " [-" in command:
            continue  # A synopsis.
        for pattern, replacement in QUICKER:
            command = re.sub(pattern, replacement, command)
        status = re.search(r"# .*exit status (\d)", command)
        done = subprocess.run(["sh", "-c", command], cwd=SCRATCH, capture_output=True, text=True)
        assert done.returncode == int(status[1] if status else 0), (page, command, done.stderr)
        count += 1
print(count, "commands")
