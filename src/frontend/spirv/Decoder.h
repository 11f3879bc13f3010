// The state that all parts of the SPIR-V reader share, and checked access to the operands of the
// statement that is being translated.
//
// The module may be invalid. The first error is recorded, and translation stops after that
// statement. Until then each accessor returns a placeholder of the type that was asked for, so
// callers need not check every operand, and still never build an ill-typed instruction.
#pragma once

#include "frontend/spirv/Lines.h"
#include "frontend/spirv/Reader.h"
#include "frontend/spirv/Values.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>

#include <deque>

namespace lanewise::spirv {

/// The state of the LLVM function that is being built, for an entry point or an exported function.
struct FunctionState {
  llvm::Function *function = nullptr;
  Stage stage = Stage::Kernel;
  /// The branch that ends the entry block. Variables are allocated and initialized before it.
  llvm::Instruction *prologue = nullptr;
  /// This function's view of the module's variables and specialization constants.
  std::unordered_map<Id, IdValue> variables = {};
  /// The memory that all blocks in the Workgroup storage class share.
  llvm::GlobalVariable *sharedBlocks = nullptr;
  /// The widths of float that have the execution mode DenormFlushToZero.
  llvm::SmallVector<unsigned, 3> flushedWidths = {};
  /// The dimension of the work-group whose size each `SpecId` sets.
  std::map<uint32_t, unsigned> sizeDimensions = {};
  /// How many open constants are being computed, each for the one before.
  unsigned constantDepth = 0;

  /// A large aggregate that stays in private memory, and the statement that loaded it.
  struct KeptValue {
    IdValue place;
    const Statement *statement = nullptr;
  };
  /// The key is a load of the whole aggregate, which stands for it until `replaceKeptValues`.
  llvm::MapVector<llvm::Value *, KeptValue> keptValues = {};
};

class Decoder {
public:
  Decoder(const Outline &outline, const SpirvOptions &options, llvm::Module &module);

  /// Records an error at the current statement, unless there is one already.
  std::nullptr_t fail(const llvm::Twine &text);
  /// Fails unless `holds`. Returns false if any error has been recorded.
  bool require(bool holds, const llvm::Twine &text);
  /// Counts work against `limits::spirvOperations`. Returns as `require` does.
  bool charge(uint64_t amount);
  bool hasFailed() const { return fault.has_value(); }
  llvm::Error error() const;

  /// Makes `statement` the current one, to translate it. Returns as `require` does.
  bool begin(const Statement &statement);
  /// Binds the statement's result id to `value`, after checking its type. Ignores null.
  void finish(llvm::Value *value);
  /// Binds the result id to a value that needs more than an `llvm::Value`, such as a pointer.
  std::nullptr_t define(IdValue item);

  const DataType &typeOf(Id id);
  IdValue itemOf(Id id);
  /// For a constant that is open, the default.
  uint64_t constantOf(Id id);
  /// Whether the module is only analyzed, and `id` is a constant that the host may still change.
  bool isOpen(Id id) const {
    return !options.toRun && constants.contains(id) && constants.at(id).openDefinition;
  }
  /// The value of `item`, which must have `type`. `id` is for the error message.
  llvm::Value *convertTo(const IdValue &item, Id id, llvm::Type *type);

  // Operands are numbered from 0, not counting the result type and the result id.
  size_t operandCount() const { return at.operands.size(); }
  uint32_t word(size_t index);
  IdValue item(size_t index);
  IdValue pointer(size_t index);
  llvm::Value *operand(size_t index, llvm::Type *type);
  /// Accepts any scalar or vector of the class `numbers`.
  llvm::Value *operand(size_t index, Numbers numbers);
  /// The same, but it must have as many components as `shape`.
  llvm::Value *operand(size_t index, Numbers numbers, llvm::Type *shape);
  /// An integer scalar, extended or truncated to `bits`.
  llvm::Value *integer(size_t index, unsigned bits, bool isSigned = false);
  llvm::Type *resultType() { return typeOf(at.type).ir; }
  llvm::Type *resultType(Numbers numbers);
  /// Flushes the denormals of an operand or the result, if the current statement does arithmetic
  /// and the entry point has DenormFlushToZero.
  llvm::Value *applyDenormalMode(llvm::Value *value);

  llvm::Value *call(BuiltinId id, llvm::ArrayRef<llvm::Value *> operands = {},
                    llvm::Type *result = nullptr);
  /// Models an instruction that kernel IR lacks as a call with unknown effects and a divergent
  /// result. Such a module can be analyzed, but cannot run.
  llvm::Value *opaque(llvm::Type *type, llvm::ArrayRef<llvm::Value *> operands);
  /// The same for the whole of the current statement.
  llvm::Value *opaqueStatement();

  const Outline &outline;
  const SpirvOptions &options;
  llvm::Module &module;
  llvm::LLVMContext &context;
  DebugLines lines;
  /// It marks each new instruction with the current statement, and appends it to `built`.
  llvm::IRBuilder<llvm::ConstantFolder, llvm::IRBuilderCallbackInserter> builder;

  /// The statement that an error is reported at.
  const Statement *current = nullptr;
  /// A copy of the current statement. For `OpSpecConstantOp`, it is the operation within.
  Statement at;
  /// The instructions that have been built for the current statement.
  std::vector<llvm::Instruction *> built;

  std::deque<DataType> typeStore;
  std::unordered_map<Id, DataType *> types;
  std::unordered_map<Id, IdValue> constants;
  std::map<Id, const Statement *> variables;
  /// The bits that replace the defaults of specialization constants, by `SpecId`.
  std::map<uint32_t, uint64_t> specializations;
  /// Those of them that the host cannot change any more.
  llvm::DenseSet<uint64_t> fixedConstants;
  FunctionState root;
  /// The values of the innermost inlined call. Null outside a function's body.
  std::unordered_map<Id, IdValue> *locals = nullptr;

private:
  std::optional<std::pair<const Statement *, std::string>> fault;
  uint64_t work = 0;
};

} // namespace lanewise::spirv
