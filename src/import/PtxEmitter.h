// What the translation of one PTX instruction works with: its modifiers, its operands, and a
// builder.
//
// A translation takes the modifiers and operands that it understands, and the instruction is
// refused if any is left. After an error every method still returns a value of the right type, so
// translations need no checks of their own.
#pragma once

#include "import/PtxSyntax.h"
#include "ir/Builtins.h"

#include <llvm/ADT/SmallBitVector.h>
#include <llvm/ADT/StringMap.h>

namespace lanewise::ptx {

struct DataType {
  enum Kind : uint8_t { Bits, Unsigned, Signed, Float, BrainFloat };
  llvm::StringRef name;
  Kind kind;
  unsigned bits;
  /// 2 for `f16x2` and `bf16x2`, of which `bits` counts both.
  unsigned count = 1;

  bool isSigned() const { return kind == Signed; }
  bool isFloat() const { return kind == Float || kind == BrainFloat; }
  unsigned elementBits() const { return bits / count; }
};

std::optional<DataType> typeNamed(llvm::StringRef name);

/// The names that a block declares. A register is an alloca, and a label a basic block.
using Names = llvm::StringMap<llvm::Value *>;

class Emitter : public llvm::IRBuilder<> {
public:
  /// `scopes` has the innermost block last.
  Emitter(llvm::BasicBlock &block, const Statement &statement, llvm::ArrayRef<Names> scopes);

  /// Translates the instruction by its entry in PtxInstructions.def.
  llvm::Error emit();

  void fail(const llvm::Twine &reason);
  /// Refuses this form of the instruction.
  void refuse() { fail("is not supported"); }

  /// The name of the table's entry, such as `cp.async`.
  llvm::StringRef name() const { return entryName; }
  /// The types among the modifiers, in their order.
  DataType type(unsigned index = 0);
  bool take(llvm::StringRef modifier);
  /// Takes one of the modifiers that `choices` lists with spaces. Empty if there is none.
  llvm::StringRef takeAny(llvm::StringRef choices);
  llvm::StringRef require(llvm::StringRef choices);
  /// `.rn`, `.rz`, `.rp` or `.rm`, followed by `suffix`.
  std::optional<Rounding> takeRounding(llvm::StringRef suffix = "");

  bool hasOperand(unsigned index) const { return index < statement.operands.size(); }
  const Operand &operand(unsigned index);
  /// The parts of a vector or a pair, or else the operand itself.
  llvm::ArrayRef<Operand> parts(unsigned index);
  /// The same, for exactly `count` parts.
  std::vector<Operand> parts(unsigned index, unsigned count);
  uint64_t constant(unsigned index);
  llvm::BasicBlock *label(unsigned index);

  /// Every value is read as an integer with the bits of `type`.
  llvm::Value *read(const Operand &operand, const DataType &type);
  llvm::Value *read(unsigned index, const DataType &type) { return read(operand(index), type); }
  llvm::Value *read(unsigned index) { return read(index, type()); }
  llvm::Value *readWord(unsigned index) { return read(index, *typeNamed("u32")); }
  llvm::Value *readPredicate(unsigned index) { return read(index, *typeNamed("pred")); }
  /// A register's value with the type that it has in the IR, which may be a pointer.
  llvm::Value *readAsItIs(const Operand &operand);

  /// A register may be wider than the value, which is then extended.
  void write(const Operand &operand, llvm::Value *value, bool isSigned = false);
  /// Writes operand 0.
  void result(llvm::Value *value, bool isSigned = false) { write(operand(0), value, isSigned); }
  /// Stores, unless the instruction's guard is false.
  void assign(llvm::Value *variable, llvm::Value *value);

  /// Calls `llvm.nvvm.NAME`, which the importer expands later.
  llvm::Value *nvvm(const llvm::Twine &name, llvm::ArrayRef<llvm::Value *> operands = {});
  llvm::Value *call(BuiltinId id, llvm::ArrayRef<llvm::Value *> operands = {}) {
    return createBuiltinCall(*this, id, operands);
  }
  llvm::BasicBlock *newBlock();
  llvm::Module &module() { return *GetInsertBlock()->getModule(); }

  /// Whether the translation reads the selectors of operands, as in `a.b0`.
  bool takesSelectors = false;

private:
  llvm::Value *lookUp(llvm::StringRef name) const;
  llvm::Value *toBits(llvm::Value *value);

  const Statement &statement;
  llvm::ArrayRef<Names> scopes;
  llvm::StringRef entryName;
  llvm::SmallVector<llvm::StringRef> modifiers;
  llvm::SmallVector<DataType> types;
  llvm::SmallBitVector usedOperands;
  /// The guard of a pure instruction, which is applied with a select at each write.
  llvm::Value *guard = nullptr;
  std::string error;
};

/// The translations, which PtxInstructions.def assigns to instructions.
#define PTX(name, translation, ...) void translation(Emitter &emitter);
#include "import/PtxInstructions.def"

/// Null if there is no such special register.
llvm::Value *readSpecialRegister(Emitter &emitter, const Operand &operand);

/// The elements of a value of a floating-point type, as floats or, for `f64`, a double.
llvm::SmallVector<llvm::Value *, 2> toReals(Emitter &emitter, llvm::Value *bits,
                                            const DataType &type, bool flushes = false);
/// The inverse. It rounds floats or doubles once.
llvm::Value *fromReals(Emitter &emitter, llvm::ArrayRef<llvm::Value *> reals, const DataType &type,
                       Rounding rounding = Rounding::NearestEven, bool flushes = false);
/// Applies `.sat`, which clamps to [0, 1], and `.relu`.
llvm::Value *clampReal(Emitter &emitter, llvm::Value *real, bool saturates, bool rectifies);
/// Given a rounded float or double and the rounding error's sign, rounds to odd instead. Rounding
/// that to a narrower type gives the same as rounding the exact number would.
llvm::Value *roundToOdd(Emitter &emitter, llvm::Value *rounded, llvm::Value *error);

/// `relation` is `eq`, `lt` and so on.
llvm::Value *compareIntegers(Emitter &emitter, llvm::StringRef relation, llvm::Value *a,
                             llvm::Value *b, bool isSigned);
/// The first part goes in the lowest bits.
llvm::Value *concatenate(llvm::IRBuilderBase &builder, llvm::ArrayRef<llvm::Value *> parts);
/// The part with that index, among those of `bits` bits.
llvm::Value *partOf(llvm::IRBuilderBase &builder, llvm::Value *whole, unsigned index,
                    unsigned bits);

/// Takes the modifier of a state space, and returns whether that is `shared`.
bool takeSpace(Emitter &emitter);
/// The generic pointer that an operand such as `[a+4]` stands for.
llvm::Value *pointerAt(Emitter &emitter, unsigned index, bool isShared);
/// Convert between generic pointers and the 32-bit addresses of ir/SharedWindow.h.
llvm::Value *sharedOffset(llvm::IRBuilderBase &builder, llvm::Value *pointer);
llvm::Value *sharedPointer(llvm::IRBuilderBase &builder, llvm::Value *offset);

/// These functions stand for what reaches beyond one `asm` statement, until `connectPtx` replaces
/// them. The first returns the address of the thread's carry flag, and the second ends the thread.
constexpr llvm::StringLiteral carryFunction = "ptx.carry", exitFunction = "ptx.exit";

} // namespace lanewise::ptx
