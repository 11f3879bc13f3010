#include "random/TemporaryWatch.h"

#include "findings/Collect.h"
#include "findings/Rules.h"

#include <gtest/gtest.h>

using namespace llvm;

namespace lanewise::test {

TemporaryWatch::TemporaryWatch(probe::Tool tool, unsigned subgroupSize)
    : Watch{{tool, subgroupSize, subgroupSize}} {
  SmallString<128> path;
  EXPECT_FALSE(sys::fs::createUniqueDirectory("lanewise", path));
  folder = path.str();
}

TemporaryWatch::~TemporaryWatch() { EXPECT_FALSE(sys::fs::remove_directories(folder)); }

Expected<std::unique_ptr<Executable>> TemporaryWatch::load(const Function &kernel, unsigned threads,
                                                           bool isHasty) const {
  CpuOptions options;
  options.subgroupSize = subgroupSize;
  options.threads = threads;
  options.adjustPlan = [=](cpu::Plan &plan, const auto &...) { plan.isHasty = isHasty; };
  return loadOnCpu(kernel, options, *this);
}

std::vector<check::Finding> TemporaryWatch::findings(ArrayRef<std::string> levels) const {
  return cantFail(findings::collect(
                      cantFail(monitor::readJournals(folder)), *this,
                      cantFail(check::RuleLevels::parse(levels, findings::sanitizerRules()))))
      .findings;
}

} // namespace lanewise::test
