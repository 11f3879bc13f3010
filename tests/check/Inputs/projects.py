"""Runs `lanewise check` on small projects, as their CI would."""

import json
import os
import pathlib
import pty
import re
import shutil
import subprocess
import sys
import unittest
import urllib.parse

ROOT, SCRATCH = map(pathlib.Path, sys.argv[1:3])

CLEAN = "kernel void k(global int *out) { out[0] = 1; }\n"
BARRIER = """kernel void k(global int *out) {
  if (get_local_id(1) == 0)
    /* é */ barrier(CLK_LOCAL_MEM_FENCE);
}
"""
POISON = "kernel void k(global int *out) { out[0] = clamp(out[0], 1, 0); }\n"


class Project(unittest.TestCase):
    def setUp(self):
        shutil.rmtree(SCRATCH, ignore_errors=True)
        self.save("src/clean.cl", CLEAN)
        self.save("src/deep/a #1.cl", BARRIER)
        self.save("src/poison.cl", POISON)
        self.save("src/notes.txt", "no program")
        self.save("src/.cache/hidden.cl", BARRIER)

    def save(self, name, contents):
        (SCRATCH / name).parent.mkdir(parents=True, exist_ok=True)
        (SCRATCH / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def check(self, status, *words, folder="."):
        done = subprocess.run(["lanewise", "check", *words], cwd=SCRATCH / folder,
                              capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def found(self, status, *words, **options):
        report = json.loads(self.check(status, "--format", "json", *words, **options).stdout)
        return [(each["file"], each["level"], each["rule"]) for each in report["findings"]]

    def test_a_clean_file_prints_only_the_counts(self):
        done = self.check(0, "src/clean.cl")
        self.assertEqual(done.stdout + done.stderr,
                         "0 findings; 1 kernel checked; 1 file checked in full\n")

    def test_folders(self):
        (SCRATCH / "src/loop").symlink_to(SCRATCH / "src")
        both = [("src/deep/a #1.cl", "error", "divergent-barrier"),
                ("src/poison.cl", "warning", "poison-argument")]
        self.assertEqual(self.found(1, "src"), both)
        self.assertEqual(self.found(1, "src/poison.cl", ".", "src/", "-j", "3"), both)
        self.assertEqual(self.found(1, "src", "--exclude", "deep"), both[1:])
        self.assertEqual(self.found(1, ".", "--exclude", "src/p*.cl"), both[:1])
        self.assertIn("no file to check", self.check(2, "src", "--exclude", "*").stderr)

    def test_a_header_is_reported_once(self):
        self.save("include/k.h", BARRIER)
        self.save("one/a.cl", '#include "../include/k.h"\n')
        self.save("one/b.cl", "#include <k.h>\n")
        self.assertEqual([file for file, *_ in self.found(1, "one", "-Iinclude")], ["include/k.h"])

    def test_a_bad_file_does_not_stop_the_rest(self):
        self.save("src/bad.cl", "kernel void k() { oops; }")
        done = self.check(2, "missing.cl", "src")
        self.assertEqual(len(re.findall(r"\]$", done.stdout, re.MULTILINE)), 2)
        self.assertRegex(done.stderr, r"^missing.cl: error: .*\nsrc/bad.cl:1:19: error: .*\n$")
        run = json.loads(self.check(2, "src", "--format", "sarif").stdout)["runs"][0]
        self.assertFalse(run["invocations"][0]["executionSuccessful"])
        self.assertEqual(len(run["invocations"][0]["toolExecutionNotifications"]), 1)

    def test_failure_leaves_old_output(self):
        self.save("old", "old")
        self.check(2, "missing.cl", "-o", "old")
        self.check(2, "missing.cl", "src", "--write-baseline", "old")
        self.assertEqual((SCRATCH / "old").read_text(), "old")

    def test_levels(self):
        self.assertEqual(self.found(1, "src", "--level", "all=off", "--level",
                                    "poison-argument=error"),
                         [("src/poison.cl", "error", "poison-argument")])
        self.assertIn("divergent-barrier", self.check(2, "src", "--level", "barrier=off").stderr)
        self.check(2, "src", "--level", "all=loud")

    def test_a_known_size(self):
        self.check(0, "src/deep", "--local", "64")
        self.check(1, "src/deep", "--local", "8,8")
        self.save("rounds.cl", "kernel void k() {\n"
                  "  for (int i = get_local_id(0); i < 1024; i += 256) barrier(0);\n}")
        self.check(0, "rounds.cl", "--local", "256")
        self.check(1, "rounds.cl", "--local", "512")

    def test_baseline(self):
        self.check(0, "src", "--write-baseline", "known.json")
        self.save("src/deep/a #1.cl", "\n\n" + BARRIER.replace("    ", "\t"))
        self.assertEqual(self.found(0, ".", "--baseline", "../known.json", folder="src"), [])
        self.assertEqual(self.found(0, str(SCRATCH / "src"), "--baseline", "known.json"), [])
        self.save("src/deep/a #1.cl", BARRIER + BARRIER.replace(" k(", " again("))
        self.assertEqual(len(self.found(1, "src", "--baseline", "known.json")), 1)
        for text in ["", "[]", '{"version": 2, "baseline": []}', '{"version": 1, "baseline": [1]}']:
            self.save("known.json", text)
            self.assertIn("no baseline", self.check(2, "src", "--baseline", "known.json").stderr)

    def test_sarif(self):
        log = json.loads(self.check(1, "src", "--format", "sarif").stdout)
        self.assertEqual(log["version"], "2.1.0")
        (run,) = log["runs"]
        result = run["results"][0]
        rules = run["tool"]["driver"]["rules"]
        self.assertEqual(rules[result["ruleIndex"]]["id"], result["ruleId"])
        place = result["locations"][0]["physicalLocation"]
        uri = urllib.parse.urlparse(place["artifactLocation"]["uri"])
        self.assertEqual(urllib.parse.unquote(uri.path), "src/deep/a #1.cl")
        self.assertEqual(place["region"],
                         {"startLine": 3, "startColumn": BARRIER.split("\n")[2].index("bar") + 1})
        self.assertIn("get_local_id(1)", result["relatedLocations"][-1]["message"]["text"])

    def test_the_manual_lists_exactly_the_fields_of_json(self):
        fields = set()
        self.save("race.cl", "kernel void k(local int *s) {\n  s[get_local_id(0)] = 1;\n"
                  "  s[get_local_id(0)] += s[0];\n}")
        json.loads(self.check(2, "src", "race.cl", "missing.cl", "--format", "json").stdout,
                   object_hook=fields.update)
        schema = (ROOT / "docs/check.md").read_text().split("### JSON")[1].split("\n#")[0]
        cells = re.findall(r"^\|[^|]*\|([^|]*)\|", schema, re.MULTILINE)
        self.assertEqual(fields, set(re.findall(r"`(\w+)`", " ".join(cells))))

    def test_the_examples_of_the_manual(self):
        manual = (ROOT / "docs/check.md").read_text()
        rules = json.loads(self.check(1, "src", "--format", "sarif").stdout)
        for rule in rules["runs"][0]["tool"]["driver"]["rules"]:
            section = manual.split(f"### {rule['id']}\n")[1]
            extension, code = re.search(r"```(\w+)\n(.*?)```", section, re.DOTALL).groups()
            self.save("example." + extension, code)
            report = json.loads(self.check(1, "example." + extension, "--format", "json").stdout)
            self.assertEqual([(each["rule"], each["source"]) for each in report["findings"]],
                             [(rule["id"], line) for line in code.split("\n") if "// " in line])

    def test_the_way_a_file_is_saved_changes_nothing(self):
        clean = self.check(1, "src").stdout
        for contents in ["\ufeff" + BARRIER, BARRIER.replace("\n", "\r\n"), BARRIER.rstrip()]:
            self.save("src/deep/a #1.cl", contents)
            self.assertEqual(self.check(1, "src").stdout, clean)

    def test_progress_on_a_terminal(self):
        screen, terminal = pty.openpty()
        subprocess.run(["lanewise", "check", "src"], cwd=SCRATCH, stdout=subprocess.DEVNULL,
                       stderr=terminal)
        shown = b""
        while not shown.endswith(b"\n"):
            shown += os.read(screen, 1000)
        self.assertRegex(shown, b"checked 2 of 3.*2 findings; 3 kernels checked; 3 files")


unittest.main(argv=sys.argv[:1])
