// The interface between a kernel that was compiled for the CPU and the runtime that calls it.
#pragma once

#include "support/Size3.h"

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lanewise::cpu {

// This is C, and target/cpu/Header.cpp also copies it into the headers that it writes.
#include "abi/CpuLaunch.inc"

using LaunchState = lanewise_v2_dispatch;
using GroupFunction = lanewise_v2_group *;
constexpr size_t scratchAlignment = lanewise_v2_scratch_alignment;
/// The symbol of a variable that kernels share is its name behind this, which no C symbol has.
constexpr std::string_view variablePrefix = "lanewise.variable.";

/// Why a work-group hands its thread back to the runtime.
enum class Suspension : uint8_t {
  /// It has polled memory for a while, perhaps waiting for a work-group that has not started.
  Polling,
  /// It has reached a barrier for the whole launch.
  GridBarrier,
  /// Each of its work-items waits for another. It is never resumed.
  Deadlock,
};
/// A weak symbol, which takes a `Suspension` as a `uint32_t`. Only lanewise's runtime defines it.
constexpr std::string_view suspendSymbol = "lanewise.suspend";
/// The most work-groups of a launch that can wait for each other.
constexpr uint64_t mostResidentGroups = 4096;

/// How work-items are assigned to the lanes of SIMD vectors.
struct LaneLayout {
  unsigned width = 1;
  /// True: each row starts a new vector, so the other two ids are uniform. False: vectors follow
  /// the linear id, as subgroups must.
  bool byRows = true;
  /// One call does a *run* instead of a work-group: any number of work-items in one row of the
  /// whole launch. Its `x`, `y` and `z` are the global ids of the first one, minus the launch's
  /// offset, and `LaunchState::local[0]` is their number. Only a kernel that cannot observe
  /// work-groups (`seesGroups`) is compiled so.
  bool inRuns = false;
  /// The dimensions from the fastest to the slowest. A row, and so a vector, lies along the first.
  std::array<uint8_t, 3> axes = {0, 1, 2};
  /// Each lane does this many work-items at once, which are neighbours along `axes[1]`.
  unsigned rows = 1;

  Size3 inOrder(const Size3 &size) const { return {size[axes[0]], size[axes[1]], size[axes[2]]}; }
  uint64_t vectorsIn(const Size3 &local) const {
    return lanewise_v2_vectors(width, byRows, inOrder(local).data()) / rows;
  }

  auto operator<=>(const LaneLayout &) const = default;
};

/// What a group function needs from its caller.
struct GroupLayout {
  LaneLayout lanes;
  /// Scratch memory holds local variables, and then what each vector keeps across barriers.
  uint64_t localBytes = 0;
  uint64_t bytesPerVector = 0;
  /// It may call `suspendSymbol`, so each work-group needs a stack and scratch memory of its own.
  bool suspends = false;

  uint64_t scratchBytes(uint64_t vectors) const { return localBytes + bytesPerVector * vectors; }
};

/// The work-items whose global ids, minus the launch's offset, lie in `[begin, end)`.
struct Box {
  Size3 begin{};
  Size3 end{};

  Size3 extent() const { return {end[0] - begin[0], end[1] - begin[1], end[2] - begin[2]}; }
  uint64_t items() const { return volume(extent()); }
};

/// For runs: the largest block of work-items that a thread finishes before it goes on.
struct TileShape {
  unsigned length = 4096;
  unsigned rows = 8;
  /// A small launch gets smaller tiles, so that each thread has this many.
  unsigned forEachThread = 16;

  auto operator<=>(const TileShape &) const = default;
};

} // namespace lanewise::cpu
