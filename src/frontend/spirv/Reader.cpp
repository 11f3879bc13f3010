#include "frontend/spirv/Reader.h"

#include "frontend/spirv/Module.h"
#include "spirv-format/Assembly.h"

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// Chooses the entry point that the options name. Failing that, it chooses all, but for running
/// only those that can run, if there are any.
std::vector<const EntryPointInfo *> chooseEntryPoints(const Outline &outline,
                                                      const SpirvOptions &options) {
  std::vector<const EntryPointInfo *> entries;
  const auto isChosen = [&](const EntryPointInfo &entry) {
    return entry.name == options.entryPoint;
  };
  const bool hasChoice = any_of(outline.entryPoints, isChosen);
  const auto runs = [](const EntryPointInfo &entry) {
    return is_contained({spv::ExecutionModel::GLCompute, spv::ExecutionModel::Kernel}, entry.model);
  };
  const bool skipsStages = options.toRun && !hasChoice && any_of(outline.entryPoints, runs);
  for (const EntryPointInfo &entry : outline.entryPoints)
    if ((!hasChoice || isChosen(entry)) && (!skipsStages || runs(entry)))
      entries.push_back(&entry);
  return entries;
}

/// The modes of an entry point that is left out do not matter.
void refuseUnsupportedAnnotations(Decoder &in, ArrayRef<const EntryPointInfo *> entries) {
  DenseSet<uint64_t> functions;
  for (const EntryPointInfo *entry : entries)
    functions.insert(entry->function);
  for (const Statement *statement : in.outline.annotations) {
    if (is_contained({spv::Op::OpExecutionMode, spv::Op::OpExecutionModeId}, statement->op) &&
        !functions.contains(statement->operands[0]))
      continue;
    in.current = statement;
    const std::string objection = objectionToRunning(*statement);
    in.require(objection.empty(), objection);
  }
}

Error translateModule(Decoder &in) {
  in.current = &in.outline.binary->statements.front();
  const std::vector<const EntryPointInfo *> entries = chooseEntryPoints(in.outline, in.options);
  if (Error error = chooseSpecializations(in, entries))
    return error;
  // Constant expressions normally fold. One that does not is an error, but needs a block to be
  // built in.
  Function *scratch = Function::Create(FunctionType::get(in.builder.getVoidTy(), false),
                                       GlobalValue::InternalLinkage, "", in.module);
  in.builder.SetInsertPoint(BasicBlock::Create(in.context, "", scratch));
  for (const Statement *statement : in.outline.declarations)
    if (!in.hasFailed())
      declare(in, *statement);
  in.builder.ClearInsertionPoint();
  scratch->eraseFromParent();

  for (const EntryPointInfo *entry : entries) {
    in.current = entry->statement;
    const auto routine = in.outline.functions.find(entry->function);
    if (in.require(routine != in.outline.functions.end() && !routine->second.blocks.empty(),
                   "the module does not define the function %" + Twine(entry->function)))
      translateFunction(in, routine->second, entry, entry->name);
  }
  // A module without entry points is a library. An export with an entry point's name is that kernel
  // again, and is skipped.
  for (const auto &[id, routine] : in.outline.functions)
    if (auto linkage = in.outline.decoration(id, spv::Decoration::LinkageAttributes);
        linkage && !in.hasFailed() && !routine.blocks.empty() &&
        (in.outline.entryPoints.empty() || in.options.keepsExports))
      if (const std::string name = consumeText(*linkage);
          none_of(in.outline.entryPoints,
                  [&](const EntryPointInfo &entry) { return entry.name == name; }))
        translateFunction(in, routine, nullptr, name);
  if (!in.root.function)
    in.fail("the module has no entry point, and exports no function");
  if (in.options.toRun)
    refuseUnsupportedAnnotations(in, entries);
  in.lines.finish();
  return in.error();
}

} // namespace
} // namespace lanewise::spirv

namespace lanewise {

Expected<std::unique_ptr<Module>> readSpirv(MemoryBufferRef input, const SpirvOptions &options,
                                            LLVMContext &context) {
  Expected<spirv::Assembly> assembly = spirv::assemble(input);
  if (!assembly)
    return assembly.takeError();
  auto outline =
      spirv::Outline::of(assembly->binary, input.getBufferIdentifier(), assembly->places);
  if (!outline)
    return outline.takeError();
  auto module = std::make_unique<Module>(input.getBufferIdentifier(), context);
  const Triple triple("spir64-unknown-unknown");
  module->setTargetTriple(triple);
  module->setDataLayout(triple.computeDataLayout());
  spirv::Decoder decoder(*outline, options, *module);
  if (Error error = spirv::translateModule(decoder))
    return error;
  return module;
}

Expected<std::map<uint32_t, unsigned>> specializationsOf(MemoryBufferRef input) {
  Expected<spirv::Binary> binary = spirv::parseBinary(input);
  if (!binary)
    return binary.takeError();
  auto outline = spirv::Outline::of(*binary, input.getBufferIdentifier(), {});
  if (!outline)
    return outline.takeError();
  if (!outline->isKernel || outline->hasNarrowPointers)
    return errorAt({outline->name}, "the module needs the capability Kernel and 64-bit pointers");
  std::map<spirv::Id, unsigned> typeBytes;
  std::map<uint32_t, unsigned> sizes;
  for (const spirv::Statement *statement : outline->declarations)
    if (statement->op == spv::Op::OpTypeInt || statement->op == spv::Op::OpTypeFloat)
      typeBytes[statement->result] = statement->operands.empty() ? 0 : statement->operands[0] / 8;
    else if (const auto id = outline->literal(statement->result, spv::Decoration::SpecId))
      sizes[*id] = std::max(typeBytes[statement->type], 1U);
  return sizes;
}

} // namespace lanewise
