// How findings name a variable or a buffer, and an element of it.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Argument.h>

#include <string>

namespace lanewise {

/// For a global, an alloca or a parameter.
std::string sourceNameOf(const llvm::Value &variable);

/// The strides of a global's or an alloca's array, from the outermost. Anything else has none.
llvm::SmallVector<uint64_t, 2> stridesOf(const llvm::Value &variable);

/// `Parameter::variableBytes`, without making the whole signature.
uint64_t variableBytesOf(const llvm::Argument &parameter);

/// `tile[3][1]` for a byte's offset.
std::string elementOf(llvm::StringRef name, llvm::ArrayRef<uint64_t> strides, int64_t offset);

} // namespace lanewise
