#include "instrument/ProbeWriter.h"

#include "abi/Launch.h"
#include "abi/Variables.h"
#include "instrument/Parameters.h"
#include "ir/Builtins.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {

Function &ProbeWriter::addChannel() {
  const std::optional<Signature> signature = expectedToOptional(signatureOf(*result.kernel));
  Function &kernel = appendBufferParameter(*result.kernel, ConstantSpace, "probe.channel");
  result.kernel = &kernel;
  parameter = kernel.getArg(kernel.arg_size() - 1);
  for (Argument &argument : drop_end(kernel.args())) {
    const auto *pointer = dyn_cast<PointerType>(argument.getType());
    const Parameter described =
        signature ? signature->parameters[argument.getArgNo()] : Parameter();
    numbers[&argument] = argument.getArgNo();
    result.plan.variables.push_back(
        {.space = uint8_t(pointer && !argument.hasByValAttr() ? pointer->getAddressSpace() : 0),
         .bytes = argument.getPassPointeeByValueCopySize(kernel.getDataLayout())});
    result.variables.push_back({described.name, {}});
    if (argument.hasByValAttr())
      continue;
    result.variables.back().strides = {described.elementBytes};
    // These are promises that the monitor is there to test.
    for (const auto promise :
         {Attribute::NoAlias, Attribute::Alignment, Attribute::NonNull, Attribute::Dereferenceable})
      argument.removeAttr(promise);
  }
  for (Instruction &instruction : instructions(kernel))
    if (isBuiltinCall(instruction, BuiltinId::Tally))
      instruction.setOperand(0, parameter);
  return kernel;
}

Value *ProbeWriter::channel() const {
  return parameter ? static_cast<Value *>(parameter)
                   : PoisonValue::get(PointerType::get(result.kernel->getContext(), ConstantSpace));
}

uint32_t ProbeWriter::addSite(const probe::Site &site, const Instruction &about) {
  const DILocation *location = about.getDebugLoc();
  while (location && location->getLine() == 0)
    location = location->getInlinedAt();
  result.plan.sites.push_back(site);
  result.sites.push_back({location});
  return result.sites.size() - 1;
}

uint32_t ProbeWriter::numberOf(const Value &variable) {
  const auto [entry, isNew] = numbers.try_emplace(&variable, result.variables.size());
  if (isNew) {
    const DataLayout &layout = result.kernel->getDataLayout();
    const auto *array = dyn_cast<AllocaInst>(&variable);
    Type *type = array ? array->getAllocatedType() : cast<GlobalVariable>(variable).getValueType();
    result.plan.variables.push_back(
        {.space = uint8_t(variable.getType()->getPointerAddressSpace()),
         .bytes = array ? *array->getAllocationSize(layout) : layout.getTypeAllocSize(type)});
    result.variables.push_back({sourceNameOf(variable), stridesOf(variable)});
  }
  return entry->second;
}

CallInst *ProbeWriter::emit(IRBuilderBase &builder, uint32_t site, Value *needed,
                            ArrayRef<Value *> operands) const {
  SmallVector<Value *> all{channel(), builder.getInt32(site), needed};
  append_range(all, operands);
  const probe::Kind kind = result.plan.sites[site].kind;
  CallInst *call = createBuiltinCall(builder,
                                     kind == probe::Kind::Find       ? BuiltinId::FindProbe
                                     : kind == probe::Kind::Transfer ? BuiltinId::SubGroupProbe
                                                                     : BuiltinId::Probe,
                                     all);
  // One call for two sites would have a site that differs between lanes.
  call->addFnAttr(Attribute::NoMerge);
  return call;
}

} // namespace lanewise
