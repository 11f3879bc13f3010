"""Each kernel is either checked or named as not checked."""

import json
import pathlib
import shutil
import subprocess
import sys
import unittest

SCRATCH = pathlib.Path(sys.argv[1])

BODY = "{ if (p[threadIdx.x] > 0) __syncthreads(); p[threadIdx.x] = 0; }\n"
TEMPLATE = "template <class T, int N = 1> __global__ void k(T *p) " + BODY
CLEAN = "__global__ void clean(int *p) { *p = 0; }\n"
LIBRARY = "cublasHandle_t h; cublasCreate(&h);"


class Unchecked(unittest.TestCase):
    def setUp(self):
        shutil.rmtree(SCRATCH, ignore_errors=True)
        SCRATCH.mkdir(parents=True)

    def check(self, *words):
        return subprocess.run(["lanewise", "check", *words], cwd=SCRATCH, capture_output=True,
                              encoding="utf-8")

    def expect(self, text, kernels, findings, unchecked=(), name="a.cu", words=()):
        (SCRATCH / name).write_text(text)
        done = self.check("--format", "json", name, *words)
        report = json.loads(done.stdout)
        self.assertEqual(
            (report["kernels"], len(report["findings"]),
             [error["unchecked"] for error in report["errors"]], done.returncode),
            (kernels, findings, list(unchecked), 2 if unchecked else min(findings, 1)), done.stderr)
        for each in unchecked:
            self.assertIn(f"'{each}' was not checked: ", done.stderr)
        return report

    def test_spaced_chevrons(self):
        for launch in ["k<int> << <1, 64 >> > (p)", "k < < < 1, 64 > > > (p)",
                       "k <<\n<1, n >> 1 >>\n> (p)", "k<int><<<1, Size<2>::n >> >(p)"]:
            self.expect(TEMPLATE + "template <int N> struct Size { enum { n = N }; };\n"
                        f"void go(int *p, int n) {{ {launch}; }}", 1, 1)
        (SCRATCH / "go.h").write_text("#define GO(p) k << <1, 2 >> > (p)\n")
        self.expect(TEMPLATE + '#include "go.h"\nvoid go(int *p) { GO(p); }', 1, 1)

    def test_other_chevrons_stay(self):
        self.expect("""template <class T> struct S;
            template <class T> int operator<<(S<T>, int);
            template <class T> struct S { friend int operator<< <T>(S<T>, int); };
            static_assert("<< <"[2] == ' ' && R"(" << <)"[4] == ' ', "");
            S<S<S<int> > > s;\n""" + CLEAN, 1, 0)

    def test_a_launch_in_host_code_that_does_not_compile(self):
        for code, count in [
                (f"void go(int *p) {{ {LIBRARY} k<<<1, 2>>>(p); k<float, 3><<<1, 2>>>(0); }}", 2),
                (f"void go() {{ {LIBRARY} {'oops();' * 30} k<int><<<1, 2>>>(0); }}", 1),
                ("void go() { Buffer b; k<int><<<b.size(), 1>>>(b.data()); }", 1),
                ("void go() { Buffer b; for (auto x : b) k<float><<<1, 2>>>(x); }", 1),
                ("void go() { Buffer b; using R = int; const int n = 2; k<R, n><<<1, 2>>>(b.p); }",
                 1),
                (f"template <class T, int N> void run() {{ {LIBRARY} k<T, N><<<1, 2>>>(0); }}\n"
                 "void go() { run<int, 1>(); run<float, 2>(); }", 2),
                (f"template <class T> struct S {{ void f() {{ {LIBRARY} k<T><<<1, 2>>>(0); }} }};\n"
                 "void go() { S<int>().f(); }", 1),
                ("template <class T> void run(T *p) { k<<<1, 2>>>(p); }\n"
                 "void go() { Buffer b; run<int>(b.p); }", 1),
                ("template <class T> void run(T *p) { k<<<1, 2>>>(p); }\n"
                 f"void go(int *p) {{ {LIBRARY} run(p); }}", 1),
                ("template <class T> void run(T *p) { oops(1); k<<<1, 2>>>(p); }\n"
                 "void go(int *p) { run(p); }", 1)]:
            with self.subTest(code):
                self.expect(TEMPLATE + code, count, 1)
        self.expect("namespace a { namespace { " + TEMPLATE + "} }\n"
                    f"void go() {{ {LIBRARY} a::k<int><<<1, 2>>>(0); }}", 1, 1)

    def test_a_launch_that_is_lost_beside_one_that_is_not(self):
        good = TEMPLATE + "void good(int *p) { k<<<1, 2>>>(p); }\n"
        report = self.expect(good + "void go() { Buffer b; k<<<1, 2>>>(b.data()); }", 1, 1, ["k<>"])
        self.assertIn("unknown type name 'Buffer'", report["errors"][0]["text"])
        self.expect(good + f"void go() {{ enum E {{}}; {LIBRARY} k<E><<<1, 2>>>(0); }}", 1, 1,
                    ["k<E, 1>"])
        self.expect(good + "void go() { k<Unknown><<<1, 2>>>(0); }", 1, 1, ["k<Unknown>"])

    def test_an_instance_that_does_not_compile(self):
        report = self.expect("template <class T> __global__ void k() { T::f(); }\n" + CLEAN +
                             f"void go() {{ {LIBRARY} k<int><<<1, 2>>>(); }}", 1, 0, ["k<int>"])
        self.assertIn("has no members", report["errors"][0]["text"])

    def test_a_lambda_in_host_code_that_compiles(self):
        self.expect("template <class F> __global__ void each(F f) { f(); }\n"
                    "void good() { each<<<1, 2>>>([] __device__ {}); }\n"
                    f"void bad() {{ {LIBRARY} }}", 1, 0)

    def test_a_template_without_an_instance(self):
        report = self.expect(TEMPLATE + CLEAN, 1, 0, ["k"])
        self.assertEqual((report["files"], report["errors"][0]["line"]), (0, 1))
        self.expect(TEMPLATE + "template __global__ void k<int>(int *);", 1, 1)
        self.expect("// lanewise: ignore(unchecked)\n" + TEMPLATE, 0, 0)
        self.expect("template <class T> struct S { friend __global__ void k(S) {} };", 0, 0, ["k"])

    def test_a_header_is_checked_through_the_files_that_instantiate_it(self):
        (SCRATCH / "sub").mkdir()
        (SCRATCH / "sub/b.cu").write_text('#include "../k.cuh"\nauto *f = k<int>;')
        (SCRATCH / "c.cu").write_text('#include "k.cuh"\n')
        self.expect(TEMPLATE, 0, 0, ["k"], name="k.cuh", words=["c.cu"])
        self.expect(TEMPLATE, 1, 1, name="k.cuh", words=["."])

    def test_a_file_without_kernels(self):
        self.expect("int main() {}", 0, 0)
        self.expect("", 0, 0, name="a.cl")
        report = self.expect("inline __device__ void f(int *p) " + BODY + """
            static __device__ int g(int v) {
              return threadIdx.x < 32 ? __shfl_sync(~0u, v, 0) : 0;
            }""", 0, 1)
        self.assertEqual(report["functions"], 2)
        self.expect("template <class T> __device__ void f(T *p) " + BODY, 0, 0, ["f"])
        self.expect("static void f() { if (get_local_id(0)) barrier(0); }", 0, 1, name="a.cl")

    def test_unused_inline_kernels(self):
        self.expect("static inline __global__ void k(int *p) " + BODY, 1, 1)
        self.expect("inline kernel void k() { if (get_local_id(0)) barrier(0); }", 1, 1,
                    name="a.cl")

    def test_all_kernels_are_behind_a_macro(self):
        cuda = "#ifdef ON\n__global__ void __launch_bounds__(64) k(int *p) " + BODY + "#endif\n"
        self.expect(cuda, 0, 0, ["k"])
        self.expect(cuda, 1, 1, words=["-DON"])
        (SCRATCH / "b.cu").write_text('#define ON\n#include "a.cu"\n')
        self.expect(cuda, 1, 1, words=["b.cu"])
        self.expect("#if ON\n__kernel void k() __attribute__((unused)) {}\n#endif\n"
                    "kernel void declared();", 0, 0, ["k"], name="a.cl")

    def test_some_kernels_are_behind_a_macro(self):
        other = "__global__ void k(int *p) " + BODY
        self.expect(CLEAN + "#ifdef ON\n" + other + "#endif\n", 1, 0)
        self.expect(CLEAN + "#if __CUDA_ARCH__ >= 900\n" + other + "#endif\n", 1, 0, ["k"])
        self.expect("#if __CUDA_ARCH__ >= 900\n" + other + "#else\n" + other + "#endif\n", 1, 1)

    def test_one_kernel_that_is_not_supported(self):
        self.expect('__global__ void odd() { asm("tcgen05.fence;"); }\n'
                    "__global__ void k(int *p) " + BODY, 1, 1, ["odd"])
        self.expect("void f(); kernel void odd() { f(); } kernel void k() {}", 1, 0, ["odd"],
                    name="a.cl")
        self.expect("""target triple = "spir64"
            define void @f() { call void @f()
              ret void }
            define spir_kernel void @odd() { call void @f()
              ret void }
            define spir_kernel void @k() { ret void }""", 1, 0, ["odd"], name="a.ll")

    def test_the_counts_are_in_every_format(self):
        (SCRATCH / "a.cu").write_text(TEMPLATE + CLEAN)
        (SCRATCH / "b.comp").write_text("#version 450\nvoid main() {}")
        self.assertEqual(self.check(".").stdout,
                         "0 findings; 2 kernels checked, 1 not checked; 1 file checked in full\n")
        self.assertEqual(self.check("a.cu", "--format", "sarif", "-o", "out").returncode, 2)
        (run,) = json.loads((SCRATCH / "out").read_text())["runs"]
        self.assertEqual(run["properties"], {"files": 0, "kernels": 1, "functions": 0})
        (invocation,) = run["invocations"]
        self.assertFalse(invocation["executionSuccessful"])
        self.assertEqual(invocation["toolExecutionNotifications"][0]["properties"],
                         {"unchecked": "k"})

    def test_a_baseline_hides_findings_and_not_gaps(self):
        (SCRATCH / "a.cu").write_text(TEMPLATE + "__global__ void old(int *p) " + BODY)
        self.assertEqual(self.check("a.cu", "--write-baseline", "known").returncode, 2)
        done = self.check("a.cu", "--baseline", "known")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stdout, "^0 findings")


unittest.main(argv=sys.argv[:1])
