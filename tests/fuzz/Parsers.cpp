// libFuzzer's entry point, for the parser that LANEWISE_PARSER names.
#include "api/opencl/Options.h"
#include "check/Suppression.h"
#include "compiler/Binary.h"
#include "compiler/Load.h"
#include "frontend/mlir/Flatten.h"
#include "image/ImageOperations.h"
#include "ir/Spellings.h"
#include "source-model/Sources.h"
#include "support/Npy.h"
#include "support/Printf.h"
#include "tools/cli/Arguments.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using namespace lanewise;

namespace {

template <typename T> void drop(Expected<T> result) { consumeError(result.takeError()); }

/// Text would only reach the assembler of SPIRV-Tools.
void spirvModule(StringRef bytes) {
  if (!bytes.starts_with("\x03\x02\x23\x07") && !bytes.starts_with("\x07\x23\x02\x03"))
    return;
  for (const Form form : {Form::AsGiven, Form::KernelIR})
    drop(loadText(bytes, {"in.spv", Language::SPIRV, {}}, form));
}

void npy(StringRef bytes) { drop(decodeNpy({bytes, "in.npy"})); }

void format(StringRef bytes) {
  const PrintfOperand operands[] = {{PrintfOperand::Integer, {7}},
                                    {PrintfOperand::Float, {bit_cast<uint64_t>(1.5)}},
                                    {PrintfOperand::Pointer, {8}},
                                    {PrintfOperand::Integer, {1, 2, 3, ~uint64_t(0)}},
                                    {PrintfOperand::Float, {0, ~uint64_t(0)}}};
  for (const size_t first : seq(std::size(operands)))
    formatPrintf(bytes, ArrayRef(operands).drop_front(first), [](uint64_t) { return "text"; });
}

void mlirText(StringRef bytes) { drop(mlir::flatten(bytes, {bytes, "in.mlir"})); }

/// It names no file, and asks for no more memory than the fuzzer allows.
void argument(StringRef bytes) {
  if (bytes.contains('@') || (bytes.contains(':') && count_if(bytes, isDigit) > 5))
    return;
  const ScalarType half{ScalarType::Float, 2}, integer{ScalarType::Signed, 4};
  for (const Parameter::Kind kind : {Parameter::Value, Parameter::GlobalBuffer,
                                     Parameter::LocalBuffer, Parameter::Image, Parameter::Sampler})
    for (const Parameter &parameter :
         {Parameter{"x", kind, "int", integer, 1, 4}, Parameter{"x", kind, "half3", half, 3, 8}})
      drop(parseArguments({{"k", {parameter}, std::nullopt}, {std::nullopt}}, "x=" + bytes.str()));
}

/// Those that take a single word or line.
void words(StringRef bytes) {
  demangleOpenCL(bytes);
  parseImageOperation(bytes);
  drop(opencl::parseCompilerOptions(bytes));
  drop(opencl::parseLinkerOptions(bytes));
  drop(decodeBinary(bytes));
  const std::vector<std::string> lines = source_model::printableLines(bytes);
  check::isIgnored(lines, lines.size(), check::allRules().front()->name);
}

auto chosenParser() {
  const std::pair<StringRef, void (*)(StringRef)> parsers[] = {
      {"spirv", spirvModule}, {"npy", npy},           {"printf", format},
      {"mlir", mlirText},     {"argument", argument}, {"words", words}};
  for (const auto &[name, parse] : parsers)
    if (name == std::getenv("LANEWISE_PARSER"))
      return parse;
  errs() << "LANEWISE_PARSER must be one of " << join(make_first_range(parsers), ", ") << '\n';
  std::exit(2);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const char *bytes, size_t size) {
  static const auto parse = chosenParser();
  parse({bytes, size});
  return 0;
}
