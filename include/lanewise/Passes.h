// Lanewise's passes, for a compiler's own PassBuilder.
#pragma once

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace lanewise {

/// Registers UniformityAnalysis, and the names of the passes. Call it before the builder's
/// `registerFunctionAnalyses`.
void registerPasses(llvm::PassBuilder &builder);

} // namespace lanewise
