#include "compiler/Compiler.h"

#include "compiler/ShaderFlags.h"
#include "frontend/cuda/Cuda.h"
#include "frontend/glsl/Glsl.h"
#include "frontend/mlir/Mlir.h"
#include "frontend/opencl/OpenCL.h"
#include "import/Import.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/Verifier.h"
#include "spirv-format/Binary.h"
#include "support/Files.h"
#include "support/Limits.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {

namespace {

bool isText(StringRef bytes) {
  return !spirv::isBinary(bytes) && identify_magic(bytes) != file_magic::bitcode;
}

std::string nameOf(const SourceOptions &options) {
  return options.path == "-" ? "<stdin>" : options.path;
}

StringRef withoutByteOrderMark(const MemoryBuffer &text) {
  StringRef bytes = text.getBuffer();
  bytes.consume_front("\xef\xbb\xbf");
  return bytes;
}

Expected<std::unique_ptr<MemoryBuffer>> readSource(const SourceOptions &options) {
  Expected<std::unique_ptr<MemoryBuffer>> text =
      options.text ? MemoryBuffer::getMemBufferCopy(*options.text) : readFile(options.path);
  if (!text)
    return text;
  const StringRef bytes = (*text)->getBuffer();
  if (bytes.size() > limits::sourceBytes)
    return errorAt({nameOf(options)},
                   "the file is past the limit of " + Twine(limits::sourceBytes >> 20) + " MiB");
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))
    return errorAt({nameOf(options)}, "the file is in UTF-16; save it as UTF-8");
  return isText(bytes) ? withLineFeeds(**text) : std::move(*text);
}

Error toKernelIR(SourceModule &program, Form form, const SourceOptions &options,
                 const PassOptions &passes) {
  const StringRef kernel = options.kernel;
  Module &module = *program.module;
  attachLineTables(module, program.positions);
  program.positions.clear();
  if (form == Form::KernelIR && !kernel.empty())
    if (Error error = keepOnlyKernel(module, kernel))
      return error;
  if (form == Form::KernelIR)
    dropUnreachedFunctions(module);
  ImportOptions importing{
      .importsImages = !options.forAmdgpu, .passesVariables = options.forVulkan, .passes = passes};
  if (program.language == Language::MLIR)
    importing.dialect = Dialect::Mlir;
  if (Error error = importKernelIR(module, importing))
    return error;
  if (options.coverage && is_contained({Language::OpenCL, Language::CUDA}, program.language))
    return Error::success();
  return verifyKernelIR(module, form != Form::KernelIR ? Undefined::AllowPromised
                                : options.forAmdgpu && program.language != Language::CUDA
                                    ? Undefined::AllowAmdgpu
                                    : Undefined::Refuse);
}

/// The entry points that HLSL was compiled for: the one that is named, or else all that can be
/// used.
std::vector<StringRef> chooseModules(ArrayRef<CompiledEntry> entries, const SpirvOptions &reading) {
  std::vector<StringRef> named, computing, all;
  for (const CompiledEntry &entry : entries) {
    all.push_back(entry.module);
    if (entry.name == reading.entryPoint)
      named.push_back(entry.module);
    if (reading.toRun && entry.stage == Stage::Compute)
      computing.push_back(entry.module);
  }
  return !named.empty() ? named : !computing.empty() ? computing : all;
}

/// Reads a SPIR-V file, or what glslang made of a source, into one module.
Expected<std::unique_ptr<Module>> readShaders(const TranslationUnit &unit, Form form,
                                              LLVMContext &context) {
  const SourceOptions &options = unit.options;
  Expected<ShaderFlags> flags = ShaderFlags::parse(options.flags);
  if (!flags)
    return flags.takeError();
  SpirvOptions reading = options.spirv;
  reading.toRun = form != Form::AsGiven;
  reading.entryPoint = options.kernel.empty() ? flags->entry : options.kernel;
  reading.statedConstants = flags->constants;
  reading.requiredConstants = options.requiredConstants;
  const std::string name = nameOf(options);
  if (unit.program.language == Language::SPIRV)
    return readSpirv({withoutByteOrderMark(*unit.program.text), name}, reading, context);
  std::unique_ptr<Module> whole;
  for (const StringRef bytes : chooseModules(unit.shaders, reading)) {
    Expected<std::unique_ptr<Module>> part = readSpirv({bytes, name}, reading, context);
    if (!part)
      return part;
    if (!whole)
      whole = std::move(*part);
    else if (!whole->getFunction(kernelsOf(**part).front()->getName()))
      Linker::linkModules(*whole, std::move(*part));
  }
  return whole;
}

} // namespace

