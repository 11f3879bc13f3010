// The race detector. Each rule of the memory model has a kernel that keeps it and one that does
// not.
#include "exec/interp/SourceKernel.h"
#include "exec/interp/TestKernel.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <set>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

/// A kernel with a gap, `$`, which each test fills in several ways.
struct Template {
  Language language;
  uint64_t groups, local;
  std::string body, before = "";

  std::vector<Diagnostic> findings(const std::string &filling) const {
    std::vector<Diagnostic> found;
    const NDRange range{1, {groups * local, 1, 1}, Size3{local, 1, 1}};
    EXPECT_EQ(runSource(language, join(split(body, '$'), filling), range,
                        {.subgroupSize = 4, .races = &found}, before),
              "");
    return found;
  }

  /// The pairs of lines that race, as `1-3`, or as `1=3` for a race of the same value.
  std::string operator()(const std::string &filling) const {
    std::multiset<std::string> pairs;
    for (const Diagnostic &race : findings(filling)) {
      const auto [low, high] = std::minmax(race.location.line, race.notes.front().location.line);
      pairs.insert(formatv("{0}{1}{2}", low, race.rule == "data-race" ? "-" : "=", high));
    }
    return join(pairs, " ");
  }
};

constexpr Language openCL = Language::OpenCL, cuda = Language::CUDA;

TEST(Races, AFindingNamesBothWorkItemsTheVariableAndTheOffset) {
  const std::vector<Diagnostic> found =
      Template{cuda, 1, 8, "s[l] = l;\nif (l == 2) g[0] = s[5];"}.findings("");
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].rule, "data-race");
  EXPECT_EQ(found[0].location, (SourceLocation{"k.cu", 2, 20}));
  EXPECT_EQ(found[0].text, "work-item 2 reads at offset 20 of 's', and work-item 5 writes there, "
                           "with nothing to order the two");
  ASSERT_EQ(found[0].notes.size(), 1U);
  EXPECT_EQ(found[0].notes[0].location, (SourceLocation{"k.cu", 1, 6}));
  EXPECT_EQ(found[0].notes[0].text, "work-item 5 writes here");
}

TEST(Races, ABarrierOrdersOnlyTheSpacesOfItsFlags) {
  const Template kernel{openCL, 1, 8,
                        "s[l] = l;\ng[l] = l;\n$;\nh[l] = s[l ^ 1];\nh[l] = g[l ^ 1];"};
  EXPECT_EQ(kernel("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"), "");
  EXPECT_EQ(kernel("barrier(CLK_LOCAL_MEM_FENCE)"), "2-5");
  EXPECT_EQ(kernel("barrier(CLK_GLOBAL_MEM_FENCE)"), "1-4");
  EXPECT_EQ(kernel("h[l] = sub_group_any(l)"), "1-4 2-5");
}

TEST(Races, WorkGroupsShareGlobalMemoryButNoBarrier) {
  const Template kernel{openCL, 2, 4, "$[l] = w;\nbarrier(CLK_GLOBAL_MEM_FENCE);"};
  EXPECT_EQ(kernel("s"), "");
  EXPECT_EQ(kernel("g"), "1-1");
}

TEST(Races, AccessesMustShareAByte) {
  const Template kernel{openCL, 1, 2,
                        "if (l == 0) ((global uint4 *)g)[1] = 7;\n"
                        "if (l == 1) h[0] = ((global uchar *)g)[$];"};
  EXPECT_EQ(kernel("15"), "");
  EXPECT_EQ(kernel("16"), "1-2");
  EXPECT_EQ(kernel("31"), "1-2");
  EXPECT_EQ(kernel("32"), "");
}

TEST(Races, ACopyReadsAndWrites) {
  const Template kernel{cuda, 1, 2, "if (l == 0) ((uint4 *)g)[0] = ((uint4 *)g)[2];\nif (l) $;"};
  EXPECT_EQ(kernel("h[0] = g[11]"), "");
  EXPECT_EQ(kernel("h[0] = g[3]"), "1-2");
  EXPECT_EQ(kernel("g[11] = 1"), "1-2");
}

