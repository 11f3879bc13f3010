#include "runtime/Allocations.h"

#include <gtest/gtest.h>

using namespace lanewise;

namespace {

TEST(Allocations, AreFoundFromEachOfTheirBytesUntilTheyAreReleased) {
  const int owner = 0;
  std::byte *start = allocations::allocate(100, Allocation::Shared, "here", &owner, 4096);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(start) % 4096, 0U);
  for (const int offset : {0, 99}) {
    const Allocation found = allocations::find(start + offset).value_or(Allocation());
    EXPECT_EQ(found.bytes.data(), start);
    EXPECT_EQ(found.bytes.size(), 100U);
    EXPECT_EQ(found.kind, Allocation::Shared);
    EXPECT_EQ(found.origin, "here");
    EXPECT_EQ(found.owner, &owner);
  }
  EXPECT_FALSE(allocations::find(start + 100));
  allocations::release(start + 1);
  EXPECT_TRUE(allocations::find(start));
  allocations::release(start);
  EXPECT_FALSE(allocations::find(start));
}

TEST(Allocations, APointerReachesItsAllocationOrElseEverything) {
  std::array<std::byte, 64> memory{};
  allocations::add({{&memory[16], 32}, Allocation::Variable, "v"});
  const LaunchArgument inside = allocations::argumentAt(&memory[20]);
  EXPECT_EQ(inside.address(), reinterpret_cast<uintptr_t>(&memory[20]));
  EXPECT_EQ(inside.offset, 4U);
  EXPECT_EQ(inside.bytes.size(), 32U);
  const LaunchArgument outside = allocations::argumentAt(&memory[50]);
  EXPECT_EQ(outside.address(), reinterpret_cast<uintptr_t>(&memory[50]));
  EXPECT_EQ(outside.bytes.data(), nullptr);
  EXPECT_GT(outside.bytes.size(), outside.address());
  EXPECT_TRUE(allocations::remove(&memory[16]));
}

} // namespace
