#include "runtime/Resources.h"

#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Threading.h>

#include <unistd.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Empty if there is no such file. The kernel's files claim a size of 0, so they are read as
/// streams.
std::string textOf(const Twine &path) {
  const auto buffer = MemoryBuffer::getFileAsStream(path);
  return buffer ? (*buffer)->getBuffer().trim().str() : "";
}

/// A group without a limit has `max` or -1 in place of a number.
void applyGroup(const std::string &folder, CgroupLimits &limits) {
  const auto read = [&](StringRef name) { return textOf(folder + "/" + name); };
  for (const std::string &text :
       {read("cpu.max"), read("cpu.cfs_quota_us") + " " + read("cpu.cfs_period_us")}) {
    const auto [first, second] = StringRef(text).split(' ');
    if (uint64_t quota = 0, period = 0;
        to_integer(first, quota, 10) && to_integer(second, period, 10) && quota != 0 && period != 0)
      limits.cores = std::min(limits.cores, divideCeil(quota, period));
  }
  for (const StringRef name : {"memory.max", "memory.limit_in_bytes"})
    if (uint64_t bytes = 0; to_integer(read(name), bytes, 10))
      limits.bytes = std::min(limits.bytes, bytes);
}

const CgroupLimits &ownLimits() {
  static const CgroupLimits limits = readCgroupLimits();
  return limits;
}

} // namespace

CgroupLimits readCgroupLimits(StringRef root) {
  CgroupLimits limits;
  const std::string groups = textOf(root + "/proc/self/cgroup");
  // A line is `ID:CONTROLLERS:PATH`, and version 2 has no controllers. A container may have only
  // its own group mounted, at the root, which the walk up the path reaches last.
  for (const StringRef line : split(groups, '\n')) {
    const auto [controllers, group] = line.split(':').second.split(':');
    if (!controllers.empty() && !is_contained(split(controllers, ','), "cpu") &&
        !is_contained(split(controllers, ','), "memory"))
      continue;
    const std::string mount = (root + "/sys/fs/cgroup/" + controllers).str();
    for (StringRef path = group; !path.empty(); path = sys::path::parent_path(path))
      applyGroup(mount + path.str(), limits);
  }
  return limits;
}

unsigned usableCores() {
  static const unsigned cores = std::min<uint64_t>(
      {hardware_concurrency().compute_thread_count(), ownLimits().cores, limits::threads});
  return cores;
}

uint64_t usableMemory() {
  static const uint64_t bytes =
      std::min(uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE), ownLimits().bytes);
  return bytes;
}

} // namespace lanewise