TEST(Races, AWriteIsComparedWithEveryReader) {
  const Template kernel{openCL, 1, 8,
                        "if (l == 7) h[l] = g[0];\nif (l < 4) h[l] = g[0];\n$;\n"
                        "if (l == 0) g[0] = 1;"};
  EXPECT_EQ(kernel("barrier(CLK_GLOBAL_MEM_FENCE)"), "");
  EXPECT_EQ(kernel("sub_group_barrier(CLK_GLOBAL_MEM_FENCE)"), "1-4");
  EXPECT_EQ(kernel(""), "1-4 2-4");
}

TEST(Races, TheSameValueMustBeInAllSharedBytes) {
  const Template kernel{openCL, 1, 2, "if (l == 0) g[0] = 0x0201;\nif (l == 1) $;"};
  EXPECT_EQ(kernel("g[0] = 0x0201"), "1=2");
  EXPECT_EQ(kernel("g[0] = 0x0301"), "1-2");
  EXPECT_EQ(kernel("((global uchar *)g)[1] = 2"), "1=2");
  EXPECT_EQ(kernel("atomic_xchg(g, 0x0201)"), "1-2");
}

TEST(Races, AWarpBarrierOrdersTheLanesOfItsMask) {
  const Template kernel{cuda, 1, 32, "s[l] = l;\n$;\nh[l] = s[l ^ 8];"};
  EXPECT_EQ(kernel("__syncwarp(0xffffU << (l & 16))"), "");
  EXPECT_EQ(kernel("__syncwarp(0xffU << (l & 24))"), "1-3");
  EXPECT_EQ(kernel("if (l & 8) __syncwarp(); else __syncwarp()"), "");
  EXPECT_EQ(kernel("if (l & 8) __ballot_sync(~0U, 1); else __ballot_sync(~0U, 1)"), "1-3");
}

TEST(Races, AThreadThatHasExitedHasArrived) {
  const Template kernel{cuda, 1, 4, "if (l == 3) { s[0] = 1; return; }\n$;\nh[l] = s[0];"};
  EXPECT_EQ(kernel("__syncthreads()"), "");
  EXPECT_EQ(kernel("__syncwarp(15)"), "");
  EXPECT_EQ(kernel("__syncwarp(7)"), "1-3");
}

TEST(Races, AThreadThatHasExitedPassesNothingOn) {
  const Template kernel{cuda, 1, 3,
                        "if (l == 1) { $ return; }\nif (l == 0) { s[0] = 1; __syncwarp(3); }\n"
                        "if (l == 2) { __syncwarp(6); h[0] = s[0]; }"};
  EXPECT_EQ(kernel("__syncwarp(3); __syncwarp(6);"), "");
  EXPECT_EQ(kernel(""), "2-3");
}

TEST(Races, OnlyThoseThatWaitAtANamedBarrierAcquire) {
  const Template kernel{cuda, 1, 64,
                        "s[l] = l;\nif (l < 32) asm volatile(\"bar.sync 1, 64;\");"
                        "else asm volatile(\"bar.arrive 1, 64;\");\nif ($) h[l] = s[l ^ 32];"};
  EXPECT_EQ(kernel("l < 32"), "");
  EXPECT_EQ(kernel("l >= 32"), "1-3");
}

TEST(Races, AGridBarrierOrdersTheLaunch) {
  const Template kernel{cuda, 2, 2, "g[2 * w + l] = 1;\n$;\nh[2 * w + l] = g[3 - 2 * w - l];",
                        "#include <cooperative_groups.h>"};
  EXPECT_EQ(kernel("cooperative_groups::this_grid().sync()"), "");
  EXPECT_EQ(kernel("__syncthreads()"), "1-3");
}

TEST(Races, AtomicsRaceOnlyWithPlainAccesses) {
  const Template kernel{openCL, 2, 4, "atomic_inc(g);\nh[4 * w + l] = $;"};
  EXPECT_EQ(kernel("atomic_or(g, 0)"), "");
  EXPECT_EQ(kernel("*(volatile global uint *)g"), "");
  EXPECT_EQ(kernel("*g"), "1-2");
}

