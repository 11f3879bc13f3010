#include "check/Check.h"

#include "check/Describe.h"
#include "ir/Verifier.h"
#include "transform/Inline.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::check {
namespace {

/// A call to a function marked `alwaysuniform` or `nodivergencesource` is never inlined, since the
/// attribute would be lost. So that the rules still see its body, each such call is duplicated, and
/// the duplicate calls a clone without the attribute.
void exposePromisedCalls(Module &module) {
  SmallDenseMap<Function *, Function *> copies;
  for (Function *function : to_vector(make_pointer_range(module)))
    if (!function->isDeclaration() && (function->hasFnAttribute(alwaysUniformAttribute) ||
                                       function->hasFnAttribute(Attribute::NoDivergenceSource))) {
      ValueToValueMapTy map;
      Function *copy = copies[function] = CloneFunction(function, map);
      copy->removeFnAttr(alwaysUniformAttribute);
      copy->removeFnAttr(Attribute::NoDivergenceSource);
    }
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallInst>(&instruction))
        if (Function *copy = copies.lookup(call->getCalledFunction())) {
          auto *repeated = cast<CallInst>(call->clone());
          repeated->setCalledFunction(copy);
          repeated->removeFnAttr(alwaysUniformAttribute);
          repeated->removeFnAttr(Attribute::NoDivergenceSource);
          repeated->insertBefore(call->getIterator());
        }
}

/// In a file without kernels, each function is checked as if a host launched it.
std::vector<Function *> entryPointsOf(Module &module) {
  std::vector<Function *> functions = kernelsOf(module);
  if (functions.empty())
    for (Function &function : module)
      if (!function.isDeclaration())
        functions.push_back(&function);
  return functions;
}

/// Takes the functions for which `step` fails off the list, and records why.
void dropFailing(std::vector<Function *> &functions, function_ref<Error(Function &)> step,
                 Results &results) {
  erase_if(functions, [&](Function *function) {
    Error error = step(*function);
    const bool failed = bool(error);
    handleAllErrors(std::move(error), [&](const Diagnostic &reason) {
      results.errors.push_back(notChecked(isKernel(*function) ? "kernel" : "function",
                                          demangle(function->getName()), reason));
    });
    return failed;
  });
}

/// The launches to check a kernel for: those of its file, or else one about which nothing is known.
/// A size that the kernel requires, or that the user gives, replaces theirs.
std::vector<KnownLaunch> launchesOf(const Function &kernel, std::optional<Size3> given) {
  constexpr size_t most = 8;
  std::vector<KnownLaunch> launches = knownLaunchesOf(kernel);
  if (launches.empty())
    launches.emplace_back();
  if (const std::optional<Size3> required = requiredLocalSize(kernel); required || given)
    for (KnownLaunch &launch : launches)
      copy(required ? *required : *given, launch.local.begin());
  // Of many launches, one of each shape comes first.
  std::set<decltype(KnownLaunch::local)> shapes;
  std::vector<KnownLaunch> chosen, rest;
  for (const KnownLaunch &launch : launches)
    (shapes.insert(launch.local).second ? chosen : rest).push_back(launch);
  append_range(chosen, rest);
  chosen.resize(std::min(chosen.size(), most));
  return chosen;
}

void runRules(RuleContext &context, const RuleLevels &levels) {
  for (const Rule *rule : allRules()) {
    if (levels.of(*rule) == RuleLevel::Off)
      continue;
    if (rule->search && context.isSearchable)
      rule->search(context);
    if (rule->visit)
      for (const BasicBlock *block : depth_first(&context.function))
        for (const Instruction &instruction : *block)
          rule->visit(instruction, context);
  }
}

/// Whether the divergence has its source in the function, and not in what a caller passes to it.
bool holdsForAnyCaller(const Violation &violation, RuleContext &context) {
  const auto *divergence = std::get_if<DivergentBranch>(&violation.cause);
  return !divergence ||
         context.uniformity(violation.peers).explain(*divergence->branch).back().kind ==
             Cause::Kind::Source;
}

/// A rule and a position in the source. All inlined copies of an instruction have the same site.
using Site = std::tuple<const Rule *, const DIFile *, unsigned, unsigned, uint32_t>;

Site siteOf(const Rule *rule, const Instruction &instruction) {
  const uint32_t offset = originOf(instruction).value_or(SpirvOrigin()).offset;
  const DILocation *at = instruction.getDebugLoc();
  return at ? Site(rule, at->getFile(), at->getLine(), at->getColumn(), offset)
            : Site(rule, nullptr, 0, 0, offset);
}

} // namespace

Expected<Results> checkModule(Module &module, const ModuleOrigin &origin, const Options &options) {
  Results results;
  std::vector<Function *> functions = entryPointsOf(module);
  if (origin.needsVerifying)
    dropFailing(
        functions, [](Function &each) { return verifyKernelIR(each, Undefined::AllowPromised); },
        results);
  exposePromisedCalls(module);
  dropFailing(functions, [](Function &each) { return inlineCalls(each); }, results);
  Expected<source_model::SourceMap> map = source_model::SourceMap::ofSource(
      module, functions, source_model::SourceMap::Constants::Fold);
  if (!map)
    return map.takeError();

  source_model::Sources sources(origin.input, origin.files);
  std::vector<std::pair<Site, Finding>> found;
  std::set<Site> withdrawn;
  for (Function *function : functions) {
    const bool isLaunched = isKernel(*function);
    ++(isLaunched ? results.kernels : results.functions);
    function->setCallingConv(CallingConv::SPIR_KERNEL);
    for (const KnownLaunch &launch : launchesOf(*function, options.localSize)) {
      if (options.cancellation.stop_requested())
        break;
      RuleContext context(*function, launch, origin.isCompiled, isLaunched, *map, sources);
      runRules(context, options.levels);
      for (const auto &[rule, instruction] : context.withdrawals)
        withdrawn.insert(siteOf(rule, *instruction));
      for (const Violation &violation : context.violations)
        if (context.uniformity().isReached(*violation.instruction->getParent()) &&
            !isSuppressed(violation, sources) &&
            (isLaunched || holdsForAnyCaller(violation, context)))
          found.emplace_back(siteOf(violation.rule, *violation.instruction),
                             describe(violation, options.levels, context));
    }
  }

  for (auto &[site, finding] : found)
    if (!withdrawn.contains(site))
      results.findings.push_back(std::move(finding));
  mergeFindings(results.findings);
  return results;
}

} // namespace lanewise::check
