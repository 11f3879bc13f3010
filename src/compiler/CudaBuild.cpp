#include "compiler/CudaBuild.h"

#include "compiler/Bitcode.h"
#include "compiler/Compiler.h"
#include "compiler/CudaBinary.h"
#include "frontend/cuda/Arguments.h"
#include "import/Import.h"
#include "ir/Builtins.h"
#include "ir/DebugFiles.h"
#include "ir/Verifier.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/FileSystem.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The functions that `--use_fast_math` replaces by intrinsics, as CUDA's guide lists them.
void useFastMath(Module &module) {
  for (const StringRef name :
       {"sinf", "cosf", "tanf", "logf", "log2f", "log10f", "expf", "exp10f", "powf"})
    if (Function *precise = module.getFunction(("__nv_" + name).str()))
      precise->replaceAllUsesWith(
          module.getOrInsertFunction(("__nv_fast_" + name).str(), precise->getFunctionType())
              .getCallee());
}

Expected<std::string> makeExecutable(Module &module, unsigned architecture) {
  for (Function *kernel : kernelsOf(module))
    if (!kernel->isDeclaration()) {
      kernel->setComdat(nullptr);
      kernel->setLinkage(GlobalValue::ExternalLinkage);
    }
  if (Error error = importKernelIR(module, {.dialect = Dialect::Nvptx, .isWholeProgram = true}))
    return error;
  // Libraries launch from functions for both sides, so only a launch that a kernel reaches counts.
  for (const Function &launch : module)
    if (launch.isDeclaration() && launch.getName().contains("cudaLaunchDevice") &&
        !launch.use_empty())
      return errorAt(locationOf(*cast<Instruction>(launch.user_back())),
                     "a launch from device code is not supported");
  if (Error error = verifyKernelIR(module, Undefined::Refuse))
    return error;
  const bool hasManagedVariables = any_of(module.globals(), [](const GlobalVariable &variable) {
    return variable.hasMetadata(managedMetadata);
  });
  return encodeCudaBinary(
      {CudaBinary::Executable, architecture, hasManagedVariables, bitcodeOf(module)});
}

Error blame(const std::string &path, Error error) {
  DiagnosticList list;
  list.reportErrors(std::move(error));
  return errorAt({path}, list.diagnostics.front().text);
}

/// Makes the module's definitions yield to those that `program` has.
void weakenDuplicates(Module &module, const Module &program) {
  for (GlobalValue &value : module.global_values())
    if (const GlobalValue *earlier = program.getNamedValue(value.getName());
        earlier && !earlier->isDeclaration() && !value.isDeclaration() &&
        value.hasExternalLinkage())
      value.setLinkage(GlobalValue::WeakAnyLinkage);
}

} // namespace

Expected<std::string> compileCudaFile(const CudaFile &file) {
  SourceOptions source{file.path, Language::CUDA, file.flags};
  source.flags.push_back("-arch=sm_" + utostr(file.architecture));
  source.isWholeProgram = true;
  // The pass over the host's code sees the same text, and prints its warnings.
  DiagnosticList ignored;
  Expected<SourceModule> program = Compiler(ignored).load(source, Form::Unimported);
  if (!program)
    return program.takeError();
  Module &module = *program->module;
  // `lanewise sanitize` shows the source's lines, wherever the program runs.
  if (SmallString<128> folder; !sys::fs::current_path(folder))
    replaceDebugFiles(module, [&](DIFile &each) { return anchoredIn(folder, each); });
  if (file.usesFastMath)
    useFastMath(module);
  if (file.isRelocatable)
    return encodeCudaBinary({CudaBinary::Relocatable, file.architecture, false, bitcodeOf(module)});
  return makeExecutable(module, file.architecture);
}

Expected<std::string> linkCudaObjects(ArrayRef<CudaObject> objects) {
  LLVMContext context;
  ErrorTrap trap(context);
  Module program(objects.empty() ? "" : objects.front().path, context);
  Linker linker(program);
  unsigned architecture = defaultCudaArchitecture;
  for (const auto &[path, all, isInLibrary] : objects)
    for (StringRef bytes = all; !bytes.empty(); bytes = bytes.ltrim('\0')) {
      Expected<CudaBinary> binary = consumeCudaBinary(bytes);
      if (!binary)
        return blame(path, binary.takeError());
      architecture = binary->architecture;
      auto module = parseBitcodeFile({binary->bitcode, path}, context);
      if (!module)
        return blame(path, module.takeError());
      if (isInLibrary)
        weakenDuplicates(**module, program);
      if (linker.linkInModule(std::move(*module)))
        return blame(path, trap.takeErrors());
    }
  return makeExecutable(program, architecture);
}

} // namespace lanewise
