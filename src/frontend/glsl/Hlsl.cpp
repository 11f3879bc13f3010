#include "frontend/glsl/Hlsl.h"

#include "frontend/glsl/Glslang.h"
#include "frontend/glsl/HlslEntries.h"
#include "frontend/glsl/Stages.h"
#include "spirv-format/Binary.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;
using enum spv::Op;

namespace lanewise {
namespace {

/// glslang lacks this intrinsic. It is given a function that returns its argument, and
/// `decorateNonUniform` marks what comes from a call of it.
constexpr StringLiteral nonUniformName = "NonUniformResourceIndex",
                        nonUniformDefinition =
                            "uint NonUniformResourceIndex(uint index) { return index; }\n"
                            "int NonUniformResourceIndex(int index) { return index; }\n";

/// The results of those calls, and their copies in variables.
SetVector<uint32_t> nonUniformValues(const spirv::Binary &binary) {
  DenseSet<uint32_t> sources;
  SetVector<uint32_t> values;
  for (spirv::Statement each : binary.statements) {
    if (each.op == OpName) {
      const uint32_t id = each.operands.consume_front();
      if (StringRef(spirv::consumeText(each.operands)).split('(').first == nonUniformName)
        sources.insert(id);
    } else if (each.op == OpStore && values.contains(each.operands[1])) {
      sources.insert(each.operands[0]);
    } else if (is_contained({OpFunctionCall, OpLoad, OpBitcast}, each.op) &&
               (sources.contains(each.operands[0]) || values.contains(each.operands[0]))) {
      values.insert(each.result);
    }
  }
  return values;
}

/// Turns `OpFunctionCall type result function argument` into `OpLoad type result argument None`,
/// since the function's lines are not in the user's file.
void replaceByLoad(std::string &module, const spirv::Statement &call) {
  const uint32_t words[] = {5U << spv::WordCountShift | uint32_t(OpLoad), call.type, call.result,
                            call.operands[1], uint32_t(spv::MemoryAccessMask::MaskNone)};
  module.replace(4 * size_t(call.offset), sizeof words, reinterpret_cast<const char *>(words),
                 sizeof words);
}

void decorateNonUniform(std::string &module) {
  const spirv::Binary binary = cantFail(spirv::parseBinary({module, ""}));
  const SetVector<uint32_t> values = nonUniformValues(binary);
  for (const spirv::Statement &each : binary.statements)
    if (each.op == OpFunctionCall && each.operands.size() == 2 && values.contains(each.result))
      replaceByLoad(module, each);
  std::vector<uint32_t> words;
  for (const uint32_t id : values)
    append_values(words, 3U << spv::WordCountShift | uint32_t(OpDecorate), id,
                  uint32_t(spv::Decoration::NonUniform));
  // Decorations come just before the types.
  const auto firstType = find_if(binary.statements, [](const spirv::Statement &each) {
    return spirv::findOpcode(each.op)->name.starts_with("OpType");
  });
  module.insert(4 * size_t(firstType->offset), reinterpret_cast<const char *>(words.data()),
                4 * words.size());
}

/// The functions to compile. One may still lack a stage.
Expected<std::vector<HlslFunction>> chooseEntries(std::vector<HlslFunction> functions,
                                                  std::optional<Stage> stage, StringRef entry,
                                                  const std::string &path) {
  const auto named = find_if(functions, [&](const HlslFunction &each) {
    return each.name == (entry.empty() ? "main" : entry);
  });
  if (named != functions.end())
    return std::vector<HlslFunction>{{named->name, stage ? stage : named->stage}};
  if (!entry.empty())
    return errorAt({path}, "the file defines no function '" + entry + "'" +
                               suggestionFor(entry, map_to_vector(functions, [](const auto &each) {
                                               return StringRef(each.name);
                                             })));
  erase_if(functions,
           [&](const HlslFunction &each) { return !each.stage || (stage && each.stage != stage); });
  if (functions.empty())
    return errorAt({path}, "no function looks like an entry point; name one with --entry");
  return functions;
}

} // namespace

Expected<std::vector<CompiledEntry>> compileHlsl(const SourceInput &input,
                                                 std::optional<Stage> stage, StringRef entry) {
  const std::string path = input.text.getBufferIdentifier().str();
  Expected<std::string> text = preprocessHlsl(input);
  if (!text)
    return text.takeError();
  Expected<std::vector<HlslFunction>> functions =
      chooseEntries(functionsOfHlsl(*text), stage ? stage : stageOfFile(path), entry, path);
  if (!functions)
    return functions.takeError();
  const bool marksIndices = StringRef(*text).contains(nonUniformName);
  std::vector<CompiledEntry> entries;
  for (const auto &[name, own] : *functions) {
    if (!own)
      return errorAt({path}, "the stage of '" + name + "' is not known: give --stage, or end the " +
                                 "file's name in .frag.hlsl or the like");
    if (*own > Stage::Fragment)
      return errorAt({path}, "glslang does not compile " + nameOf(*own) + " shaders in HLSL; " +
                                 "give lanewise the SPIR-V that DXC makes of this file");
    // `discard` and `clip` let a pixel go on as a helper in Direct3D. glslang translates them so
    // only for Vulkan 1.3.
    Expected<std::string> module =
        runGlslang(input, {.dialect = ShaderDialect::Hlsl,
                           .stage = *own,
                           .targetsVulkan13 = *own == Stage::Fragment,
                           .entry = name,
                           .preamble = marksIndices ? nonUniformDefinition.str() : ""});
    if (!module)
      return module.takeError();
    if (marksIndices)
      decorateNonUniform(*module);
    entries.push_back({name, *own, std::move(*module)});
  }
  return entries;
}

} // namespace lanewise
