// The memory in which a thread keeps the local and private variables of the work-group that it
// runs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise {

/// Borrows this thread's block, which starts at a page boundary and has undefined contents. The
/// thread keeps it for its next launch unless it is very large.
class ThreadScratch {
public:
  explicit ThreadScratch(uint64_t bytes);
  ~ThreadScratch();
  ThreadScratch(const ThreadScratch &) = delete;
  ThreadScratch &operator=(const ThreadScratch &) = delete;

  /// Null if there is not enough memory.
  void *const start;
};

} // namespace lanewise
