"""Tests `lanewise lsp` as an editor uses it: protocol.py SCRATCH [TEST...]."""

import faulthandler
import json
import os
import pathlib
import signal
import sys
import unittest

from editor import Client

SCRATCH = pathlib.Path(sys.argv.pop(1))
# Only so that a server that never answers fails the test.
faulthandler.dump_traceback_later(800, exit=True)

KERNEL = """kernel void k(global int *data) {
  int id = get_local_id(0), same = data[0];
  if (id < same)
    barrier(CLK_LOCAL_MEM_FENCE);
}
"""
SHADER = """#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Pool { uint sum; } pools[];
void main() {
  atomicAdd(pools[INDEX].sum, 1u);
}
"""
CUDA = """#include <absent_library.h>
#include <vector>
#include "sync.cuh"
__global__ void k(int *data) {
  sync(data[threadIdx.x]);
  data[threadIdx.x] = 1;
}
void host() { std::vector<int> v(3); absent_function(); }
"""
SYNC = "__device__ inline void sync(int v) {\n  if (%s) __syncthreads();\n  __syncthreads();\n}\n"


def span(first, last):
    return {"start": {"line": first, "character": 0}, "end": {"line": last, "character": 0}}


def corners(where):
    return [where[end][part] for end in ("start", "end") for part in ("line", "character")]


def codes(diagnostics):
    return [each.get("code") for each in diagnostics]


def applied(text, action):
    """Applies the one edit of an action, whose positions count units of UTF-16."""
    [[edit]] = action["edit"]["changes"].values()
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
    start, end = (len(b"".join(lines[:at["line"]])) + 2 * at["character"]
                  for at in (edit["range"]["start"], edit["range"]["end"]))
    whole = b"".join(lines)
    return whole[:start].decode("utf-16-le") + edit["newText"] + whole[end:].decode("utf-16-le")


