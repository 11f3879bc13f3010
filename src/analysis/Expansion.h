// Writes an integer as a polynomial, by following its operands as far as nothing wraps:
//
//     for (int i = local_id; ...; i += 2 * local_size)    // i is `local_id + 2 * k * local_size`
//
// A value that is not taken apart becomes a symbol, with the range and the scope of its fact.
#pragma once

#include "analysis/FactTable.h"
#include "analysis/Symbols.h"

namespace lanewise::uniformity {

/// Which number the bits of an integer stand for.
enum class Reading : uint8_t { Signed, Unsigned };

class Expansion {
public:
  /// Describes values as the work-items at `site` see them.
  Expansion(Engine &engine, FactTable &facts, const UseSite &site);

  /// The result equals the value in each lane where that is not poison. It may be invalid.
  Polynomial of(const llvm::Value &value, Reading reading);

  Symbols symbols;
  /// The innermost cycle in which any fact that was used can change.
  CycleId home = wholeFunction;

private:
  Fact factOf(const llvm::Value &value);
  Polynomial whole(const llvm::Value &value, const Range &range, Scope scope, Reading reading);
  Polynomial ofInstruction(const llvm::Instruction &instruction, const Fact &fact, Reading reading);
  Polynomial ofQuery(const llvm::CallBase &call, const Fact &fact);
  Polynomial ofCast(const llvm::CastInst &cast, Reading reading);
  Polynomial ofArithmetic(const llvm::BinaryOperator &operation, const Range &range,
                          Reading reading);
  Polynomial ofCounter(const llvm::PHINode &phi, Reading reading);
  bool assumesNoWrap(const llvm::Value &value) const;

  Engine &engine;
  FactTable &facts;
  const UseSite site;
  /// How many more instructions may be taken apart.
  unsigned budget;
  /// While the step of a counter is sought, that counter, which then stays a symbol.
  const llvm::PHINode *counter = nullptr;
  Reading counterReading = Reading::Signed;
};

} // namespace lanewise::uniformity
