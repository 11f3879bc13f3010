// The syntax of inline PTX, after the chapters "Syntax" and "Instruction Operands" of the PTX ISA.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <vector>

namespace lanewise::ptx {

struct Operand {
  enum Kind : uint8_t {
    /// A register or a label. The operands of the `asm` statement are registers named `$0` and up.
    Name,
    Integer,
    /// `0f3F800000`, whose `bits` are those of a float.
    Single,
    /// `0d3FF0000000000000` or `1.0`, whose `bits` are those of a double.
    Double,
    /// `{a, b}`
    Vector,
    /// `d|p`
    Pair,
    /// `[a+4]`, with `a` as its only part and the offset in `bits`.
    Address,
  };
  Kind kind = Name;
  /// `%tid.x` has the name `%tid` and the selector `x`.
  llvm::StringRef name = {}, selector = {};
  /// `!p`
  bool isNegated = false;
  uint64_t bits = 0;
  std::vector<Operand> parts = {};
};

struct Statement {
  enum Kind : uint8_t { Instruction, Label, Declaration, Block };
  Kind kind = Instruction;
  /// The opcode with its modifiers, the label, or the type of the declared registers.
  llvm::StringRef text = {};
  std::optional<Operand> guard = std::nullopt;
  /// In a declaration, `r<4>` is a name with 4 in its `bits`.
  std::vector<Operand> operands = {};
  std::vector<Statement> body = {};
};

/// Returns a block that points into `text`.
llvm::Expected<Statement> parse(llvm::StringRef text);

} // namespace lanewise::ptx
