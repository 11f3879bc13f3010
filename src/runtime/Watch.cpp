#include "runtime/Watch.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

using namespace llvm;

namespace lanewise {

std::string Watch::encode() const {
  return formatv("{0} {1} {2} {3}", unsigned(tool), subgroupSize, width, folder);
}

const Watch &Watch::ofProcess() {
  static const Watch &watch = *[] {
    auto *result = new Watch;
    const std::string text = sys::Process::GetEnv(variable).value_or("");
    StringRef rest = text;
    unsigned tool = 0;
    for (unsigned *number : {&tool, &result->subgroupSize, &result->width})
      if (rest.consumeInteger(10, *number) || !rest.consume_front(" "))
        return result;
    result->tool = probe::Tool(tool);
    result->folder = rest;
    return result;
  }();
  return watch;
}

} // namespace lanewise
