#include "compiler/Check.h"

#include "check/Fix.h"
#include "check/QualifierEdit.h"
#include "compiler/Analyze.h"
#include "import/Import.h"

using namespace llvm;

namespace lanewise {
namespace {

/// A file does not say which version of OpenCL C it is in. So unless a flag does, a file that fails
/// to compile as the default version is tried as 2.0.
Expected<SourceModule> loadAnyVersion(SourceOptions source, const Compiler &compiler) {
  Expected<SourceModule> program = compiler.load(source, Form::AsGiven);
  const auto namesVersion = [](StringRef flag) { return flag.starts_with("-cl-std="); };
  if (program || any_of(source.flags, namesVersion) ||
      (source.language ? source.language : languageOfFile(source.path)) != Language::OpenCL ||
      source.path == "-")
    return program;
  source.flags.emplace_back("-cl-std=CL2.0");
  std::optional<SourceModule> newer = expectedToOptional(compiler.load(source, Form::AsGiven));
  if (!newer)
    return program;
  consumeError(program.takeError());
  return std::move(*newer);
}

Expected<SourceModule> loadForChecking(SourceOptions source, const Compiler &compiler) {
  // Debug information gives the names of variables.
  source.flags.emplace_back("-g");
  Expected<SourceModule> program = loadAnyVersion(source, compiler);
  if (!program)
    return program.takeError();
  if (program->language == Language::LLVM) {
    if (Error error = provideLines(*program, compiler))
      return error;
    // The result is not verified: the rules can run even if it calls an unknown function.
    if (Error error = importKernelIR(*program->module))
      return error;
  }
  // A CUDA file without kernels has its device functions checked, under CUDA's rules for warps.
  if (program->language == Language::CUDA && kernelsOf(*program->module).empty())
    for (Function &function : *program->module)
      if (!function.isDeclaration())
        function.setMetadata(cudaMetadata, MDNode::get(*program->context, {}));
  return program;
}

Error checkInto(CheckedUnit &checked, const Compiler &compiler) {
  SourceOptions source = checked.unit.source;
  source.coverage = &checked.coverage;
  Expected<SourceModule> program = loadForChecking(source, compiler);
  if (!program) {
    checked.coverage = {};
    return program.takeError();
  }
  checked.isCompiled = true;
  // If the name is not that of a kernel, nothing is left out.
  if (!source.kernel.empty())
    consumeError(keepOnlyKernel(*program->module, source.kernel));
  check::Options rules = checked.unit.rules;
  rules.cancellation = compiler.cancellation();
  const check::ModuleOrigin origin{
      .input = inputOf(*program),
      .isCompiled = program->language == Language::SPIRV,
      .needsVerifying = is_contained({Language::OpenCL, Language::CUDA}, program->language),
      .files = &compiler.fileSystem()};
  if (Error error = check::checkModule(*program->module, origin, rules).moveInto(checked.results))
    return error;
  if (program->language == Language::GLSL)
    for (check::Finding &finding : checked.results.findings)
      check::addQualifierEdit(finding, origin.input.getBuffer());
  return Error::success();
}

} // namespace

CheckedUnit checkUnit(const CheckUnit &unit, const Compiler &compiler) {
  CheckedUnit checked{unit};
  DiagnosticList errors;
  errors.reportErrors(checkInto(checked, compiler));
  for (const Diagnostic &error : errors.diagnostics)
    checked.results.errors.emplace_back(
        error.location.file.empty() ? SourceLocation{unit.source.path} : error.location,
        error.text);
  return checked;
}

Expected<Fixed> fixFile(const CheckUnit &unit, const Compiler &compiler) {
  Expected<SourceModule> program = loadForChecking(unit.source, compiler);
  if (!program)
    return program.takeError();
  if (program->language != Language::SPIRV)
    return errorAt({unit.source.path},
                   "--fix takes a SPIR-V module, and does not edit source code");
  Fixed fixed;
  if (Error error = check::checkModule(*program->module,
                                       {.input = inputOf(*program), .isCompiled = true}, unit.rules)
                        .moveInto(fixed.rest))
    return error;
  fixed.rest.files = fixed.rest.errors.empty();
  std::set<check::Undecorated> undecorated;
  std::set<uint32_t> operands;
  erase_if(fixed.rest.findings, [&](const check::Finding &finding) {
    for (const check::Undecorated &each : finding.undecorated) {
      undecorated.insert(each);
      operands.insert(each.operand);
    }
    return !finding.undecorated.empty();
  });
  fixed.operands = operands.size();
  if (Error error = check::addNonUniform(inputOf(*program), undecorated).moveInto(fixed.bytes))
    return error;
  return fixed;
}

} // namespace lanewise
