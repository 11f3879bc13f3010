// The reports of `profile`, from counts that are made up.
#include "compiler/Profile.h"

#include "compiler/Load.h"
#include "report/Writers.h"

#include <gmock/gmock.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/JSON.h>

#include <deque>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::report;
using testing::HasSubstr, testing::Not;

namespace {

constexpr StringLiteral sweep = R"(kernel void sweep(global float *a, global float *out, int n) {
  local float tile[32][32];
  int i = get_local_id(0), far = 32 * i;
  float x = a[i] + a[far]; /* <b>&amp;</b> */
  if (i < n) {
    while (x > 1)
      x *= 0.5f;
    x += tile[i][0];
  }
  out[i] = x;
})";

class Profiles : public testing::Test {
protected:
  /// Adds a kernel that was launched once. The methods below give counts to the last one.
  void launch(StringRef text = sweep, uint64_t localSize = 32, bool embedsSource = true) {
    programs.push_back(cantFail(loadText(text, {"<source>", Language::OpenCL}, Form::KernelIR)));
    Function &kernel = *kernelsOf(*programs.back().module).front();
    if (embedsSource)
      kernel.getSubprogram()->replaceOperandWith(
          0, DIFile::get(kernel.getContext(), "<source>", "", std::nullopt, text));
    kernels.push_back({&kernel, 1, 32, {localSize, 1, 1}, {}, {}, {}});
  }

  /// Returns the location of the line's last instruction that satisfies the predicate.
  const DILocation *locate(unsigned line, function_ref<bool(const Instruction &)> wanted) {
    const DILocation *found = nullptr;
    for (const Instruction &each : instructions(*kernels.back().kernel))
      if (each.getDebugLoc() && each.getDebugLoc().getLine() == line && wanted(each))
        found = each.getDebugLoc();
    EXPECT_NE(found, nullptr) << "line " << line;
    return found;
  }

  void ran(unsigned line, uint64_t executions, uint64_t activeLanes) {
    kernels.back().lines.push_back(
        {locate(line, [](const Instruction &) { return true; }), executions, activeLanes});
  }

  void branched(unsigned line, uint64_t executions, uint64_t divergent) {
    const auto branches = [](const Instruction &each) {
      return each.isTerminator() && each.getNumSuccessors() > 1;
    };
    kernels.back().branches.push_back({locate(line, branches), executions, divergent});
  }

  /// Counts one request of the load at that column.
  void loaded(unsigned line, unsigned column, AddressSpace space, const char *name,
              uint64_t transactions, uint64_t fewest) {
    const auto isThere = [&](const Instruction &each) {
      return each.getDebugLoc().getCol() == column;
    };
    kernels.back().accesses.push_back(
        {locate(line, isThere), CountedAccess::Load, space, name, 1, transactions, fewest});
  }

  /// One subgroup runs `sweep`. Half of it enters the `if`, and its loop runs 100 times.
  void launchSweep() {
    launch();
    for (const unsigned line : {3, 4, 5, 10})
      ran(line, 1, 32);
    loaded(4, 13, GlobalSpace, "a", 4, 4);
    loaded(4, 20, GlobalSpace, "a", 32, 4);
    branched(5, 1, 1);
    ran(6, 101, 416);
    branched(6, 101, 15);
    ran(7, 100, 400);
    ran(8, 1, 16);
    loaded(8, 10, LocalSpace, "sweep.tile", 16, 1);
  }

  std::string write(void (*writer)(const Profile &, raw_ostream &)) {
    if (!profile)
      profile = cantFail(explainProfile(kernels, "a <b> program"));
    std::string text;
    raw_string_ostream out(text);
    writer(*profile, out);
    return text;
  }

  json::Array kernelsInJson() {
    return *cantFail(json::parse(write(writeJson))).getAsObject()->getArray("kernels");
  }

  static json::Object lineIn(const json::Value &kernel, int64_t number) {
    for (const json::Value &line : *kernel.getAsObject()->getArray("lines"))
      if (line.getAsObject()->getInteger("line") == number)
        return *line.getAsObject();
    ADD_FAILURE() << "no line " << number;
    return {};
  }

  std::deque<SourceModule> programs;
  std::vector<CountedKernel> kernels;
  std::optional<Profile> profile;
};

