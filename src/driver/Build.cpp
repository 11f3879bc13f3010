#include "driver/Build.h"

#include "driver/Bitcode.h"
#include "driver/CpuPipeline.h"
#include "driver/FileLog.h"
#include "frontend/llvm/Import.h"
#include "frontend/llvm/Reader.h"
#include "frontend/opencl/OpenCL.h"
#include "frontend/spirv/Reader.h"
#include "ir/Verifier.h"
#include "target/cpu/Machine.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Empty means this machine's.
const std::string &chosenProcessor() {
  static const std::string name = sys::Process::GetEnv("LANEWISE_CPU").value_or("");
  return name;
}

constexpr StringLiteral sourceName = "<source>";
constexpr StringLiteral spirvName = "<il>";

Binary makeBinary(Module &module, Binary::Kind kind) {
  if (kind == Binary::Executable)
    dropUnreachedFunctions(module);
  return {kind, bitcodeOf(module)};
}

Expected<std::unique_ptr<Module>> moduleOf(const Binary &binary, LLVMContext &context) {
  TextPositions none;
  return readIR({binary.bitcode, sourceName}, "", context, none);
}

Expected<Binary> runClang(const SourceUnit &unit, Binary::Kind kind,
                          IntrusiveRefCntPtr<vfs::FileSystem> disk, raw_ostream &warnings) {
  const auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(std::move(disk));
  const auto headers = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(headers);
  // They lie in the current folder, where the search for a quoted name starts.
  for (const auto &[name, text] : unit.headers)
    headers->addFile(name, 0, MemoryBuffer::getMemBuffer(text));
  std::vector<std::string> flags = unit.flags;
  if (!unit.headers.empty())
    flags.insert(flags.begin(), "-I.");
  flags.push_back("-cl-ext=-" + join(ArrayRef(compilerOnlyExtensions), ",-"));

  LLVMContext context;
  auto module = compileOpenCL({unit.text, sourceName}, flags, context, warnings, files);
  if (!module)
    return module.takeError();
  return makeBinary(**module, kind);
}

uint64_t numberIn(const MDOperand &operand) {
  const auto *number = mdconst::dyn_extract_or_null<ConstantInt>(operand);
  return number ? number->getLimitedValue() : 0;
}

std::string spellType(const Type &type, bool isSigned) {
  constexpr StringLiteral integers[] = {"char", "short", "int", "long"};
  constexpr StringLiteral floats[] = {"", "half", "float", "double"};
  const unsigned size = std::min(Log2_32(type.getScalarSizeInBits() / 8), 3U);
  const auto *vector = dyn_cast<FixedVectorType>(&type);
  return formatv("{0}{1}{2}", type.isFPOrFPVectorTy() || isSigned ? "" : "u",
                 (type.isFPOrFPVectorTy() ? floats : integers)[size],
                 vector ? utostr(vector->getNumElements()) : "");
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
  bool seesGroups = false;

  /// Calls `visit` on each string and plain struct. It may change a count.
  void forEachField(const auto &visit) {
    auto &[signature, typeQualifiers, attributes, subgroupSize, memory, code] = facts;
    auto &[name, parameters, localSize, largestGroup] = signature;
    size_t count = parameters.size();
    visit(count, name, localSize, largestGroup, attributes, subgroupSize, memory, bitcode,
          seesGroups);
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
  LLVMContext context;
  const ErrorTrap trap(context);
  std::unique_ptr<Module> module;
  if (Error error = moduleOf(executable, context).moveInto(module))
    return error;
  if (Error error = importKernelIR(*module))
    return error;
  if (Error error = verifyKernelIR(*module))
    return error;
  auto machine = cpu::createMachine(chosenProcessor());
  if (!machine)
    return machine.takeError();
  if (Error error = cpu::checkRunsHere(**machine))
    return error;
  std::vector<std::string> fields;
  for (const Function *kernel : kernelsOf(*module)) {
    Expected<Signature> signature = signatureOf(*kernel);
    if (!signature)
      return signature.takeError();
    auto prepared = prepareForCpu(*kernel, **machine);
    if (!prepared)
      return prepared.takeError();
    PreparedKernel{{std::move(*signature), typeQualifiersOf(*kernel), attributesOf(*kernel),
                    requiredSubgroupSize(*kernel), cpu::memoryUseOf(*kernelsOf(**prepared).front()),
                    nullptr},
                   bitcodeOf(**prepared),
                   cpu::seesGroups(**prepared)}
        .forEachField([&](const auto &...values) { (fields.push_back(toField(values)), ...); });
  }
  return fields;
}

} // namespace

Expected<Binary> compileUnit(const SourceUnit &unit, Binary::Kind kind, const Cache &cache,
                             raw_ostream &warnings) {
  const std::string counts = formatv("{0} {1}", uint32_t(kind), unit.flags.size());
  SmallVector<StringRef> key = {"source", counts, unit.text};
  append_range(key, unit.flags);
  for (const auto &[name, text] : unit.headers)
    key.append({name, text});

  // The fields are the bitcode, the warnings, and the entries of a FileLog.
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

  LLVMContext context;
  auto module = readSpirv(
      {unit.bytes, spirvName},
      {.toRun = true, .specializations = constants, .keepsExports = kind != Binary::Executable},
      context);
  if (!module)
    return module.takeError();
  if (Error error = refuseGlobalVariables(**module))
    return error;
  Binary binary = makeBinary(**module, kind);
  cache.store(key, binary.bitcode);
  return binary;
}

Expected<Binary> linkBinaries(ArrayRef<Binary> inputs, Binary::Kind kind) {
  LLVMContext context;
  ErrorTrap trap(context);
  Module result(sourceName, context);
  Linker linker(result);
  for (const Binary &input : inputs) {
    auto module = moduleOf(input, context);
    if (!module)
      return module.takeError();
    if (linker.linkInModule(std::move(*module)))
      return trap.takeErrors();
  }
  return makeBinary(result, kind);
}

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
    kernel.facts.code =
        std::make_unique<CpuKernel>(kernel.facts.signature.name, std::move(kernel.bitcode),
                                    kernel.seesGroups, CpuOptions{chosenProcessor()}, cache);
    kernels.push_back(std::move(kernel.facts));
  }
  return kernels;
}

} // namespace lanewise
