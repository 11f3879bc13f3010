"""Uses the pages that `analyze` and `profile` wrote for sweep.cl, by mouse and by keyboard."""

import pathlib
import re
import sys
import unittest

from chromium import Browser

FOLDER = pathlib.Path(sys.argv[1]).resolve()
SOURCE = pathlib.Path(__file__).with_name("sweep.cl").read_text().splitlines()

# A section clips what it holds, so the page's own width would not reveal an element that is cut.
OUTSIDE = """[...document.querySelectorAll("html, body *")].filter(each =>
    each.getBoundingClientRect().right > document.documentElement.clientWidth ||
    (each.clientWidth > 0 && each.scrollWidth > each.clientWidth)
).map(each => each.outerHTML.slice(0, 80))"""


def line(number):
    return f'.line[id$="-{number}"]'


class BothPages:
    def setUp(self):
        self.url = (FOLDER / self.name).as_uri()
        browser.open(self.url)

    def tearDown(self):
        self.assertEqual(browser.errors, [])

    def style(self, selector, name):
        return browser.evaluate(f"getComputedStyle(document.querySelector('{selector}')).{name}")

    def assert_open(self, number, heading):
        (text,) = browser.texts(f"{line(number)} + .why > p")
        self.assertIn(heading, text)
        self.assertEqual(len(browser.texts(".why")), 1)
        self.assertIn("get_local_id(0) differs", browser.texts(".why li p")[-1])

    def test_the_source_is_coloured_text(self):
        self.assertEqual(browser.texts(".line > code"), SOURCE[1:])
        self.assertEqual(browser.texts("img"), [])
        self.assertEqual(browser.texts(f"{line(6)} .keyword"), ["while"])
        self.assertNotEqual(self.style(".keyword", "color"), self.style("code", "color"))

    def test_the_code_of_all_lines_begins_in_one_column(self):
        lefts = "[...document.querySelectorAll('.line > code')].map(each => each.offsetLeft)"
        self.assertEqual(len(set(browser.evaluate(lefts))), 1)

    def test_a_click_opens_a_chain_and_another_closes_it(self):
        browser.click(f"{line(4)} .note")
        self.assert_open(4, "32 sectors")
        self.assertEqual(browser.texts(".cause .number"), ["3", "4"])
        browser.click(f"{line(4)} .note")
        self.assertEqual(browser.texts(".why, .cause"), [])

    def test_the_address_leads_back_to_the_open_line(self):
        browser.click(f"{line(7)} .number")
        (heading,) = browser.texts(".why > p")
        browser.open(browser.evaluate("location.href"))
        self.assert_open(7, heading)

    def test_the_keyboard_reaches_a_note(self):
        for _ in browser.texts("a, button"):
            browser.press("Tab")
            if browser.texts(f"{line(4)} .note:focus"):
                break
        browser.press("Enter")
        self.assert_open(4, "32 sectors")
        browser.press("Escape")
        self.assertEqual(browser.texts(".why"), [])

    def test_nothing_overflows(self):
        for width in [400, 800, 1200]:
            browser.open(self.url, width=width)
            browser.click(f"{line(6)} .mark")
            self.assertTrue(browser.texts(".why li"))
            self.assertEqual(browser.evaluate(OUTSIDE), [], width)

    def test_light_and_dark(self):
        for scheme in ["light", "dark"]:
            browser.open(self.url, scheme=scheme)
            ink, paper = (
                int(re.search(r"\d+", self.style("section", name))[0])
                for name in ["color", "backgroundColor"]
            )
            self.assertGreater(paper - ink if scheme == "light" else ink - paper, 150)


class Analyze(BothPages, unittest.TestCase):
    name = "analyze.html"

    def test_a_click_on_a_line_explains_its_mark(self):
        browser.click(f"{line(5)} code")
        self.assert_open(5, "the branch is divergent")


class Profile(BothPages, unittest.TestCase):
    name = "profile.html"

    def test_the_ranking_leads_to_the_line(self):
        self.assertEqual(browser.texts(".ranking code")[:2], ["while (x > 1)", "x *= 0.9f;"])
        browser.open(self.url, width=400, height=300)
        # The second time, the address already names the line.
        for _ in range(2):
            browser.click(".ranking li:nth-child(3) a")
            self.assert_open(4, "load a: 2 requests of 32 sectors each, where 4 would do")
            self.assertTrue(browser.texts(f"{line(4)} .note:focus"))
            top = browser.evaluate("document.activeElement.getBoundingClientRect().top")
            self.assertTrue(0 <= top < 300, top)

    def test_heat_follows_waste(self):
        cold, warm, hot = (self.style(line(number), "backgroundColor") for number in [3, 4, 6])
        greens = [float(colour.split()[2]) for colour in [cold, warm, hot]]
        self.assertTrue(1 == greens[0] > greens[1] > greens[2], greens)


class Findings(unittest.TestCase):
    def test_a_finding_follows_its_line_in_the_kernel_that_has_it(self):
        browser.open((FOLDER / "findings.html").as_uri())
        self.assertEqual(browser.texts(".findings h2"), ["2 findings"])
        self.assertEqual(browser.texts(f"{line(2)} + .finding.error b"), ["error"])
        self.assertEqual(browser.texts("section:has(.finding) h2"),
                         ["kernel first", "kernel second"])
        browser.click(".findings .warning a")
        self.assertIn("poison-argument", browser.texts(".finding:target")[0])

    def test_the_notes_fit(self):
        browser.open((FOLDER / "findings.html").as_uri(), width=400)
        browser.click(".finding summary")
        self.assertIn("differs between", browser.texts("details[open] li")[-1])
        self.assertEqual(browser.evaluate(OUTSIDE), [])

    def test_one_kernel_has_the_finding_that_it_shares(self):
        browser.open((FOLDER / "second.html").as_uri())
        self.assertEqual(browser.texts("section .finding b"), ["error", "warning"])


browser = Browser(FOLDER / "chromium")
unittest.addModuleCleanup(browser.close)
unittest.main(argv=sys.argv[:1])
