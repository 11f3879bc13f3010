#include "compiler/Build.h"

#include "compiler/Bitcode.h"
#include "compiler/FileLog.h"
#include "frontend/opencl/OpenCL.h"
#include "import/Import.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral sourceName = "<source>";
constexpr StringLiteral spirvName = "<il>";

Binary makeBinary(Module &module, Binary::Kind kind) {
  if (kind == Binary::Executable)
    dropUnreachedFunctions(module);
  return {kind, bitcodeOf(module)};
}

Expected<Binary> runClang(const SourceUnit &unit, Binary::Kind kind,
                          IntrusiveRefCntPtr<vfs::FileSystem> disk, raw_ostream &warnings) {
  const auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(std::move(disk));
  const auto headers = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(headers);
  // The in-memory headers go into the current folder, where `#include "name"` looks first.
  for (const auto &[name, text] : unit.headers)
    headers->addFile(name, 0, MemoryBuffer::getMemBuffer(text));
  std::vector<std::string> flags = unit.flags;
  if (!unit.headers.empty())
    flags.insert(flags.begin(), "-I.");
  flags.push_back("-cl-ext=-" + join(ArrayRef(compilerOnlyExtensions), ",-"));

  TextSink log(warnings);
  Expected<SourceModule> program =
      Compiler(log, files)
          .load({sourceName.str(), Language::OpenCL, flags, unit.text}, Form::Unimported);
  if (!program)
    return program.takeError();
  return makeBinary(*program->module, kind);
}

} // namespace

Expected<Binary> compileUnit(const SourceUnit &unit, Binary::Kind kind, const Cache &cache,
                             raw_ostream &warnings) {
  const std::string counts = formatv("{0} {1}", uint32_t(kind), unit.flags.size());
  SmallVector<StringRef> key = {"source", counts, unit.text};
  append_range(key, unit.flags);
  for (const auto &[name, text] : unit.headers)
    key.append({name, text});

  // A cache entry holds the bitcode, the warnings, and the state of each file that clang looked at.
  if (auto fields = cache.find(key); fields && FileLog::stillHold(ArrayRef(*fields).slice(2))) {
    warnings << (*fields)[1];
    return Binary{kind, std::move((*fields)[0])};
  }
  const auto disk = makeIntrusiveRefCnt<FileLog>();
  std::string messages;
  raw_string_ostream out(messages);
  Expected<Binary> binary = runClang(unit, kind, disk, out);
  warnings << messages;
  if (auto fields = disk->entries(); binary && fields && none_of(key, mentionsClock)) {
    fields->insert(fields->begin(), {binary->bitcode, messages});
    cache.store(key, *fields);
  }
  return binary;
}

Expected<SpirvUnit> acceptSpirv(StringRef bytes) {
  SpirvUnit unit{bytes.str(), {}};
  if (Error error = specializationsOf({unit.bytes, spirvName}).moveInto(unit.constantBytes))
    return error;
  return unit;
}

Expected<Binary> compileUnit(const SpirvUnit &unit, const Specializations &constants,
                             Binary::Kind kind, const Cache &cache) {
  std::string settings = toField(kind);
  for (const auto &[id, bits] : constants)
    settings += toField(id) + toField(bits);
  const StringRef key[] = {"spirv", settings, unit.bytes};
  if (auto fields = cache.find(key))
    return Binary{kind, std::move(fields->front())};

  DiagnosticList none;
  Expected<SourceModule> program = Compiler(none).load(
      {.path = spirvName.str(),
       .language = Language::SPIRV,
       .text = unit.bytes,
       .spirv = {.specializations = constants, .keepsExports = kind != Binary::Executable}},
      Form::Unimported);
  if (!program)
    return program.takeError();
  Binary binary = makeBinary(*program->module, kind);
  cache.store(key, binary.bitcode);
  return binary;
}

Expected<SourceModule> kernelIROf(const Binary &executable) {
  DiagnosticList none;
  return Compiler(none).load({sourceName.str(), Language::LLVM, {}, executable.bitcode},
                             Form::KernelIR);
}

Expected<Binary> linkBinaries(ArrayRef<Binary> inputs, Binary::Kind kind) {
  LLVMContext context;
  ErrorTrap trap(context);
  Module result(sourceName, context);
  Linker linker(result);
  for (const Binary &input : inputs) {
    TextPositions none;
    auto module = readIR({input.bitcode, sourceName}, "", context, none);
    if (!module)
      return module.takeError();
    if (linker.linkInModule(std::move(*module)))
      return trap.takeErrors();
  }
  return makeBinary(result, kind);
}

} // namespace lanewise
