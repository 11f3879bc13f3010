// Quicker ways to run the commonest instructions, for all active lanes at once.
//
// A shortcut covers only the ordinary case. At anything else, such as an operand that is not plain
// or an access out of bounds, it gives up, and the instruction is run again lane by lane. So no
// shortcut reports a fault or makes poison.
#pragma once

#include "exec/interp/WordOperations.h"

#include <variant>

namespace lanewise::interp {

struct DecodedFunction;

namespace shortcut {

/// Each register of the result is a copy of another, or undefined if that range is empty.
struct Move {
  llvm::SmallVector<RegisterRange, 1> sources;
};

/// A `getelementptr`, as the first operand plus `offset` plus a multiple of each of some others.
struct Address {
  struct Term {
    unsigned operand;
    uint64_t stride;
  };
  uint64_t offset = 0;
  llvm::SmallVector<Term, 1> terms;
};

/// A plain load or store of a scalar or a vector, whose components have that many bytes.
struct Load {
  unsigned bytes;
};
struct Store {
  unsigned bytes;
};

struct Query {};

/// A private variable that is only ever loaded and stored whole is kept in registers. A load of it
/// is a `Move`. These never give up.
struct NewVariable {
  RegisterRange registers;
};
struct SetVariable {
  RegisterRange registers;
};

} // namespace shortcut

using Shortcut =
    std::variant<std::monostate, WordOperation, shortcut::Move, shortcut::Address, shortcut::Load,
                 shortcut::Store, shortcut::Query, shortcut::NewVariable, shortcut::SetVariable>;

/// Gives each instruction its shortcut. If `observesMemory`, accesses to memory get none.
void chooseShortcuts(DecodedFunction &routine, bool observesMemory);

} // namespace lanewise::interp
