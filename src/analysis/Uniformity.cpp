#include "analysis/Uniformity.h"

#include "analysis/Explain.h"
#include "analysis/Summaries.h"

using namespace llvm;

namespace lanewise {

using uniformity::Explanation;
using uniformity::Summaries;

Uniformity::Uniformity(const Function &function, const UniformityOptions &options)
    : Uniformity(std::make_shared<Summaries>(options, nullptr), function) {}

Uniformity::Uniformity(std::shared_ptr<Summaries> shared, const Function &function)
    : summaries(std::move(shared)), engine(&summaries->of(function)) {}

Uniformity::Uniformity(Uniformity &&) noexcept = default;
Uniformity &Uniformity::operator=(Uniformity &&) noexcept = default;
Uniformity::~Uniformity() = default;

const Function &Uniformity::function() const { return engine->function; }

Shape Uniformity::shapeOf(const Value &value) const { return engine->shapeOf(value); }

Shape Uniformity::shapeAt(const Use &use) const { return engine->shapeAt(use); }

Scope Uniformity::branchScope(const BasicBlock &block) const { return engine->branchScope(block); }

std::vector<Cause> Uniformity::explain(const Value &value) const {
  return Explanation::of(*engine, value);
}

std::vector<Cause> Uniformity::explain(const Use &use) const {
  return Explanation::of(*engine, use);
}

void Uniformity::print(raw_ostream &out) const { engine->print(out); }

ModuleUniformity::ModuleUniformity(const UniformityOptions &options, TargetLookup targetOf)
    : summaries(std::make_shared<Summaries>(options, std::move(targetOf))) {}

ModuleUniformity::ModuleUniformity(ModuleUniformity &&) noexcept = default;
ModuleUniformity &ModuleUniformity::operator=(ModuleUniformity &&) noexcept = default;
ModuleUniformity::~ModuleUniformity() = default;

const Uniformity &ModuleUniformity::of(const Function &function) {
  std::unique_ptr<Uniformity> &result = results[&function];
  if (!result)
    result.reset(new Uniformity(summaries, function));
  return *result;
}

} // namespace lanewise
