#include "spirv-format/Names.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

StringRef lookUp(const auto &names, auto value) {
  const auto *entry = find_if(names, [&](const auto &each) { return each.first == value; });
  return entry == std::end(names) ? "" : entry->second;
}

} // namespace

#define NAME(kind, name, number) {spv::kind(number), #name},

StringRef nameOf(spv::BuiltIn builtIn) {
  static constexpr std::pair<spv::BuiltIn, StringLiteral> names[] = {
#include "BuiltInNames.inc"
  };
  return lookUp(names, builtIn);
}

StringRef nameOf(spv::Decoration decoration) {
  static constexpr std::pair<spv::Decoration, StringLiteral> names[] = {
#include "DecorationNames.inc"
  };
  return lookUp(names, decoration);
}

StringRef nameOf(spv::ExecutionMode mode) {
  static constexpr std::pair<spv::ExecutionMode, StringLiteral> names[] = {
#include "ExecutionModeNames.inc"
  };
  return lookUp(names, mode);
}

#undef NAME

} // namespace lanewise::spirv
