"""Checks the JSON, HTML and DOT of `lanewise analyze` with parsers that are not ours."""

import html.parser
import json
import pathlib
import re
import subprocess
import sys
import unittest
import xml.etree.ElementTree

ROOT, SCRATCH = map(pathlib.Path, sys.argv[1:3])
BLEND = ROOT / "examples" / "blend.cl"

MARKUP = "</script></code><img src=x onerror=\"f('&amp;')\"> \\N é"
AWKWARD = f"""kernel void k(global int *out) {{
\tint i = get_global_id(0); // {MARKUP}
\tif (out[i] < 3 && i > 1)
\t\tout[i] = 0; // \x1b[31m
}}
"""


def analyze(path, *flags):
    command = ["lanewise", "analyze", str(path), *flags]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.decode("utf-8")


def save(contents, name="a <b> & c.cl"):
    SCRATCH.mkdir(parents=True, exist_ok=True)
    (SCRATCH / name).write_bytes(contents)
    return SCRATCH / name


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


class Json(unittest.TestCase):
    def setUp(self):
        self.report = json.loads(analyze(BLEND, "--format", "json"))
        (self.kernel,) = self.report["functions"]
        self.lines = {line["line"]: line for line in self.kernel["lines"]}

    def test_verdicts(self):
        self.assertEqual(self.report["version"], 1)
        self.assertEqual(self.lines[6]["scope"], "work-group")
        self.assertEqual(self.lines[7]["verdict"], "strided")
        self.assertEqual(self.lines[7]["idStride"], [1, 0, 0])
        self.assertIsNone(self.lines[5]["why"])

    def test_patterns(self):
        facts = [fact for line in self.lines.values() for fact in line["facts"]]
        self.assertEqual(
            {fact["name"]: fact["pattern"] for fact in facts if "pattern" in fact},
            {"gains": "broadcast", "out": "contiguous", "signal": "strided", "palette": "gather"},
        )

    def test_every_chain_of_a_divergent_line_ends_at_the_id(self):
        divergent = [line for line in self.lines.values() if line["verdict"] == "divergent"]
        self.assertEqual([line["line"] for line in divergent], [8, 11, 13, 14, 17])
        for line in divergent:
            step = self.kernel["steps"][line["why"]]
            while step["next"] is not None:
                step = self.kernel["steps"][step["next"]]
            self.assertEqual((step["cause"], step["line"]), ("source", 7))

    def test_the_manual_lists_exactly_these_fields(self):
        fields = set()
        json.loads(json.dumps(self.report), object_hook=fields.update)
        schema = (ROOT / "docs" / "analyze.md").read_text().split("## JSON")[1].split("\n## ")[0]
        cells = re.findall(r"^\|[^|]*\|([^|]*)\|", schema, re.MULTILINE)
        self.assertEqual(fields, set(re.findall(r"`(\w+)`", " ".join(cells))))


class UsersText(unittest.TestCase):
    def test_the_way_a_file_is_saved_changes_nothing(self):
        saved = [
            b"\xef\xbb\xbf" + AWKWARD.encode(),
            AWKWARD.replace("\n", "\r\n").encode(),
            AWKWARD.rstrip().encode(),
            AWKWARD.encode("latin-1"),
        ]
        for format in ["text", "json", "html", "dot"]:
            clean = analyze(save(AWKWARD.encode()), "--format", format)
            self.assertNotIn("\x1b", clean)
            for contents in saved:
                self.assertEqual(analyze(save(contents), "--format", format), clean)

    def test_json(self):
        path = save(AWKWARD.encode())
        line = json.loads(analyze(path, "--format", "json"))["functions"][0]["lines"][0]
        self.assertEqual((line["file"], line["source"]), (str(path), AWKWARD.split("\n")[1]))

    def test_html(self):
        path = save(AWKWARD.encode())
        page = Page(analyze(path, "--format", "html"))
        self.assertIn(AWKWARD.split("\n")[1], "".join(page.texts))
        self.assertIn(str(path), page.texts)
        self.assertEqual([tag for tag, _ in page.tags if tag in ("script", "img")], ["script"])
        self.assertFalse([tag for tag in page.tags if tag[1].keys() & {"src", "href"}])

    def test_names_in_html(self):
        path = save(b'define i32 @"<i>"(i32 %"<u>") { ret i32 %"<u>" }', "names.ll")
        page = Page(analyze(path, "--format", "html"))
        self.assertFalse([tag for tag, _ in page.tags if tag in ("i", "u")])
        self.assertIn("""'%"<u>"' is a parameter""", "".join(page.texts))

    def test_dot(self):
        graph = analyze(save(AWKWARD.encode()), "--format", "dot")
        tables = re.findall(r"<table.*?</table>", graph, re.DOTALL)
        cells = [text for t in tables for text in xml.etree.ElementTree.fromstring(t).itertext()]
        self.assertIn("if (out[i] < 3 && i > 1)", cells)
        self.assertTrue([cell for cell in cells if "</script></code><img" in cell])
        self.assertEqual(graph.count('class="divergent"'), 4)


unittest.main(argv=sys.argv[:1])
