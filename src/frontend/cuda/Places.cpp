#include "frontend/cuda/Places.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr std::pair<StringLiteral, StringLiteral> places[] = {
    {"threadIdx", "tid"}, {"blockIdx", "ctaid"}, {"blockDim", "ntid"}, {"gridDim", "nctaid"}};
constexpr unsigned componentBytes = 4;

Value *readRegister(IRBuilderBase &builder, StringRef name, unsigned axis) {
  const std::string intrinsic =
      ("llvm.nvvm.read.ptx.sreg." + name + "." + Twine("xyz"[axis])).str();
  return builder.CreateIntrinsic(Intrinsic::lookupIntrinsicID(intrinsic), {});
}

void replaceLoads(Constant &address, StringRef name) {
  for (User *user : make_early_inc_range(address.users())) {
    if (auto *derived = dyn_cast<ConstantExpr>(user))
      replaceLoads(*derived, name);
    auto *load = dyn_cast<LoadInst>(user);
    if (!load || !load->getType()->isIntegerTy(8 * componentBytes))
      continue;
    APInt offset(64, 0);
    if (!isa<GlobalVariable>(
            address.stripAndAccumulateConstantOffsets(load->getDataLayout(), offset, true)) ||
        offset.uge(3 * componentBytes) || offset.urem(componentBytes) != 0)
      continue;
    IRBuilder<> builder(load);
    load->replaceAllUsesWith(readRegister(builder, name, offset.getZExtValue() / componentBytes));
    load->eraseFromParent();
  }
}

Value *makeCopy(Function &function, GlobalVariable &variable, StringRef name) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *copy = builder.CreateAlloca(variable.getValueType(), nullptr, variable.getName());
  for (const unsigned axis : seq(3U))
    builder.CreateStore(readRegister(builder, name, axis),
                        builder.CreateConstGEP1_32(builder.getInt32Ty(), copy, axis));
  return copy;
}

} // namespace

void readPlacesFromRegisters(Module &module) {
  for (const auto &[variableName, name] : places) {
    GlobalVariable *variable = module.getNamedGlobal(variableName);
    if (!variable || !variable->isDeclaration())
      continue;
    replaceLoads(*variable, name);
    variable->removeDeadConstantUsers();
    convertUsersOfConstantsToInstructions({variable});
    DenseMap<Function *, Value *> copies;
    for (User *user : make_early_inc_range(variable->users())) {
      // Clang casts the address of every variable to the generic space, in which the copy is.
      auto *cast = dyn_cast<AddrSpaceCastInst>(user);
      if (!cast)
        continue;
      Value *&copy = copies[cast->getFunction()];
      if (!copy)
        copy = makeCopy(*cast->getFunction(), *variable, name);
      cast->replaceAllUsesWith(copy);
      cast->eraseFromParent();
    }
  }
}

} // namespace lanewise
