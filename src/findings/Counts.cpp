#include "findings/Counts.h"

using namespace llvm;
using namespace lanewise::probe;
using lanewise::report::CountedAccess;

namespace lanewise::findings {

report::CountedKernel countsOf(const ObservedKernel &kernel) {
  const InstrumentedKernel &instrumented = kernel.instrumented;
  const ArrayRef<uint64_t> all = kernel.journal.counters;
  report::CountedKernel result{kernelsOf(*kernel.module).front(),
                               all[monitor::Launches],
                               instrumented.plan.subgroupSize,
                               kernel.journal.localSize,
                               {},
                               {},
                               {}};
  for (const auto &[site, source] : zip_equal(instrumented.plan.sites, instrumented.sites)) {
    ArrayRef<uint64_t> own = all.drop_front(monitor::fixedCounters + site.first);
    if (site.kind == Kind::Tally) {
      if (own[Executions] == 0)
        continue;
      for (const DILocation *line : source.lines)
        result.lines.push_back({line, own[Executions], own[ActiveLanes]});
      if (source.isBranch && source.location)
        result.branches.push_back({source.location, own[Executions], own[Splits]});
      continue;
    }
    for (const AddressSpace space : {GlobalSpace, ConstantSpace, LocalSpace}) {
      if (own[Requests] != 0 && source.location)
        result.accesses.push_back(
            {source.location,
             !site.writes ? CountedAccess::Load
             : site.reads ? CountedAccess::Atomic
                          : CountedAccess::Store,
             space, source.variable ? instrumented.variables[*source.variable].name : "",
             own[Requests], own[Transactions], own[FewestTransactions]});
      own = own.drop_front(transferCounters);
    }
  }
  return result;
}

} // namespace lanewise::findings