TEST_F(Profiles, RankLinesAndGiveTheirCauses) {
  launchSweep();
  EXPECT_EQ(write(writeText), R"(kernel sweep, <source>:1
  launches  1
  lanes     15% active
  branches  16 of 102 executions diverged
  global    2 requests of 18 sectors each, where 4 would do
  local     1 request of 16 wavefronts, where 1 would do

The lines that waste most:

1. <source>:6, in sweep: 40% of the waste
   | while (x > 1)
   4.1 of 32 lanes active in 101 executions; the others have left the loop on line 6
     line 6: the branch depends on 'x'
     line 4: 'x' depends on the load from 'a'
     line 4: the load from 'a' has an address that depends on 'i'
     line 3: 'i' depends on get_local_id(0)
     line 3: get_local_id(0) differs between work-items

2. <source>:7, in sweep: 40% of the waste
   | x *= 0.5f;
   4 of 32 lanes active in 100 executions; the others have left the loop on line 6
     for the same reasons as in 1.

3. <source>:4, in sweep: 13% of the waste
   | float x = a[i] + a[far]; /* <b>&amp;</b> */
   load a: 2 requests of 18 sectors each, where 4 would do; the address changes by 128 bytes from one work-item to the next
     line 4: the address depends on 'far'
     line 3: 'far' depends on 'i'
     line 3: 'i' depends on get_local_id(0)
     line 3: get_local_id(0) differs between work-items

4. <source>:8, in sweep: 7% of the waste
   | x += tile[i][0];
   load tile: 1 request of 16 wavefronts, where 1 would do; the address changes by 128 bytes from one work-item to the next
     line 8: the address depends on 'i'
     line 3: 'i' depends on get_local_id(0)
     line 3: get_local_id(0) differs between work-items
   16 of 32 lanes active in 1 execution; the branch on line 5 masks the others
     line 5: the branch depends on 'i'
     line 3: 'i' depends on get_local_id(0)
     line 3: get_local_id(0) differs between work-items
)");
}

TEST_F(Profiles, AddUpCopiesOfAKernel) {
  launchSweep();
  launchSweep();
  const json::Array all = kernelsInJson();
  ASSERT_EQ(all.size(), 1U);
  EXPECT_EQ(all[0].getAsObject()->getInteger("launches"), 2);
  EXPECT_EQ(lineIn(all[0], 7).getInteger("executions"), 200);
  EXPECT_EQ(lineIn(all[0], 7).getNumber("activeLanes"), 0.125);
  EXPECT_EQ(lineIn(all[0], 4)["accesses"], cantFail(json::parse(R"([{"kind": "load",
      "space": "global", "name": "a", "requests": 4, "sectors": 72, "fewest": 16}])")));
  EXPECT_EQ(lineIn(all[0], 8)["accesses"], cantFail(json::parse(R"([{"kind": "load",
      "space": "local", "name": "tile", "requests": 2, "wavefronts": 32, "fewest": 2}])")));
}

TEST_F(Profiles, KeepApartSourcesOfOneNameAndRankAcrossThem) {
  launchSweep();
  launch("kernel void sweep(global int *a) {\n  a[0] = 0;\n}", /*localSize=*/1);
  ran(2, 1000, 1000);
  const json::Array all = kernelsInJson();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(lineIn(all[1], 2).getString("source"), "  a[0] = 0;");
  EXPECT_EQ(lineIn(all[1], 2).getInteger("rank"), 1);
  EXPECT_EQ(lineIn(all[0], 6).getInteger("rank"), 2);
  EXPECT_EQ(lineIn(all[0], 3)["rank"], nullptr);
  EXPECT_THAT(write(writeText), HasSubstr("a work-group of 1 does not fill its subgroups of 32"));
}

TEST_F(Profiles, DoNotBlameABranchThatNeverDiverged) {
  launch();
  branched(5, 1, 1);
  branched(6, 4, 0);
  ran(7, 3, 3);
  EXPECT_THAT(write(writeText), HasSubstr("the branch on line 5 masks the others"));
}

TEST_F(Profiles, ShowLinesWithoutTheirSource) {
  launch(sweep, 32, /*embedsSource=*/false);
  branched(6, 4, 2);
  ran(7, 3, 3);
  EXPECT_THAT(write(writeText), HasSubstr("<source>:7, in sweep: 100% of the waste\n   1 of 32"));
  EXPECT_THAT(write(writeText), HasSubstr("line 3: get_local_id(0) differs"));
  EXPECT_THAT(write(writeHtml), HasSubstr("<span class=\"number\">7</span>"));
}

TEST_F(Profiles, KeepTheUsersTextOutOfTheMarkup) {
  launchSweep();
  loaded(4, 13, GlobalSpace, "<b>", 8, 4);
  const std::string page = write(writeHtml);
  EXPECT_THAT(page, HasSubstr("<span class=\"comment\">/* &lt;b&gt;&amp;amp;&lt;/b&gt; */</span>"));
  EXPECT_THAT(page, HasSubstr("<h1>a &lt;b&gt; program</h1>"));
  EXPECT_THAT(page, HasSubstr("load &lt;b&gt;: 8 sectors"));
  EXPECT_THAT(page, Not(HasSubstr("<source>")));
}

TEST_F(Profiles, SayThatNothingWasLaunched) {
  EXPECT_EQ(write(writeText), "No kernel was launched.\n");
  EXPECT_THAT(write(writeHtml), HasSubstr("No kernel was launched"));
  EXPECT_TRUE(kernelsInJson().empty());
}

} // namespace
