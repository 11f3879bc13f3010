"""`check --fix` adds NonUniform where Vulkan wants it, and changes nothing else."""

import array
import difflib
import pathlib
import re
import shutil
import subprocess
import sys
import unittest

TESTS, SCRATCH = map(pathlib.Path, sys.argv[1:3])
ONLY = ["--level", "all=off", "--level", "missing-nonuniform=error"]


def run(status, *words):
    done = subprocess.run(words, cwd=SCRATCH, capture_output=True, encoding="utf-8")
    assert done.returncode == status, (words, done.stdout, done.stderr)
    return done


def listing(module):
    return run(0, "spirv-dis", "--raw-id", "--no-indent", module).stdout.splitlines()


def swapped(data):
    words = array.array("I", data)
    words.byteswap()
    return words.tobytes()


class Fix(unittest.TestCase):
    def setUp(self):
        shutil.rmtree(SCRATCH, ignore_errors=True)
        SCRATCH.mkdir(parents=True)

    def compile(self, source, target="vulkan1.2"):
        """The shader has no qualifier at all, so it lacks the capabilities too."""
        text = (TESTS / source).read_text().replace("nonuniformEXT", "")
        (SCRATCH / source).write_text(text)
        run(0, "glslangValidator", "-V", "--target-env", target, "-DOLD", source, "-o", "in.spv")

    def fix(self, source, output):
        run(1, "lanewise", "check", source, *ONLY)
        run(0, "lanewise", "check", "--fix", source, "-o", output, "--level", "data-race=off")
        run(0, "lanewise", "check", output, "--level", "data-race=off")
        return (SCRATCH / output).read_bytes()

    def added(self, source, target, rules=None):
        self.compile(source, target)
        self.fix("in.spv", "out.spv")
        run(0, "spirv-val", "--target-env", rules or target, "out.spv")
        after = listing("out.spv")
        changes = [line for line in difflib.ndiff(listing("in.spv"), after) if line[0] in "+-"]
        for line in changes:
            self.assertRegex(line, r"^\+ (OpDecorate %\d+ NonUniform$|OpCapability |OpExtension )")
        accessed = re.findall(r"Op(?:Store|ImageWrite) (%\d+)|"
                              r"Op(?:Load|Atomic\w+|Image\w+|ArrayLength) %\d+ (%\d+)",
                              "\n".join(after))
        decorated = re.findall(r"OpDecorate (%\d+)", "\n".join(changes))
        self.assertLessEqual(set(decorated), {"".join(pair) for pair in accessed})
        return {line.split()[2] for line in changes if "OpDecorate" not in line}

    def test_each_kind_of_descriptor_gets_its_capability(self):
        def capabilities(*kinds):
            return {kind + "ArrayNonUniformIndexing" for kind in kinds} | {"ShaderNonUniform"}

        compute = capabilities("StorageBuffer", "UniformBuffer", "StorageImage", "SampledImage")
        self.assertEqual(self.added("descriptors.comp", "vulkan1.2"), compute)
        self.assertEqual(self.added("descriptors.comp", "vulkan1.0"), compute)
        # Debian's validator does not know that Vulkan 1.2 can index input attachments.
        self.assertEqual(self.added("descriptors.frag", "vulkan1.2", "spv1.5"),
                         capabilities("SampledImage", "InputAttachment"))

    def test_an_old_module_gets_the_extension(self):
        (SCRATCH / "old.comp").write_text("""#version 450
            layout(binding = 0) buffer Pool { uint count; } pools[4];
            layout(local_size_x = 4) in;
            void main() { pools[gl_LocalInvocationIndex].count = 1u; }""")
        self.assertEqual(self.added(SCRATCH / "old.comp", "vulkan1.0"), {
            "ShaderNonUniform", "StorageBufferArrayNonUniformIndexing",
            '"SPV_EXT_descriptor_indexing"'})

    def test_a_right_module_stays_as_it_is(self):
        self.compile("descriptors.frag")
        fixed = self.fix("in.spv", "in.spv")
        again = run(0, "lanewise", "check", "--fix", "in.spv", "-o", "b")
        self.assertIn("0 operands", again.stderr)
        self.assertEqual((SCRATCH / "b").read_bytes(), fixed)

    def test_the_byte_order_is_kept(self):
        self.compile("descriptors.frag")
        (SCRATCH / "big.spv").write_bytes(swapped((SCRATCH / "in.spv").read_bytes()))
        self.assertEqual(swapped(self.fix("big.spv", "a.spv")), self.fix("in.spv", "b.spv"))

    def test_text_keeps_its_names_comments_and_line_ends(self):
        self.compile("descriptors.frag")
        text = "\ufeff" + run(0, "spirv-dis", "in.spv").stdout.replace("\n", " ; note\r\n")
        (SCRATCH / "in.spvasm").write_bytes(text.encode())
        fixed = self.fix("in.spvasm", "out.spvasm").decode()
        self.assertEqual(re.sub(r"Op\w+ [%\w ]*NonUniform\w*\r\n *", "", fixed), text)

    def test_the_decoration_on_the_index_alone_is_not_enough(self):
        run(0, "glslangValidator", "-V", TESTS / "Inputs/half-marked.frag", "-o", "in.spv")
        run(1, "lanewise", "check", TESTS / "Inputs/half-marked.frag")
        self.assertIn("index alone", run(1, "lanewise", "check", "in.spv").stdout)
        self.fix("in.spv", "out.spv")

    def test_other_findings_are_reported(self):
        run(0, "glslangValidator", "-V", TESTS / "descriptors.frag", "-o", "in.spv")
        report = run(1, "lanewise", "check", "--fix", "in.spv", "-o", "out.spv").stdout
        rules = re.findall(r"\[([\w-]+)\]$", report, re.MULTILINE)
        self.assertEqual(rules, ["needless-nonuniform"])

    def test_refusals_write_nothing(self):
        self.compile("descriptors.frag")
        (SCRATCH / "cut.spv").write_bytes((SCRATCH / "in.spv").read_bytes()[:400])
        for words, message in [(["in.spv"], "needs -o"),
                               (["in.spv", "cut.spv", "-o", "out"], "one file"),
                               (["descriptors.frag", "-o", "out"], "does not edit source"),
                               (["cut.spv", "-o", "out"], "word ")]:
            self.assertIn(message, run(2, "lanewise", "check", "--fix", *words).stderr)
            self.assertFalse((SCRATCH / "out").exists())


unittest.main(argv=sys.argv[:1])
