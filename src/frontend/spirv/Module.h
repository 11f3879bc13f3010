// The phases of reading a module, in the order in which Reader.cpp runs them.
#pragma once

#include "frontend/spirv/Decoder.h"

namespace lanewise::spirv {

/// Fills in `Decoder::specializations`, from the options and the launch's local size.
llvm::Error chooseSpecializations(Decoder &in, llvm::ArrayRef<const EntryPointInfo *> entries);
/// Computes an open constant in the prologue of the current function (ir/Specialization.h).
IdValue openConstant(Decoder &in, Id id);

/// Translates a statement outside functions: a type, a constant or a variable.
void declare(Decoder &in, const Statement &statement);
/// Returns false if the current statement does not declare a type.
bool declareType(Decoder &in);

/// Builds the LLVM function for an entry point or, if `entry` is null, for an exported function.
void translateFunction(Decoder &in, const FunctionOutline &routine, const EntryPointInfo *entry,
                       llvm::StringRef name);
/// Builds that function's body at the builder's position, with all calls inlined.
void translateBody(Decoder &in, const FunctionOutline &routine, llvm::ArrayRef<IdValue> arguments);

/// Why a module with this statement of `Outline::annotations` cannot run. Empty if it can.
std::string objectionToRunning(const Statement &statement);

} // namespace lanewise::spirv
