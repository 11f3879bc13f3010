// The commonest operations once more, for plain scalars in all lanes at once. Operations.h defines
// what they mean. These give up wherever that is subtle: at poison, a NaN or a division by zero.
#pragma once

#include "exec/interp/Registers.h"

#include <llvm/IR/Instruction.h>

namespace lanewise::interp {

struct WordOperation {
  /// The words of up to three operands. Those that it does not have must still be readable.
  using Operands = std::array<const uint64_t *, 3>;
  /// Computes one component. Returns false, with garbage in `result`, if it gives up in any lane.
  using Function = bool (*)(const WordOperation &, const Operands &, uint64_t *result, LaneSet);

  Function run = nullptr;
  /// The bits of the first operand, and of the result.
  unsigned width = 0, resultWidth = 0;
  bool noSignedWrap = false, noUnsignedWrap = false, noInfinities = false;
};

/// Its `run` is null if the instruction has no such form.
WordOperation wordOperationOf(const llvm::Instruction &instruction);

} // namespace lanewise::interp
