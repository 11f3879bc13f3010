#include "witness/Shapes.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/Specialization.h"
#include "support/Limits.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::witness {
namespace {

/// Those with more axes come first, and lose the axes that the kernel does not read.
constexpr Size3 cubes[] = {{8, 8, 4}, {4, 4, 4}};
constexpr Size3 squares[] = {{16, 16, 1}, {32, 8, 1}, {32, 32, 1}, {32, 4, 1}, {32, 2, 1},
                             {64, 4, 1},  {16, 8, 1}, {16, 4, 1},  {8, 8, 1},  {4, 4, 1}};
constexpr Size3 rows[] = {{256, 1, 1},  {128, 1, 1}, {64, 1, 1}, {32, 1, 1}, {512, 1, 1},
                          {1024, 1, 1}, {16, 1, 1},  {8, 1, 1},  {2, 1, 1}};

bool reads(const Function &kernel, BuiltinId query, unsigned axis) {
  return any_of(instructions(kernel), [&](const Instruction &each) {
    const auto *dimension =
        isBuiltinCall(each, query) ? dyn_cast<ConstantInt>(each.getOperand(0)) : nullptr;
    return dimension && dimension->equalsInt(axis);
  });
}

} // namespace

std::optional<Size3> localSizeOf(const KnownLaunch &launch) {
  const auto &[x, y, z] = launch.local;
  return x && y && z ? std::optional(Size3{*x, *y, *z}) : std::nullopt;
}

std::vector<Size3> usualLocalSizes(const Function &kernel, const KnownLaunch &launch) {
  std::array<bool, 3> isRead{};
  for (const unsigned axis : seq(3))
    isRead[axis] = reads(kernel, BuiltinId::LocalId, axis);
  isRead[0] |= reads(kernel, BuiltinId::GlobalId, 0) || usesSubgroups(kernel);
  // A kernel that reads only global ids gives no sign of its shape.
  isRead[1] |= reads(kernel, BuiltinId::GlobalId, 1) && !reads(kernel, BuiltinId::LocalId, 0);
  const auto bounds = integersOf(kernel.getMetadata(largestGroupMetadata));

  std::vector<Size3> sizes;
  const auto add = [&](Size3 size) {
    for (const unsigned axis : seq(3))
      size[axis] = std::min(launch.local[axis].value_or(isRead[axis] ? size[axis] : 1),
                            limits::workGroupSize + 1);
    const uint64_t most = localSizeOf(launch) ? limits::workGroupSize
                          : bounds.empty()    ? largestBlock
                                              : std::min(bounds.front(), largestBlock);
    if (volume(size) != 0 && volume(size) <= most && !is_contained(sizes, size))
      sizes.push_back(size);
  };
  // The other specialization constants of a shader suit its default size, if it has one.
  if (const auto stated = integersOf(kernel.getMetadata(defaultLocalSizeMetadata));
      stated.size() == 3 && stated[0] > 1) {
    isRead.fill(true);
    add({stated[0], stated[1], stated[2]});
    return sizes;
  }
  if (!bounds.empty() && !isRead[1])
    add({bounds.front(), 1, 1});
  // With `dim3(4, 8, n)`, only the last axis can make the work-group as large as usual.
  if (const uint64_t plane = launch.local[0].value_or(0) * launch.local[1].value_or(0); plane != 0)
    add({1, 1, rows[0][0] / plane});
  // Where a warp works together, it is nearly always a row.
  if (isRead[1] && usesSubgroups(kernel))
    add({warpSize, 8, 1});
  if (isRead[1])
    for_each(squares, add);
  if (isRead[2])
    for_each(cubes, add);
  for_each(rows, add);
  if (isRead[1])
    for (const Size3 &row : rows)
      add({1, row[0], 1});
  return sizes;
}

Size3 usualGroupCounts(const Function &kernel, const KnownLaunch &launch) {
  Size3 counts;
  for (const unsigned axis : seq(3)) {
    const bool isRead =
        reads(kernel, BuiltinId::GroupId, axis) || reads(kernel, BuiltinId::GlobalId, axis);
    counts[axis] = std::max<uint64_t>(launch.groups[axis].value_or(isRead ? 3 : 1), 1);
  }
  return counts;
}

} // namespace lanewise::witness
