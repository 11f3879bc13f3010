#include "api/cuda/Failures.h"

#include <llvm/ADT/SmallSet.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FormatVariadic.h>

#include <csignal>

using namespace llvm;

namespace lanewise::cuda {
namespace {

std::string spell(const std::array<uint32_t, 3> &id) {
  return formatv("[{0},{1},{2}]", id[0], id[1], id[2]);
}

/// Writes a line for each failed assertion in the log, as CUDA does, and for the first thread at
/// each other trap. Returns whether there was an assertion.
bool printTraps(const Kernel &kernel, const TrapLog &log, raw_ostream &out) {
  auto entries = filter_to_vector(log.entries, [&](const TrapLog::Record &entry) {
    return entry.trap != 0 && entry.trap <= kernel.traps.size();
  });
  std::ranges::sort(entries, {}, [](const TrapLog::Record &entry) {
    const auto &[group, local, trap] = entry;
    return std::array{group[2], group[1], group[0], local[2], local[1], local[0]};
  });
  bool hasAssertion = false;
  SmallSet<uint32_t, 4> printed;
  for (const auto &[group, local, trap] : entries) {
    const auto &[place, condition] = kernel.traps[trap - 1];
    if (condition.empty() && !printed.insert(trap).second)
      continue;
    out << place << ": block: " << spell(group) << ", thread: " << spell(local);
    out << (condition.empty() ? " traps.\n" : " Assertion `" + condition + "` failed.\n");
    hasAssertion |= !condition.empty();
  }
  return hasAssertion;
}

} // namespace

cudaError_t reportFault(const Kernel &kernel, const Fault &fault, const TrapLog &log) {
  std::string text;
  raw_string_ostream out(text);
  const bool isAssertion = printTraps(kernel, log, out);
  const bool isAccess = !isAssertion && (fault.signal == SIGSEGV || fault.signal == SIGBUS);
  out << "lanewise: error: the kernel '" << demangle(kernel.signature.name) << "' ";
  if (!isAccess)
    out << (isAssertion ? "failed an assertion" : "trapped");
  else if (fault.address)
    out << "made an illegal memory access at " << fault.address;
  else
    out << "made an illegal memory access through a null, misaligned or wild pointer";
  out << (isAccess && !Watch::ofProcess() ? "; 'lanewise sanitize -- PROGRAM' finds its line\n"
                                          : "\n");
  std::fputs(text.c_str(), stderr);
  if (isAssertion)
    return cudaErrorAssert;
  return isAccess ? cudaErrorIllegalAddress : cudaErrorLaunchFailure;
}

} // namespace lanewise::cuda
