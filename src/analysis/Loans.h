// What a function knows about the private memory of its caller, which it only reads:
//
//     Settings settings = {u, id};
//     shade(&settings);     // in shade, the first field is uniform
#pragma once

#include "ir/Scope.h"

#include <llvm/IR/Instructions.h>

namespace lanewise::uniformity {

class Engine;

/// The contents behind a pointer argument, which do not change during the call.
struct Loan {
  /// Bit i is set if the four bytes from `4 * i` on are the same within `scope`.
  uint64_t words = 0;
  Scope scope = Scope::Dispatch;

  Loan commonWith(const Loan &other) const {
    return {words & other.words, std::min(scope, other.scope)};
  }
  bool operator==(const Loan &) const = default;
};

/// Returns what the call, in the engine's function, lends through one of its arguments.
Loan loanThrough(const llvm::Use &argument, Engine &engine);

/// Returns the scope of what the load reads from its function's caller, or None.
Scope scopeOfBorrowed(const llvm::LoadInst &load, const Engine &engine);

} // namespace lanewise::uniformity
