#include "analysis/Summaries.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// Past these, a call's result and a function's arguments are taken to diverge. They bound the
/// stack, and the time to a multiple of the module's size.
constexpr unsigned depthLimit = 48, contextLimit = 16;

} // namespace

bool hasKnownBody(const Function &function) {
  return !function.isDeclaration() && !function.isInterposable();
}

std::optional<SmallVector<const CallBase *>> allCallsOf(const Function &function) {
  if (!function.hasLocalLinkage() || isKernel(function))
    return std::nullopt;
  SmallVector<const CallBase *> calls;
  for (const Use &use : function.uses()) {
    const auto *call = dyn_cast<CallBase>(use.getUser());
    if (!call || !call->isCallee(&use) || call->getCalledFunction() != &function)
      return std::nullopt;
    calls.push_back(call);
  }
  return calls;
}

Model &Summaries::modelFor(const Function &function) {
  return model ? *model : model.emplace(*function.getParent(), options);
}

const TargetTransformInfo *Summaries::targetOf(const Function &function) const {
  // The hooks for SPIR-V claim divergent branches, but know no source of them.
  const Triple &triple = function.getParent()->getTargetTriple();
  if (!triple.isAMDGPU() && !triple.isNVPTX())
    return nullptr;
  const TargetTransformInfo *target = lookUpTarget ? lookUpTarget(function) : options.target;
  return target && target->hasBranchDivergence() ? target : nullptr;
}

Summaries::Known &Summaries::knownAbout(const Function &function) {
  std::unique_ptr<Known> &known = functions[&function];
  if (!known)
    known = std::make_unique<Known>();
  return *known;
}

Engine *Summaries::analyze(const Function &function, const Context &context) {
  Known &known = knownAbout(function);
  for (const Analysis &analysis : known.analyses)
    if (analysis.context == context)
      return analysis.engine.get();
  Analysis &analysis = known.analyses.emplace_back(Analysis{context});
  const SaveAndRestore deeper(depth, depth + 1);
  for (Scope assumed = Scope::Dispatch;;) {
    auto engine = std::make_unique<Engine>(function, context, *this);
    engine->solve(assumed);
    if (!engine->isRecursive || engine->resultScope() >= assumed)
      return (analysis.engine = std::move(engine)).get();
    assumed = engine->resultScope();
  }
}

Engine *Summaries::forCall(const Function &callee, const Context &context) {
  const std::deque<Analysis> &analyses = knownAbout(callee).analyses;
  if ((depth >= depthLimit || analyses.size() >= contextLimit) &&
      none_of(analyses, [&](const Analysis &analysis) { return analysis.context == context; }))
    return nullptr;
  return analyze(callee, context);
}

Context Summaries::unknownCallers(const Function &function) {
  Context context{{}, geometryOf(function, options)};
  const Model &rules = modelFor(function);
  const TargetTransformInfo *target = targetOf(function);
  const bool isLaunched = isOnlyLaunched(function);
  for (const Argument &argument : function.args()) {
    // A host has no private or local memory to point to.
    const bool isShared = isLaunched && !argument.hasPassPointeeByValueCopyAttr();
    context.arguments.push_back(
        {isLaunched ? Scope::Dispatch : rules.scopeOf(argument, target),
         isShared && argument.getType()->isPointerTy() ? Scope::Dispatch : Scope::None});
  }
  return context;
}

std::optional<Context> Summaries::knownCallers(const Function &function) {
  const auto calls = options.refine && depth < depthLimit ? allCallsOf(function) : std::nullopt;
  if (!calls)
    return std::nullopt;
  const SaveAndRestore deeper(depth, depth + 1);
  std::optional<Context> context;
  const auto add = [&](Engine &caller, const CallBase &call) {
    if (const std::optional<Context> passed = caller.contextOf(call); passed && context)
      context->unite(*passed);
    else if (passed)
      context = passed;
  };
  for (const CallBase *call : *calls) {
    const Function &caller = *call->getFunction();
    if (&caller == &function)
      continue;
    if (const Known &known = knownAbout(caller); known.isSought && !known.general)
      return std::nullopt;
    add(of(caller), *call);
  }
  // What it passes to itself depends on what it was passed.
  for (std::optional<Context> before; context != before;) {
    before = context;
    for (const CallBase *call : *calls)
      if (call->getFunction() == &function)
        add(*analyze(function, *before), *call);
  }
  return context;
}

Engine &Summaries::of(const Function &function) {
  Known &known = knownAbout(function);
  if (!known.general) {
    known.isSought = true;
    const std::optional<Context> context = knownCallers(function);
    known.general = analyze(function, context ? *context : unknownCallers(function));
  }
  return *known.general;
}

} // namespace lanewise::uniformity
