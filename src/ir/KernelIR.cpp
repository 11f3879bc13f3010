#include "ir/KernelIR.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace lanewise {

constexpr StringLiteral symbolMetadata = "lanewise.symbol",
                        localSizeMetadata = "reqd_work_group_size",
                        subgroupSizeMetadata = "intel_reqd_sub_group_size";

MDNode *integersNode(LLVMContext &context, ArrayRef<uint32_t> numbers) {
  SmallVector<Metadata *, 3> operands;
  for (const uint32_t number : numbers)
    operands.push_back(
        ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), number)));
  return MDNode::get(context, operands);
}

SmallVector<uint32_t, 3> integersOf(const MDNode *node) {
  SmallVector<uint32_t, 3> numbers;
  for (const MDOperand &operand : node ? node->operands() : ArrayRef<MDOperand>())
    if (const auto *number = mdconst::dyn_extract_or_null<ConstantInt>(operand))
      numbers.push_back(number->getLimitedValue(UINT32_MAX));
    else
      return {};
  return numbers;
}

MDNode *stringNode(LLVMContext &context, StringRef text) {
  return MDNode::get(context, MDString::get(context, text));
}

StringRef stringOf(const MDNode *node) {
  const bool isString =
      node && node->getNumOperands() == 1 && isa_and_present<MDString>(node->getOperand(0).get());
  return isString ? cast<MDString>(node->getOperand(0))->getString() : "";
}

bool isKernel(const Function &function) {
  const CallingConv::ID convention = function.getCallingConv();
  return !function.isDeclaration() &&
         (convention == CallingConv::SPIR_KERNEL || convention == CallingConv::AMDGPU_KERNEL ||
          convention == CallingConv::PTX_Kernel);
}

std::vector<Function *> kernelsOf(Module &module) {
  std::vector<Function *> kernels;
  for (Function &function : module)
    if (isKernel(function))
      kernels.push_back(&function);
  return kernels;
}

StringRef symbolOf(const Function &kernel) {
  const StringRef symbol = stringOf(kernel.getMetadata(symbolMetadata));
  return symbol.empty() ? kernel.getName() : symbol;
}

void setDisplayName(Function &kernel, const Twine &name) {
  kernel.setMetadata(symbolMetadata, stringNode(kernel.getContext(), symbolOf(kernel)));
  kernel.setName(name);
}

Expected<Function *> findKernel(Module &module, StringRef name) {
  const std::vector<Function *> kernels = kernelsOf(module);
  const SourceLocation file{module.getModuleIdentifier()};
  if (kernels.empty())
    return errorAt(file, "the file has no kernel");
  if (name.empty() && kernels.size() == 1)
    return kernels.front();
  if (Function *named = module.getFunction(name); named && isKernel(*named))
    return named;
  for (Function *kernel : kernels)
    if (symbolOf(*kernel) == name)
      return kernel;
  const auto names =
      map_to_vector(kernels, [](const Function *kernel) { return kernel->getName(); });
  if (name.empty())
    return errorAt(file,
                   "the file has several kernels; choose one with --kernel: " + join(names, ", "));
  const std::string suggestion = suggestionFor(name, names);
  return errorAt(file,
                 "no kernel is named '" + name + "'" +
                     (suggestion.empty() ? "; the file has: " + join(names, ", ") : suggestion));
}

std::optional<Size3> requiredLocalSize(const Function &kernel) {
  const auto size = integersOf(kernel.getMetadata(localSizeMetadata));
  if (size.size() != 3 || is_contained(size, 0U))
    return std::nullopt;
  return Size3{size[0], size[1], size[2]};
}

std::optional<unsigned> requiredSubgroupSize(const Function &kernel) {
  const auto size = integersOf(kernel.getMetadata(subgroupSizeMetadata));
  return size.size() == 1 && size[0] != 0 ? std::optional(size[0]) : std::nullopt;
}

void setRequiredLocalSize(Function &kernel, const Size3 &size) {
  kernel.setMetadata(localSizeMetadata,
                     integersNode(kernel.getContext(), to_vector_of<uint32_t>(size)));
}

void setRequiredSubgroupSize(Function &kernel, unsigned size) {
  kernel.setMetadata(subgroupSizeMetadata, integersNode(kernel.getContext(), size));
}

SourceLocation locationOf(const Instruction &instruction) {
  const DILocation *location = instruction.getDebugLoc();
  if (location && location->getLine() != 0)
    return {location->getFilename().str(), location->getLine(), location->getColumn()};
  return locationOf(*instruction.getFunction());
}

bool hasProgramData(const Module &module) {
  return any_of(module.globals(), [](const GlobalVariable &variable) {
    return variable.hasMetadata(programDataMetadata);
  });
}

SourceLocation locationOf(const Function &function) {
  if (const DISubprogram *subprogram = function.getSubprogram())
    return {subprogram->getFilename().str(), subprogram->getLine()};
  return {function.getParent()->getModuleIdentifier()};
}

} // namespace lanewise
