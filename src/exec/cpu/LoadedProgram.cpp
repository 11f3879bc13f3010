#include "exec/cpu/LoadedProgram.h"

#include "compiler/Build.h"
#include "compiler/CpuPipeline.h"
#include "exec/cpu/Prepared.h"
#include "ir/Components.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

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
  PreparedCode code;

  void forEachField(const auto &visit) {
    auto &[signature, typeQualifiers, attributes, subgroupSize, memory, loaded] = facts;
    lanewise::forEachField(signature, visit);
    lanewise::forEachField(code, visit);
    visit(attributes, subgroupSize, memory);
    typeQualifiers.resize(signature.parameters.size());
    for (std::string &qualifiers : typeQualifiers)
      visit(qualifiers);
  }
};

/// The fields that `prepare` gives for the executable's kernel IR, from the cache if it has them.
Expected<std::vector<std::string>> prepareBinary(const Binary &executable, StringRef what,
                                                 const Cache &cache, Preparer prepare) {
  SourceModule program;
  return prepareOnce(executable.bitcode, what, cache, prepare, [&]() -> Expected<Module &> {
    if (Error error = kernelIROf(executable).moveInto(program))
      return error;
    return *program.module;
  });
}

/// The first field is the program's data, and the others are its kernels.
Error prepareProgram(Module &program, TargetMachine &machine, std::vector<std::string> &fields) {
  if (Error error = compileProgramData(program, machine).moveInto(fields.emplace_back()))
    return error;
  for (const Function *kernel : kernelsOf(program)) {
    Expected<Signature> signature = signatureOf(*kernel);
    if (!signature)
      return signature.takeError();
    auto prepared = PreparedCode::of(*kernel, machine, Watch::ofProcess());
    if (!prepared)
      return prepared.takeError();
    // The host must learn of the size that a profile gives the subgroups.
    const probe::Plan &probes = prepared->probes;
    PreparedKernel{
        {std::move(*signature), typeQualifiersOf(*kernel), attributesOf(*kernel),
         probes.tool == probe::Tool::Profiler ? probes.subgroupSize : requiredSubgroupSize(*kernel),
         prepared->memory, nullptr},
        std::move(*prepared)}
        .forEachField(saveTo(fields));
  }
  return Error::success();
}

Expected<PreparedCode> preparePart(const Binary &executable, const std::string &kernel,
                                   const Cache &cache) {
  PreparedCode code;
  auto fields = prepareBinary(
      executable, "part of " + kernel, cache,
      [&](Module &program, TargetMachine &machine, std::vector<std::string> &fields) -> Error {
        if (Error error = PreparedCode::of(*program.getFunction(kernel), machine,
                                           Watch::ofProcess(), {}, {.isForPart = true})
                              .moveInto(code))
          return error;
        forEachField(code, saveTo(fields));
        return Error::success();
      });
  if (!fields)
    return fields.takeError();
  ArrayRef<std::string> rest = *fields;
  forEachField(code, loadFrom(rest));
  return code;
}

} // namespace

Expected<LoadedProgram> loadProgram(const Binary &executable, const Cache &cache,
                                    StringRef source) {
  auto fields = prepareBinary(executable, "program", cache, prepareProgram);
  if (!fields)
    return fields.takeError();
  LoadedProgram program;
  ArrayRef<std::string> rest = *fields;
  if (const std::string &data = rest.consume_front(); !data.empty())
    if (Error error = DataSegment::load(data).moveInto(program.data))
      return error;
  const auto kept = std::make_shared<const Binary>(executable);
  while (!rest.empty()) {
    PreparedKernel kernel;
    kernel.forEachField(loadFrom(rest));
    const Signature &signature = kernel.facts.signature;
    kernel.facts.code = std::make_unique<LoadedKernel>(
        signature, std::move(kernel.code),
        [kept, name = signature.name, cache] { return preparePart(*kept, name, cache); },
        CpuOptions{chosenProcessor()}, cache, program.data, Watch::ofProcess(), source);
    program.kernels.push_back(std::move(kernel.facts));
  }
  return program;
}

} // namespace lanewise
