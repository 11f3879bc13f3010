#include "driver/Claims.h"

using namespace llvm;

namespace lanewise {
namespace {

Claim claimOf(const Shape &shape) { return {shape.scope, shape.laneStride}; }

} // namespace

const Uniformity &UniformityClaims::analysisOf(const Function &function) {
  return analyses.try_emplace(&function, function, options).first->second;
}

Claim UniformityClaims::atDefinition(const Function &function, const Value &value) {
  return claimOf(analysisOf(function).shapeOf(value));
}

Claim UniformityClaims::atUse(const Use &use) {
  return claimOf(analysisOf(*cast<Instruction>(use.getUser())->getFunction()).shapeAt(use));
}

Scope UniformityClaims::atBranch(const BasicBlock &block) {
  return analysisOf(*block.getParent()).branchScope(block);
}

} // namespace lanewise
