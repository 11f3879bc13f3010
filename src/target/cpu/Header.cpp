#include "target/cpu/Header.h"

#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
/// The texts of abi/CpuLaunch.inc and of HeaderLauncher.inc, which the build embeds.
StringRef cpuLaunchDeclarations();
StringRef headerLauncher();
} // namespace lanewise

namespace lanewise::cpu {
namespace {

// Headers of different releases may meet in one program. So `lanewise_range` never changes, and
// the number in `lanewise_v2` rises with each change to the ABI, such as one to these figures.
static_assert(sizeof(LaunchState) == 120 && scratchAlignment == 4096 && bufferAlignment == 128);
constexpr StringLiteral prologue =
    R"(/* Written by lanewise. Each NAME_launch returns 0 once its kernel has run, or -1 if the sizes do
   not suit it or memory runs out. With -fopenmp it uses all cores. Link with -lm. */
#include <stdint.h>
#include <stdlib.h>

#ifndef LANEWISE_RANGE
#define LANEWISE_RANGE
/* The global sizes end at the first 0. A local size of 0 leaves the choice to the launch. */
typedef struct {
  uint64_t global[3], local[3], offset[3];
} lanewise_range;
#endif

#ifdef __cplusplus
extern "C" {
#endif

#ifndef LANEWISE_V2
#define LANEWISE_V2
)";

/// A half is passed by its bits.
std::string typeOf(const std::optional<ScalarType> &scalar) {
  if (!scalar)
    return "void";
  if (scalar->kind == ScalarType::Float && scalar->bytes > 2)
    return scalar->bytes == 4 ? "float" : "double";
  return formatv("{0}int{1}_t", scalar->kind == ScalarType::Signed ? "" : "u", 8 * scalar->bytes);
}

std::string initializerOf(const std::optional<ExportedCode> &code,
                          const std::optional<Size3> &localSize) {
  if (!code)
    return "{NULL, 1, 1, 0, 0, 0, 0}";
  const auto &[lanes, localBytes, bytesPerVector, suspends] = code->layout;
  return formatv("{{{0}, {1}, {2}, {3}, {4}, {5}, {6}}", code->symbol, lanes.width, lanes.rows,
                 unsigned(lanes.byRows),
                 localSize && !lanes.inRuns ? lanes.vectorsIn(*localSize) : 0, localBytes,
                 bytesPerVector);
}

void declare(const ExportedKernel &kernel, raw_ostream &out) {
  std::string parameters, words, kinds;
  for (const Parameter &parameter : kernel.signature.parameters) {
    // The prefix keeps a name from being a keyword or a macro of C or C++.
    const std::string name = "arg_" + asIdentifier(parameter.name);
    const std::string type = typeOf(parameter.scalar);
    const bool isScalar =
        parameter.kind == Parameter::Value && parameter.scalar && parameter.components == 1;
    const bool isLocal = parameter.kind == Parameter::LocalBuffer;
    parameters += ",\n    ";
    parameters += isLocal                                     ? "size_t "
                  : isScalar                                  ? type + " "
                  : parameter.kind == Parameter::GlobalBuffer ? type + " *"
                                                              : "const " + type + " *";
    parameters += name;
    words += formatv("(uintptr_t){0}{1}, ", isScalar ? "&" : "", name);
    kinds += isLocal ? 'L' : '-';
  }
  const LaneLayout &lanes = kernel.general.layout.lanes;
  const std::string &symbol = kernel.general.symbol;
  const Size3 local = kernel.localSize.value_or(Size3{});
  const TileShape tile = lanes.inRuns ? kernel.tile : TileShape{0, 0};
  out << "\n#ifndef " << symbol << "_declared\n#define " << symbol << "_declared\n"
      << "lanewise_v2_group " << symbol << ";\n";
  if (kernel.special)
    out << "lanewise_v2_group " << kernel.special->symbol << ";\nlanewise_v2_test " << kernel.test
        << ";\n";
  out << "static inline int " << symbol << "_launch(lanewise_range range" << parameters
      << ") {\n  const lanewise_v2_kernel kernel = {"
      << formatv(
             "\n      {0},\n      {1},\n      {2}, {3}, {4}, {{{5}, {6}, {7}}, {8}, {9}, {{{10}}",
             initializerOf(kernel.general, kernel.localSize),
             initializerOf(kernel.special, kernel.localSize), kernel.special ? kernel.test : "NULL",
             tile.length, tile.rows, unsigned(lanes.axes[0]), unsigned(lanes.axes[1]),
             unsigned(lanes.axes[2]), kernel.signature.largestGroup.value_or(limits::workGroupSize),
             limits::localBytes, make_range(local.begin(), local.end()))
      << "};\n  uintptr_t arguments[] = {" << words << "0};\n"
      << "  return lanewise_v2_launch(&kernel, range, arguments, \"" << kinds
      << "\");\n}\n#endif\n";
}

} // namespace

std::string asIdentifier(StringRef name) {
  std::string result;
  for (const char letter : name)
    result += isAlnum(letter) || letter == '_' ? std::string(1, letter)
                                               : "_" + toHex(StringRef(&letter, 1), true);
  return result;
}

std::string headerFor(ArrayRef<ExportedKernel> kernels) {
  std::string text;
  raw_string_ostream out(text);
  out << prologue << cpuLaunchDeclarations()
      << "\nenum { lanewise_v2_buffer_alignment = " << bufferAlignment << " };\n"
      << headerLauncher();
  for (const ExportedKernel &kernel : kernels)
    declare(kernel, out);
  return text + "\n#ifdef __cplusplus\n}\n#endif\n";
}

} // namespace lanewise::cpu
