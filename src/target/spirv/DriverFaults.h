// What current Vulkan drivers get wrong in a valid module. Each function takes code that has been
// legalized and, unless it says otherwise, structurized, and leaves it so.
#pragma once

#include "structurize/Structurize.h"

namespace lanewise::spirv {

/// Mesa 25 and 26 fold float arithmetic on a constant zero as they would integer arithmetic: `x /
/// 0` is undefined, and `-0.0 + 0` is -0.0. This makes such zeros values that no driver can
/// foresee.
void hideFloatZeros(llvm::Function &kernel);

/// Mesa 25 and 26 make a NaN of a double that is too large for a float when they convert it to
/// half, so this clamps it first. Mesa 26 takes `(float)(half)x` for `x`, so this comes between the
/// two.
void protectNarrowing(llvm::Function &kernel);

/// An untaken back edge (transform/Iterations.h) keeps code in its loop only while the driver does
/// not know that it is untaken.
void hideUntakenEdges(llvm::Function &kernel);

/// For `Profile::needsUnconditionalExits`, and before structurizing: gives each loop one more exit,
/// at its header, which is never taken.
///
/// SwiftShader needs this too. It goes on computing a loop's values for the lanes that have left,
/// with zeros for their loads. Only a phi keeps its value, and it removes a phi with one operand.
void addUnconditionalExits(llvm::Function &kernel);

/// For `Profile::loadsForIdleLanes`, and before structurizing: no address of a conditional load is
/// uniform afterwards.
void hideUniformAddresses(llvm::Function &kernel);

/// Fails if a block is nested in more than `limit` conditions and loops. What follows a `continue`
/// or a `return` counts as nested in its condition, as that is how Mesa lowers them.
llvm::Error checkNesting(llvm::Function &kernel, const Structure &structure, unsigned limit);

} // namespace lanewise::spirv