class Server(unittest.TestCase):
    def setUp(self):
        self.folder = SCRATCH / f"{self._testMethodName} ä#%"
        self.folder.mkdir()
        self.client = Client(["lanewise", "lsp"],
                             {"workspace": {"inlayHint": {"refreshSupport": True}}})

    def tearDown(self):
        self.assertEqual(self.client.close(), 0)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def open(self, name, text):
        uri = (self.folder / name).as_uri()
        self.client.open(uri, text)
        return uri, self.client.diagnostics(uri, self.client.version)

    def edit(self, uri, text):
        self.client.edit(uri, text)
        return self.client.diagnostics(uri, self.client.version)

    def ask(self, method, uri, **params):
        params["textDocument"] = {"uri": uri}
        return self.client.request("textDocument/" + method, params)["result"]

    def actions(self, uri, line):
        return self.ask("codeAction", uri, range=span(line, line), context={"diagnostics": []})

    def until(self, uri, expected):
        """Waits until the document shows findings of exactly these rules."""
        while codes(shown := self.client.diagnostics(uri)) != expected:
            pass
        return shown

    def test_findings_follow_unsaved_text(self):
        uri, [finding] = self.open("new.cl", KERNEL)
        self.assertEqual((finding["code"], finding["severity"]), ("divergent-barrier", 1))
        self.assertEqual(corners(finding["range"]), [3, 4, 3, 33])
        cause = finding["relatedInformation"][0]
        self.assertEqual((cause["location"]["uri"], corners(cause["location"]["range"])),
                         (uri, [2, 9, 2, 10]))
        self.assertEqual(self.edit(uri, KERNEL.replace("id <", "0 <")), [])
        self.edit(uri, KERNEL)
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": uri}})
        self.assertEqual(self.client.diagnostics(uri), [])

    def test_positions_count_utf16(self):
        text = "\ufeff" + KERNEL.replace("    barrier", "/*ä😀*/ barrier").replace("\n", "\r\n")
        uri, [finding] = self.open("ü.cl", text)
        self.assertEqual(corners(finding["range"]), [3, 8, 3, 15])
        on_line, in_file = (applied(text, action) for action in self.actions(uri, 3))
        self.assertIn("\r\n// lanewise: ignore(divergent-barrier)\r\n/*ä", on_line)
        self.assertTrue(in_file.startswith("\ufeff// lanewise: ignore-file(divergent-barrier)\r\n"))
        for suppressed in on_line, in_file:
            self.assertEqual(self.edit(uri, suppressed), [])

    def test_suppression_joins_a_list(self):
        text = KERNEL.replace("    bar", "    // lanewise: ignore(poison-argument)\n    bar")
        uri, _ = self.open("k.cl", text)
        self.assertIn("ignore(divergent-barrier, poison-argument)",
                      applied(text, self.actions(uri, 4)[0]))

    def test_hints_and_hover(self):
        uri, _ = self.open("k.cl", KERNEL)
        [hint] = self.ask("inlayHint", uri, range=span(2, 2))
        self.assertEqual((hint["position"], hint["label"]),
                         ({"line": 2, "character": 16}, "divergent, divergent branch"))

        def hover(line, character):
            return self.ask("hover", uri, position={"line": line, "character": character})
        self.assertRegex(hover(2, 2)["contents"]["value"],
                         r"(?s)line 3: the branch depends on 'id'.*line 2: get_local_id\(0\) diff")
        self.assertRegex(hover(1, 29)["contents"]["value"], "^'same' is uniform")
        self.assertIsNone(hover(99, 99))

    def test_fixes(self):
        uri, _ = self.open("k.comp", "")
        for index, rule, mended in [
                ("gl_LocalInvocationID.x", "missing", "nonuniformEXT(gl_LocalInvocationID.x)"),
                ("nonuniformEXT(gl_WorkGroupID.x)", "needless", "gl_WorkGroupID.x")]:
            text = SHADER.replace("INDEX", index)
            self.assertEqual(codes(self.edit(uri, text)), [rule + "-nonuniform"])
            text = applied(text, self.actions(uri, 5)[0])
            self.assertEqual(text, SHADER.replace("INDEX", mended))
            self.assertEqual(self.edit(uri, text), [])

    def test_fix_of_a_race(self):
        text = "\r\n".join(["__global__ void k(int *data) {", "  __shared__ int tile[64];",
                            "  tile[threadIdx.x] = data[threadIdx.x];",
                            "  data[threadIdx.x] = tile[63 - threadIdx.x];", "}",
                            "void host() { k<<<1, 64>>>(nullptr); }"])
        uri, [finding] = self.open("k.cu", text)
        text = applied(text, self.actions(uri, finding["range"]["start"]["line"])[0])
        self.assertIn(";\r\n  __syncthreads();\r\n  data", text)
        self.assertEqual(self.edit(uri, text), [])

    def test_cuda_header(self):
        self.write("sync.cuh", SYNC % "v")
        main, [finding] = self.open("k.cu", CUDA)
        self.assertEqual(finding["range"]["start"]["line"], 4)
        self.assertIn("sync.cuh:2:", finding["message"])
        self.assertEqual(self.edit(main, CUDA.replace("(data[threadIdx.x]", "(data[0]")), [])
        self.edit(main, CUDA)
        # Alone, the header has no finding: its argument would count as uniform.
        header, [finding] = self.open("sync.cuh", SYNC % "v")
        self.assertEqual(finding["range"]["start"]["line"], 1)
        self.assertEqual(self.ask("inlayHint", header, range=span(1, 1))[0]["label"],
                         "divergent, divergent branch")
        for text, expected in [(SYNC % "1", []), (SYNC % "v", ["divergent-barrier"]),
                               ("// lanewise: ignore-file\n" + SYNC % "v", [])]:
            self.client.unread.clear()
            self.assertEqual(codes(self.edit(header, text)), expected)
            self.until(main, expected)
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": header}})
        self.until(main, ["divergent-barrier"])
        self.client.unread.clear()
        self.write("sync.cuh", SYNC % "1")
        self.until(main, [])

    def test_cuda_kernel_in_a_header_with_host_errors(self):
        body = "  if (p[threadIdx.x]) __syncthreads();\n  __syncthreads();\n"
        for name, host in [("clean.cuh", ""), ("broken.cuh", "absent_t x;\nvoid f() { g(); }\n")]:
            self.write(name, host + "template <class T> __global__ void k(T *p) {\n" + body + "}\n")
            text = f'\n#include "{name}"\nvoid host() {{ k<<<1, 64>>>((int *)0); }}\n'
            uri, shown = self.open(name + ".cu", text)
            for diagnostics in shown, self.edit(uri, text + "\n"):
                self.assertEqual([(each["code"], each["range"]["start"]["line"])
                                  for each in diagnostics], [("divergent-barrier", 1)])

    def test_settings_and_variants(self):
        body = "void main() {\n  if (gl_LocalInvocationID.x < LIMIT) barrier();\n}\n"
        self.write("body.glsl", body)
        self.write("k.comp", '#version 450\nlayout(local_size_x = 64) in;\n#include "body.glsl"\n')
        self.write(".lanewise.yaml", "product: {LIMIT: [0, 5]}")
        uri, first = self.open("body.glsl", body)
        self.assertEqual(first, [])
        [finding] = self.until(uri, ["divergent-barrier"])
        self.assertIn("the one with -DLIMIT=5", finding["relatedInformation"][-1]["message"])
        # The finding does not vanish while the other variants wait for their turn.
        self.assertEqual(codes(self.edit(uri, "\n" + body)), ["divergent-barrier"])
        self.write(".lanewise.yaml", "\ndefine: LIMIT")
        self.assertIn(".lanewise.yaml:2:1: 'define' is not", self.until(uri, [None])[0]["message"])
        self.client.wait_for(lambda it: it.get("method") == "workspace/inlayHint/refresh")
        self.write(".lanewise.yaml", "defines: LIMIT=0")
        self.until(uri, [])

    def test_database(self):
        def configure(flag):
            self.write("compile_commands.json", json.dumps(
                [{"directory": str(self.folder), "file": "k.c",
                  "arguments": ["clang", "-xcl", flag, "k.c"]}]))
        configure("-DVALUE=id")
        self.write(".lanewise.yaml", "build: .")
        uri, shown = self.open("k.c", KERNEL.replace("id <", "VALUE <"))
        self.assertEqual(codes(shown), ["divergent-barrier"])
        configure("-DVALUE=0")
        self.until(uri, [])

    def test_half_typed_text(self):
        for name, text in [("k.cl", KERNEL), ("k.comp", SHADER.replace("INDEX", "0")),
                           ("k.cu", "__global__ void k(int *p) {\n  p[threadIdx.x] = 1;\n}\n")]:
            uri, whole = self.open(name, text)
            [worker] = self.client.workers()
            for length in range(0, len(text), 5):
                self.edit(uri, text[:length])
            self.assertRegex(self.edit(uri, text.rstrip("}\n"))[0]["message"], "expected")
            self.assertEqual(self.edit(uri, text), whole)
            self.assertEqual(self.client.workers(), [worker])

    def test_outdated_work_is_dropped(self):
        uri, _ = self.open("k.cl", KERNEL)
        [worker] = self.client.workers()
        os.kill(worker, signal.SIGSTOP)
        self.client.edit(uri, "broken")
        self.client.send(id="early", method="textDocument/inlayHint",
                         params={"textDocument": {"uri": uri}, "range": span(0, 9)})
        for _ in range(50):
            self.client.edit(uri, "broken")
        self.client.edit(uri, KERNEL)
        self.assertEqual(self.client.request("unknown", {})["error"]["code"], -32601)
        os.kill(worker, signal.SIGCONT)
        self.assertEqual(codes(self.client.diagnostics(uri)), ["divergent-barrier"])
        self.assertEqual(self.client.wait_for(lambda it: it.get("id") == "early")["error"]["code"],
                         -32801)

    def test_crash(self):
        # The compiler waits at this header until the test kills it.
        os.mkfifo(pipe := self.folder / "pipe.h")
        uri, _ = self.open("k.cl", KERNEL)
        self.client.edit(uri, '#include "pipe.h"\n')
        with open(pipe, "w"):
            os.kill(self.client.workers()[0], signal.SIGKILL)
        self.assertIn("the compiler has crashed", self.client.diagnostics(uri)[0]["message"])
        self.assertEqual(codes(self.edit(uri, KERNEL)), ["divergent-barrier"])

    def test_other_documents(self):
        self.client.open("untitled:Untitled-1", KERNEL)
        uri, shown = self.open("notes.txt", "text")
        self.assertEqual((shown, self.ask("inlayHint", uri, range=span(0, 9))), ([], []))

    def test_worker_ends_with_the_server(self):
        other = Client(["lanewise", "lsp"])
        uri = (self.folder / "k.cl").as_uri()
        other.open(uri, KERNEL)
        other.diagnostics(uri)
        [worker] = other.workers()
        other.server.stdin.close()
        self.assertEqual(other.server.wait(), 1)
        self.assertFalse(os.path.exists(f"/proc/{worker}"))


unittest.main(warnings="ignore")