TEST(Races, AFailedCompareAndSwapOnlyReads) {
  const Template kernel{openCL, 1, 2,
                        "if (l == 0) h[0] = g[0];\nif (l == 1) atomic_cmpxchg(g, $, 1);"};
  EXPECT_EQ(kernel("5"), "");
  EXPECT_EQ(kernel("0"), "1-2");
}

TEST(Races, AVolatileLocalVariableIsAtomicOnlyIfItIsPolled) {
  const Template kernel{
      openCL, 1, 8,
      "volatile local uint *p = s; if (l == 0) *p = 0; barrier(CLK_LOCAL_MEM_FENCE);\n"
      "if (l == 7) p[0] = 1;\nif (l == 0) { $ }",
      "uint peek(volatile local uint *p) { return *p; }"};
  EXPECT_EQ(kernel("while (*p == 0) {}"), "");
  EXPECT_EQ(kernel("while (peek(p) == 0) {}"), "");
  EXPECT_EQ(kernel("for (bool done = false; !done;) if (*p) done = true;"), "");
  EXPECT_EQ(kernel("for (int i = 0; i < 2; ++i) if (*p) h[i] = 1;"), "2-3");
  EXPECT_EQ(kernel("for (uint i = 0, n = *p; i < n; ++i) {}"), "2-3");
}

TEST(Races, TheFirstGuessOfACompareAndSwapIsAtomic) {
  const Template kernel{cuda, 1, 4,
                        "unsigned guess, old = $;\n"
                        "do { guess = old; old = atomicCAS(&g[w + 1], guess, guess + 3); }"
                        "while (old != guess);\nh[l] = old; atomicAdd(&g[w + 2], 1);"};
  EXPECT_EQ(kernel("g[w + 1]"), "");
  EXPECT_EQ(kernel("g[w + 2]"), "1-3");
  EXPECT_EQ(kernel("g[w + 1]; h[l] = old"), "1-2");
}

