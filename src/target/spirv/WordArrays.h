// Vulkan has addresses only for buffers. This moves every other variable into an array of words.
//
// The variables of one memory that a class of pointers may point into share an array. A pointer to
// them is a 64-bit number: a tag that names the array, over an offset in bytes. Most accesses know
// their array and need only the offset. The others, as through a generic pointer, test the tag.
#pragma once

#include "target/spirv/Interface.h"

#include <llvm/IR/Function.h>
#include <llvm/Support/Error.h>

namespace lanewise::spirv {

/// Afterwards an access goes through a `Primitive::Word`, or else to a buffer. A kernel has an
/// `interface`, which learns how much local memory is in use.
llvm::Error moveIntoWordArrays(llvm::Function &function, KernelInterface *interface);

} // namespace lanewise::spirv
