// Building, compiling and linking, and program binaries.
#include "Host.h"

namespace host {
namespace {

struct Programs : HostTest {
  Owned<cl_program> object(const std::string &source) const {
    Owned program = fromSource(source);
    EXPECT_OK(clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr))
        << logOf(program);
    return program;
  }

  Owned<cl_program> link(std::vector<cl_program> inputs, const char *options = "",
                         cl_int expected = CL_SUCCESS) const {
    cl_int status = 1;
    Owned program = clLinkProgram(context, 0, nullptr, options, inputs.size(), inputs.data(),
                                  nullptr, nullptr, &status);
    EXPECT_EQ(status, expected);
    return program;
  }

  std::string failureOf(const std::string &source, const std::string &options = "") const {
    const Owned program = fromSource(source);
    EXPECT_EQ(build(program, options), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_EQ(refusal(clCreateKernel, program, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
    return logOf(program);
  }
};

constexpr const char *caller = "int f(); kernel void k(global int *x) { *x = f(); }";

TEST_F(Programs, AnEmptyFolderNameDoesNotSwallowTheNextOption) {
  EXPECT_THAT(run(kernel("kernel void k(global int *x) { *x = A; }", "-I \"\" -DA=3"), 1), Each(3));
}

TEST_F(Programs, EveryRefusalIsInTheLog) {
  EXPECT_THAT(failureOf("\nkernel void k() { y; }"),
              HasSubstr("<source>:2:19: error: use of undeclared identifier 'y'"));
  EXPECT_THAT(failureOf(caller), HasSubstr("'f'"));
  EXPECT_THAT(failureOf("int f(int n) { return n ? f(n - 1) : 0; }"
                        "kernel void k(global int *x) { *x = f(*x); }"),
              HasSubstr("recurs"));
  EXPECT_THAT(
      failureOf("kernel void k(global int *x) { int a[1 << 23]; a[*x] = 1; *x = a[x[1]]; }"),
      HasSubstr("private memory"));
  EXPECT_THAT(failureOf("constant int t[200000000] = {1};"
                        "kernel void k(global int *x) { *x = t[*x]; }"),
              HasSubstr("past the limit of 64 MiB"));
  EXPECT_THAT(failureOf("kernel void k() { __asm__(\"ud2\"); }"), HasSubstr("error"));
}

TEST_F(Programs, LaxPointerTypesAreOnlyAWarning) {
  const std::string source = "kernel void k(global int *x) { global int2 *pair = x; *pair = 4; }";
  const Owned program = fromSource(source);
  EXPECT_THAT(run(kernelOf(program), 2), Each(4));
  EXPECT_THAT(logOf(program), HasSubstr("warning: incompatible pointer types"));
  EXPECT_THAT(failureOf(source, "-Werror"), HasSubstr("error: incompatible pointer types"));
}

TEST_F(Programs, OptionsAreSplitAsInAShell) {
  writeFile(scratchFolder() / "a folder/h.h", "#define H 100");
  const std::string options = "-D A=1\t-DB=\"2 + 3\"\n-I '" +
                              (scratchFolder() / "a folder").string() +
                              "' -cl-mad-enable -cl-fast-relaxed-math";
  EXPECT_THAT(
      run(kernel("#include <h.h>\nkernel void k(global int *x) { *x = A + B + H; }", options), 1),
      ElementsAre(106));
  for (const char *wrong : {"-fplugin=x.so", "-cl-ext=+all", "-D", "-cl-std=CL9.9", "word"})
    EXPECT_EQ(build(fromSource(addSource), wrong), CL_INVALID_BUILD_OPTIONS) << wrong;
}

TEST_F(Programs, AProgramIsRebuiltOnceItsKernelsAreGone) {
  const Owned program = fromSource("kernel void k(global int *x) { *x = N; }");
  Owned first = kernelOf(program, "-DN=1");
  const Owned result = buffer({0});
  setArgument(first, 0, result);
  EXPECT_OK(launch(first, 1));
  EXPECT_EQ(build(program, "-DN=2"), CL_INVALID_OPERATION);
  first.reset();
  const Owned second = kernelOf(program, "-DN=2");
  EXPECT_THAT(read(result), ElementsAre(1));
  EXPECT_THAT(run(second, 1), ElementsAre(2));
}

TEST_F(Programs, ObjectsAndLibrariesLinkAlsoFromTheirBinaries) {
  const Owned library = link({object("int g(); int f() { return g() + 1; }"),
                              object("static int h() { return 4; } int g() { return h(); }")},
                             "-create-library");
  EXPECT_EQ(
      info<cl_program_binary_type>(clGetProgramBuildInfo, library, device, CL_PROGRAM_BINARY_TYPE),
      cl_program_binary_type(CL_PROGRAM_BINARY_TYPE_LIBRARY));
  const Owned program = link({fromBinary(binaryOf(object(caller))), fromBinary(binaryOf(library))});
  EXPECT_THAT(run(make(clCreateKernel, program, "k"), 1), ElementsAre(5));
  EXPECT_THAT(run(kernelOf(fromBinary(binaryOf(program))), 1), ElementsAre(5));
  EXPECT_THAT(run(make(clCreateKernel, fromBinary(binaryOf(program)), "k"), 1), ElementsAre(5));
}

TEST_F(Programs, AKernelCallsAKernelOfAnotherObject) {
  const Owned program = link(
      {object("kernel void add(global int *, int); kernel void k(global int *x) { add(x, 3); }"),
       object(addSource)});
  EXPECT_THAT(run(make(clCreateKernel, program, "k"), 2), ElementsAre(3, 3));
}

TEST_F(Programs, ALinkThatFailsHasALog) {
  const Owned f = object("int f() { return 1; }");
  EXPECT_THAT(logOf(link({f, f}, "", CL_LINK_PROGRAM_FAILURE)), HasSubstr("multiply defined"));
  EXPECT_THAT(logOf(link({object(caller)}, "", CL_LINK_PROGRAM_FAILURE)), HasSubstr("'f'"));
  EXPECT_THAT(logOf(link({object(caller), object("float f(float y) { return y; }")}, "",
                         CL_LINK_PROGRAM_FAILURE)),
              HasSubstr("error"));
  link({f}, "-enable-link-options", CL_INVALID_LINKER_OPTIONS);
  link({fromSource(caller)}, "", CL_INVALID_OPERATION);
}

TEST_F(Programs, EmbeddedHeadersComeBeforeFiles) {
  writeFile(scratchFolder() / "headers/sub/n.h", "#error the file was read");
  const std::string options = "-I" + (scratchFolder() / "headers").string();
  for (const int value : {1, 2}) {
    const Owned program = fromSource(
        "#include <sub/n.h>\n#include \"m.h\"\nkernel void k(global int *x) { *x = N; }");
    const Owned n = fromSource("#define N M");
    const Owned m = fromSource("#define M " + std::to_string(value));
    const cl_program headers[] = {n, m, n};
    const char *names[] = {"sub/n.h", "m.h", "m.h"};
    EXPECT_OK(
        clCompileProgram(program, 0, nullptr, options.c_str(), 3, headers, names, nullptr, nullptr))
        << logOf(program);
    EXPECT_THAT(run(make(clCreateKernel, link({program}), "k"), 1), ElementsAre(value));
  }
}

TEST_F(Programs, ADamagedOrLaterBinaryIsRefused) {
  const Owned program = fromSource(addSource);
  EXPECT_OK(build(program));
  const std::string binary = binaryOf(program);
  EXPECT_TRUE(binary.starts_with(std::string("lanewise\1\0\0\0\4\0\0\0", 16)));
  const auto expectRefused = [&](const std::string &bytes) {
    const auto *start = reinterpret_cast<const unsigned char *>(bytes.data());
    const size_t size = bytes.size();
    cl_int own = CL_SUCCESS;
    EXPECT_EQ(refusal(clCreateProgramWithBinary, context, 1, &device, &size, &start, &own),
              CL_INVALID_BINARY);
    EXPECT_EQ(own, CL_INVALID_BINARY);
  };
  for (size_t place = 1; place < binary.size(); place += 1 + place / 8) {
    std::string damaged = binary;
    ++damaged[place];
    expectRefused(damaged);
    expectRefused(binary.substr(0, place));
  }
}

// Release 0.1.0 made this file from version1.cl. It must never be made again.
TEST_F(Programs, ABinaryOfVersion1Loads) {
  const Owned stored = kernelOf(fromBinary(readFile(INPUTS "/version1.bin")));
  EXPECT_THAT(run(stored, 4, 4), ElementsAre(43, 32, 21, 10));
}

} // namespace
} // namespace host