constexpr const char *flagMacros = R"(
#define FLAG (global atomic_uint *)h
#define SET(order) atomic_store_explicit(FLAG, 1, memory_order_##order, memory_scope_device)
#define ADD(order) atomic_fetch_add_explicit(FLAG, 1, memory_order_##order, memory_scope_device)
#define WAIT(n, order) \
  while (atomic_load_explicit(FLAG, memory_order_##order, memory_scope_device) < n) {}
#define FENCE(space) mem_fence(CLK_##space##_MEM_FENCE))";

TEST(Races, AHandOffNeedsARelease) {
  const Template kernel{openCL, 2, 1, "if (w == 0) { $; }\nelse { WAIT(1, acquire); g[1] = g[0]; }",
                        flagMacros};
  EXPECT_EQ(kernel("g[0] = 1; SET(release)"), "");
  EXPECT_EQ(kernel("g[0] = 1; FENCE(GLOBAL); SET(relaxed)"), "");
  EXPECT_EQ(kernel("g[0] = 1; SET(relaxed)"), "1-2");
  EXPECT_EQ(kernel("g[0] = 1; FENCE(LOCAL); SET(relaxed)"), "1-2");
  EXPECT_EQ(kernel("FENCE(GLOBAL); g[0] = 1; SET(relaxed)"), "1-2");
}

TEST(Races, AHandOffNeedsAnAcquire) {
  const Template kernel{openCL, 2, 1,
                        "if (w == 0) { g[0] = 1; SET(release); }\nelse { $; g[1] = g[0]; }",
                        flagMacros};
  EXPECT_EQ(kernel("WAIT(1, relaxed); FENCE(GLOBAL)"), "");
  EXPECT_EQ(kernel("WAIT(1, relaxed)"), "1-2");
  EXPECT_EQ(kernel("FENCE(GLOBAL); WAIT(1, relaxed)"), "1-2");
}

TEST(Races, AnUpdateKeepsWhatWasReleasedAndAStoreDoesNot) {
  const Template kernel{openCL, 3, 1,
                        "if (w == 0) { g[0] = 1; SET(release); }\nif (w == 1) { $; }\n"
                        "if (w == 2) { WAIT(1, acquire); g[1] = g[0]; }",
                        flagMacros};
  EXPECT_EQ(kernel("ADD(relaxed)"), "");
  EXPECT_EQ(kernel("SET(relaxed)"), "1-3");
}

TEST(Races, ABarrierMergesWhatIsReleasedAndWhatIsPending) {
  const Template kernel{
      openCL, 2, 2,
      "if (w == 0) { g[l] = 1; FENCE(GLOBAL); $; if (l == 0) SET(relaxed); }\n"
      "else { if (l == 0) WAIT(1, relaxed); $; FENCE(GLOBAL); g[2 + l] = g[1 - l]; }",
      flagMacros};
  EXPECT_EQ(kernel("barrier(CLK_GLOBAL_MEM_FENCE)"), "");
  EXPECT_EQ(kernel("barrier(CLK_LOCAL_MEM_FENCE)"), "1-2");
}

TEST(Races, ATicketAcquiresOnlyInCuda) {
  const Template ticket{cuda, 2, 1, "g[w] = 1; __threadfence();\nif ($ == 1) g[2] = g[0];"};
  EXPECT_EQ(ticket("atomicInc(h, 9)"), "");
  EXPECT_EQ(ticket("atomicExch(h, 1)"), "1-2");
  EXPECT_EQ(ticket("(atomicAdd(h, 1), atomicAdd(h, 0) - 1)"), "1-2");
  const Template other{openCL, 2, 1, "g[w] = 1; FENCE(GLOBAL);\nif (ADD($) == 1) g[2] = g[0];",
                       flagMacros};
  EXPECT_EQ(other("acquire"), "");
  EXPECT_EQ(other("relaxed"), "1-2");
}

size_t racesIn(const std::string &body, uint64_t local) {
  TestKernel kernel(body, "@flag = addrspace(1) global i32 0\n !0 = !{}");
  std::vector<Diagnostic> found;
  kernel.options.races = &found;
  EXPECT_EQ(kernel.failure(2, local), "");
  return found.size();
}

constexpr const char *groupScope = ", !lanewise.group_scope !0";

TEST(Races, AtomicsOfGroupScopeRaceBetweenWorkGroups) {
  const std::string add = "atomicrmw add ptr addrspace(1) %out, i32 1 monotonic";
  EXPECT_EQ(racesIn(add + "\n ret void", 1), 0U);
  EXPECT_EQ(racesIn(add + groupScope + "\n ret void", 2), 0U);
  EXPECT_EQ(racesIn(add + groupScope + "\n ret void", 1), 1U);
}

TEST(Races, AHandOffBetweenWorkGroupsNeedsWideFences) {
  const auto handOff = [](StringRef release, StringRef acquire) {
    return formatv(R"(
        %first = icmp eq i32 %id, 0
        br i1 %first, label %give, label %wait
      give:
        store i32 1, ptr addrspace(1) %out
        fence {0}
        store atomic i32 1, ptr addrspace(1) @flag monotonic, align 4
        ret void
      wait:
        %seen = load atomic i32, ptr addrspace(1) @flag monotonic, align 4
        %set = icmp eq i32 %seen, 1
        br i1 %set, label %take, label %wait
      take:
        fence {1}
        store i32 2, ptr addrspace(1) %out
        ret void)",
                   release, acquire)
        .str();
  };
  const std::string wide = "seq_cst", narrow = wide + groupScope;
  EXPECT_EQ(racesIn(handOff(wide, wide), 1), 0U);
  EXPECT_EQ(racesIn(handOff(narrow, wide), 1), 1U);
  EXPECT_EQ(racesIn(handOff(wide, narrow), 1), 1U);
  EXPECT_EQ(racesIn(handOff(narrow, narrow), 2), 0U);
  EXPECT_EQ(racesIn(handOff("syncscope(\"singlethread\") seq_cst", wide), 2), 1U);
}

} // namespace
