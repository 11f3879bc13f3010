#include "exec/cpu/Kernels.h"

#include "compiler/Bitcode.h"
#include "compiler/Build.h"
#include "compiler/CpuPipeline.h"
#include "ir/Components.h"
#include "target/cpu/Machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The processor to compile for. Empty means the host's.
const std::string &chosenProcessor() {
  static const std::string name = sys::Process::GetEnv("LANEWISE_CPU").value_or("");
  return name;
}

uint64_t numberIn(const MDOperand &operand) {
  const auto *number = mdconst::dyn_extract_or_null<ConstantInt>(operand);
  return number ? number->getLimitedValue() : 0;
}

std::string spellType(const Type &type, bool isSigned) {
  return ScalarType::of(type, isSigned).name() +
         (type.isVectorTy() ? utostr(componentCount(type)) : "");
}

std::string attributesOf(const Function &kernel) {
  SmallVector<std::string> attributes;
  for (const StringRef name :
       {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"})
    if (const MDNode *sizes = kernel.getMetadata(name))
      attributes.push_back(formatv("{0}({1:$[,]})", name, map_range(sizes->operands(), numberIn)));
  if (const MDNode *hint = kernel.getMetadata("vec_type_hint"); hint && hint->getNumOperands() == 2)
    if (const auto *value = mdconst::dyn_extract_or_null<Constant>(hint->getOperand(0)))
      attributes.push_back(formatv("vec_type_hint({0})",
                                   spellType(*value->getType(), numberIn(hint->getOperand(1)))));
  return join(attributes, " ");
}

std::vector<std::string> typeQualifiersOf(const Function &kernel) {
  std::vector<std::string> qualifiers(kernel.arg_size());
  if (const MDNode *node = kernel.getMetadata("kernel_arg_type_qual"))
    for (auto [words, operand] : zip(qualifiers, node->operands()))
      if (const auto *text = dyn_cast_or_null<MDString>(operand))
        words = text->getString();
  return qualifiers;
}

/// All that the cache holds of a kernel, so that a cached build reads no IR.
struct PreparedKernel {
  BuiltKernel facts;
  std::string bitcode;
  cpu::KernelTraits traits;

  /// Lists the fields for both saving and loading. When loading, `visit` overwrites `count`.
  void forEachField(const auto &visit) {
    auto &[signature, typeQualifiers, attributes, subgroupSize, memory, code] = facts;
    auto &[name, parameters, localSize, largestGroup] = signature;
    size_t count = parameters.size();
    visit(count, name, localSize, largestGroup, attributes, subgroupSize, memory, bitcode,
          static_cast<cpu::KernelProperties &>(traits), traits.formulas, traits.guards,
          traits.loops, traits.accesses);
    parameters.resize(count);
    typeQualifiers.resize(count);
    for (auto [parameter, qualifiers] : zip(parameters, typeQualifiers)) {
      auto &[ownName, kind, typeName, scalar, components, elementBytes, variableBytes, initialValue,
             image] = parameter;
      visit(ownName, kind, typeName, scalar, components, elementBytes, variableBytes, initialValue,
            image, qualifiers);
    }
  }
};

Expected<std::vector<std::string>> prepareKernels(const Binary &executable) {
  Expected<SourceModule> program = kernelIROf(executable);
  if (!program)
    return program.takeError();
  const ErrorTrap trap(*program->context);
  auto machine = cpu::createMachine(chosenProcessor());
  if (!machine)
    return machine.takeError();
  if (Error error = cpu::checkRunsHere(**machine))
    return error;
  std::vector<std::string> fields;
  for (const Function *kernel : kernelsOf(*program->module)) {
    Expected<Signature> signature = signatureOf(*kernel);
    if (!signature)
      return signature.takeError();
    auto prepared = prepareForCpu(*kernel, **machine);
    if (!prepared)
      return prepared.takeError();
    Function &inlined = *kernelsOf(**prepared).front();
    PreparedKernel{{std::move(*signature), typeQualifiersOf(*kernel), attributesOf(*kernel),
                    requiredSubgroupSize(*kernel), cpu::memoryUseOf(inlined), nullptr},
                   bitcodeOf(**prepared),
                   cpu::traitsOf(inlined, cpu::nativeWidth(**machine))}
        .forEachField([&](const auto &...values) { (fields.push_back(toField(values)), ...); });
  }
  return fields;
}

} // namespace

Expected<std::vector<BuiltKernel>> loadKernels(const Binary &executable, const Cache &cache) {
  const StringRef key[] = {"kernels", chosenProcessor(), executable.bitcode};
  std::optional<std::vector<std::string>> fields = cache.find(key);
  if (!fields) {
    if (Error error = prepareKernels(executable).moveInto(fields))
      return error;
    cache.store(key, *fields);
  }
  std::vector<BuiltKernel> kernels;
  for (auto next = fields->begin(); next != fields->end();) {
    PreparedKernel kernel;
    kernel.forEachField([&]<class... T>(T &...values) { ((values = fromField<T>(*next++)), ...); });
    kernel.facts.code = std::make_unique<CpuKernel>(
        kernel.facts.signature, std::move(kernel.traits), std::move(kernel.bitcode),
        CpuOptions{chosenProcessor()}, cache);
    kernels.push_back(std::move(kernel.facts));
  }
  return kernels;
}

} // namespace lanewise
