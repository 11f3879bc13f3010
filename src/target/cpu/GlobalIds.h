// Recognizes a global id that is computed from its parts, as all CUDA code does.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::cpu {

/// Replaces `group_id(d) * local_size(d) + local_id(d)` by `global_id(d) - global_offset(d)`. A
/// kernel that has no other use for its work-group can then run along whole rows of the launch.
void recognizeGlobalIds(llvm::Function &kernel);

} // namespace lanewise::cpu
