#include "analysis/Uniformity.h"

#include "analysis/Summaries.h"

using namespace llvm;

namespace lanewise {

using uniformity::Summaries;

Uniformity::Uniformity(const Function &function, const UniformityOptions &options)
    : Uniformity(std::make_shared<Summaries>(options, nullptr), function) {}

Uniformity::Uniformity(std::shared_ptr<Summaries> shared, const Function &function)
    : summaries(std::move(shared)), engine(&summaries->of(function)) {}

const Function &Uniformity::function() const { return engine->function; }

Shape Uniformity::shapeOf(const Value &value) const { return engine->shapeOf(value); }

Shape Uniformity::shapeAt(const Use &use) const { return engine->shapeAt(use); }

Scope Uniformity::branchScope(const BasicBlock &block) const { return engine->branchScope(block); }

bool Uniformity::isReached(const BasicBlock &block) const {
  const uniformity::NodeId node = engine->graph.nodeOf(&block);
  return node != uniformity::none && engine->isReached(node);
}

std::vector<Cause> Uniformity::explain(const Value &value) const {
  return causesOf(*engine, value);
}

std::vector<Cause> Uniformity::explain(const Use &use) const { return causesOf(*engine, use); }

void Uniformity::print(raw_ostream &out) const { printAsLLVM(*engine, out); }

ModuleUniformity::ModuleUniformity(const UniformityOptions &options, TargetLookup targetOf)
    : summaries(std::make_shared<Summaries>(options, std::move(targetOf))) {}

const Uniformity &ModuleUniformity::of(const Function &function) {
  std::unique_ptr<Uniformity> &result = results[&function];
  if (!result)
    result.reset(new Uniformity(summaries, function));
  return *result;
}

} // namespace lanewise