Error Compiler::runFrontEnd(TranslationUnit &unit) const {
  auto &[options, program, shaders] = unit;
  Expected<ShaderFlags> flags = ShaderFlags::parse(options.flags);
  if (!flags)
    return flags.takeError();
  const std::string name = nameOf(options);
  const SourceInput input{
      {withoutByteOrderMark(*program.text), name}, flags->rest, warnings, files, cancellation()};
  LLVMContext &context = *program.context;
  switch (program.language) {
  case Language::OpenCL:
    return compileOpenCL(input, options.forAmdgpu, context, options.coverage)
        .moveInto(program.module);
  case Language::CUDA:
    return compileCuda(
               input, {options.kernel, options.coverage, options.isWholeProgram, options.preambles},
               context, passes)
        .moveInto(program.module);
  case Language::GLSL:
    return compileGlsl(input, flags->stage).moveInto(shaders.emplace_back().module);
  case Language::HLSL:
    return compileHlsl(input, flags->stage, flags->entry).moveInto(shaders);
  case Language::LLVM:
    return readIR(input.text, options.triple, context, program.positions).moveInto(program.module);
  case Language::MLIR:
    return compileMlir(input.text, context, passes).moveInto(program.module);
  case Language::SPIRV:
    return Error::success();
  }
}

Expected<TranslationUnit> Compiler::translate(const SourceOptions &options) const {
  Expected<std::unique_ptr<MemoryBuffer>> text = readSource(options);
  if (!text)
    return text.takeError();
  const std::optional<Language> language =
      options.language ? options.language : languageOfFile(options.path);
  if (!language)
    return errorAt({options.path},
                   "the extension is not .cl, .cu, .hlsl, .mlir, .spv, .spvasm, a GLSL "
                   "stage, .ll or .bc; name the language with -x: " +
                       languageNames());
  TranslationUnit unit{options, {*language, std::move(*text), std::make_shared<LLVMContext>()}};
  if (Error error = runFrontEnd(unit))
    return error;
  return unit;
}

Error Compiler::finishImport(SourceModule &program, const TranslationUnit &unit, Form form) const {
  const std::string name = nameOf(unit.options);
  if (stop.stop_requested())
    return errorAt({name}, "cancelled");
  if (!program.module)
    if (Error error = readShaders(unit, form, *program.context).moveInto(program.module))
      return error;
  if (form == Form::Unimported)
    return Error::success();
  applyBuiltinAttributes(*program.module);
  if (program.language == Language::LLVM && form == Form::AsGiven)
    return Error::success();
  return toKernelIR(program, form, unit.options, passes);
}

Expected<SourceModule> Compiler::import(const TranslationUnit &unit, Form form) const {
  const SourceModule &original = unit.program;
  SourceModule program{original.language, original.text, original.context};
  if (original.module) {
    ValueToValueMapTy copies;
    program.module = CloneModule(*original.module, copies);
    for (const auto &[value, position] : original.positions)
      program.positions[copies.lookup(value)] = position;
  }
  if (Error error = finishImport(program, unit, form))
    return error;
  return program;
}

Expected<SourceModule> Compiler::load(const SourceOptions &options, Form form) const {
  Expected<TranslationUnit> unit = translate(options);
  if (!unit)
    return unit.takeError();
  if (Error error = finishImport(unit->program, *unit, form))
    return error;
  return std::move(unit->program);
}

} // namespace lanewise
