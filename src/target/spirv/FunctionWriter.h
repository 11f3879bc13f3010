// Writes the instructions of one legalized function. WriteArithmetic.cpp, WriteMemory.cpp,
// WriteCalls.cpp and WriteImages.cpp hold the four families.
#pragma once

#include "ir/ImageCalls.h"
#include "structurize/Structurize.h"
#include "target/spirv/Declarations.h"
#include "target/spirv/Interface.h"

#include <llvm/ADT/SetVector.h>

namespace lanewise::spirv {

/// What the functions of a module share.
struct ModuleState {
  ModuleState(Builder &builder, const Profile &profile, const llvm::Module &module)
      : builder(builder), declarations(builder, profile, module), profile(profile) {}

  Builder &builder;
  Declarations declarations;
  const Profile &profile;
  llvm::DenseMap<const llvm::Function *, Id> functions;
  /// For each function, the global variables that it uses directly and an entry point must list.
  llvm::DenseMap<const llvm::Function *, llvm::SetVector<Id>> interfaces;
};

class FunctionWriter {
public:
  /// `interface` is null except for a Vulkan kernel.
  FunctionWriter(ModuleState &module, llvm::Function &function, const Structure &structure,
                 const KernelInterface *interface);

  llvm::Error write();

private:
  struct Pointer {
    Id id;
    spv::StorageClass storage;
  };

  Id emit(spv::Op op, Id type, llvm::ArrayRef<Operand> operands) {
    return builder.define(Section::Functions, op, type, operands);
  }
  Id emit(spv::Op op, llvm::Type *type, llvm::ArrayRef<Operand> operands) {
    return emit(op, declarations.type(type), operands);
  }
  void add(spv::Op op, llvm::ArrayRef<Operand> operands = {}) {
    builder.add(Section::Functions, op, operands);
  }
  Id idOf(const llvm::Value *value);
  Operands idsOf(llvm::iterator_range<llvm::Use *> values);
  /// Records that this function uses a global variable, and returns the variable.
  Id use(Id variable, spv::StorageClass storage);

  Id parameterType(const llvm::Argument &argument);
  void writeHeader();
  void writeVariables();
  void writePhi(const llvm::PHINode &phi);
  void writeTerminator(llvm::Instruction &terminator);
  Id writeInstruction(llvm::Instruction &instruction);
  /// Turns a missing capability into `failure`. The first one with a source line is preferred.
  void noteUnmetNeed(const llvm::Instruction *instruction);

  Id writeOperator(llvm::BinaryOperator &instruction);
  Id writeComparison(llvm::CmpInst &comparison);
  Id writeFloatComparison(llvm::CmpInst &comparison);
  Id writeCast(llvm::CastInst &cast);
  Id writeIntegerCast(llvm::CastInst &cast);
  Id writePointerCast(llvm::CastInst &cast);
  Id writeSelect(llvm::SelectInst &select);
  Id writeComposite(llvm::Instruction &instruction);

  Pointer pointerTo(llvm::Type *type, llvm::Value *pointer, bool isVolatile);
  Id bufferPointer(Id type, Id address, bool coherent);
  Id writeAccess(llvm::Instruction &instruction);
  Id writeAtomic(llvm::Instruction &instruction, Pointer pointer);
  Id writeArgumentWord(uint32_t index);
  Id semantics(llvm::AtomicOrdering order, uint32_t fenceFlags);
  void writeSynchronization(llvm::CallInst &call, const Builtin &entry);

  Id writeCall(llvm::CallInst &call);
  Id writeFunctionCall(llvm::CallInst &call);
  Id writeSpaceOf(llvm::CallInst &call);
  Id writeInput(llvm::CallInst &call);
  Id writeHalfConversion(llvm::CallInst &call, bool toHalf);
  Id writeExtended(llvm::CallInst &call, const Builtin &entry);
  Id writeCollective(llvm::CallInst &call, const Builtin &entry);
  Id writeScan(llvm::CallInst &call, const Builtin &entry, bool asGroup);

  Id handleOf(const llvm::Value *handle);
  Id descriptorOf(const llvm::Value &handle);
  Id paddedId(llvm::Value *vector);
  Operands imageOperands(const ImageCall &call);
  Id writeSampler(const llvm::CallInst &call);
  Id writeImageCall(llvm::CallInst &instruction);
  Id writeImageQuery(const ImageCall &call, llvm::Type *type);
  Id writeImageAtomic(const ImageCall &call);

  ModuleState &module;
  Builder &builder;
  Declarations &declarations;
  const Profile &profile;
  llvm::Function &function;
  const Structure &structure;
  const KernelInterface *interface;
  /// Whether the function has a fence or barrier on global memory, so its buffers must be Coherent.
  bool synchronizesBuffers;
  /// Whether other work-items may read what it writes to an image, so its images must be Coherent.
  bool sharesImages;

  /// The id of each value. For an `alloca` or a global in a Kernel module, it is a byte pointer.
  llvm::DenseMap<const llvm::Value *, Id> ids;
  /// For each type, a variable for OpenCL.std instructions that return a result through a pointer.
  llvm::DenseMap<llvm::Type *, Id> temporaries;
  /// Phi operands to patch at the end: the index of the word in the section, and its value.
  std::vector<std::pair<size_t, const llvm::Value *>> forwardReferences;
  std::optional<Diagnostic> failure;
  bool failureIsPrecise = false;
};

/// Whether it orders accesses to global memory between work-items.
bool ordersGlobalMemory(const llvm::Instruction &instruction);
/// Whether a work-item may read what another writes to an image.
bool mayShareImages(const llvm::Function &function);

spv::Op atomicInstructionOf(llvm::AtomicRMWInst::BinOp operation);

} // namespace lanewise::spirv
