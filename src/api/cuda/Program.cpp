#include "api/cuda/Program.h"

#include "api/cuda/Device.h"
#include "api/cuda/Managed.h"
#include "api/cuda/Stream.h"
#include "runtime/Threads.h"

using namespace llvm;

namespace lanewise::cuda {
namespace {

/// What clang's host code passes to `__cudaRegisterFatBinary`.
struct BinaryWrapper {
  int magic, version;
  const void *data;
};

/// It is never destroyed: a static destructor may launch after its program has been unregistered.
struct Program {
  const BinaryWrapper *wrapper = nullptr;
  /// With `-rdc`, each object file registers the same program.
  unsigned registrations = 0;
  /// Empty if it cannot be read.
  std::optional<CudaBinary> binary;
  ManagedVariables managed;
  /// These are null until they are needed, and again after a reset.
  std::shared_ptr<CudaProgram> loaded;
  std::shared_ptr<const DataSegment> data;
};

struct Symbol {
  Program *program = nullptr;
  std::string name;
  std::shared_ptr<Kernel> kernel = nullptr;
  /// The reason why it cannot be loaded has been printed.
  bool isBroken = false;
};

DenseMap<const BinaryWrapper *, Program *> programs;
/// By the address of the stub or of the stand-in.
DenseMap<const void *, Symbol> kernels, variables;

const OnReset unloadAll([] {
  for (Symbol &symbol : make_second_range(kernels))
    symbol.kernel.reset();
  for (Program *program : make_second_range(programs)) {
    program->loaded.reset();
    program->data.reset();
    program->managed.reset();
  }
});

Error readBinary(Program &program) {
  Expected<CudaBinary> binary = cudaBinaryAt(program.wrapper->data);
  if (!binary)
    return binary.takeError();
  if (binary->kind != CudaBinary::Executable)
    return usageError("the program was compiled with -rdc, but its device code was never linked");
  if (binary->hasManagedVariables)
    if (Error error = managedVariablesOf(*binary).moveInto(program.managed.declared))
      return error;
  program.binary = *binary;
  return Error::success();
}

/// Calls `load` without the lock, on a thread that can compile.
cudaError_t loadFrom(Program &program, function_ref<Error(CudaProgram &)> load) {
  if (!program.binary)
    return cudaErrorInvalidKernelImage;
  static const Cache cache = Cache::fromEnvironment();
  if (!program.loaded)
    program.loaded =
        std::make_shared<CudaProgram>(*program.binary, cache, [&program](StringRef name) {
          return program.managed.addressOf(name);
        });
  const std::shared_ptr<CudaProgram> loaded = program.loaded;
  const Unlocked unlocked;
  if (Error error = onOwnThread([&] { return load(*loaded); })) {
    report(std::move(error));
    return cudaErrorInvalidKernelImage;
  }
  return cudaSuccess;
}

void locked(function_ref<void()> body) {
  apiCallDespiteFailure([&] {
    body();
    return cudaSuccess;
  });
}

} // namespace

cudaError_t findKernel(const void *stub, std::shared_ptr<Kernel> &kernel) {
  const auto found = kernels.find(stub);
  if (found == kernels.end())
    return cudaErrorInvalidDeviceFunction;
  kernel = found->second.kernel;
  if (kernel || found->second.isBroken)
    return kernel ? cudaSuccess : cudaErrorInvalidKernelImage;
  // The table may change while this loads.
  const Symbol symbol = found->second;
  const auto made = std::make_shared<Kernel>();
  if (const cudaError_t error = loadFrom(*symbol.program, [&](CudaProgram &program) {
        return program.loadKernel(symbol.name).moveInto(static_cast<CudaKernel &>(*made));
      })) {
    kernels[stub].isBroken = true;
    return error;
  }
  made->stub = stub;
  made->architecture = int(symbol.program->binary->architecture);
  made->dynamicSharedLimit =
      sharedBytesPerBlock - std::min(made->staticSharedBytes, sharedBytesPerBlock);
  std::shared_ptr<Kernel> &kept = kernels[stub].kernel;
  kernel = kept = kept ? kept : made;
  return cudaSuccess;
}

cudaError_t kernelCall(const void *stub, function_ref<cudaError_t(Kernel &)> use) {
  return apiCall([&] {
    std::shared_ptr<Kernel> kernel;
    const cudaError_t error = findKernel(stub, kernel);
    return error ? error : use(*kernel);
  });
}

cudaError_t findVariable(const void *shadow, MutableArrayRef<std::byte> &bytes) {
  const auto [owner, name, kernel, isBroken] = variables.lookup(shadow);
  if (!owner)
    return cudaErrorInvalidSymbol;
  if (void *start = owner->managed.addressOf(name)) {
    bytes = {static_cast<std::byte *>(start), memoryAt(start).rest};
    return cudaSuccess;
  }
  if (!owner->data) {
    std::shared_ptr<const DataSegment> data;
    if (const cudaError_t error = loadFrom(
            *owner, [&](CudaProgram &program) { return program.loadData().moveInto(data); }))
      return error;
    owner->data = data;
  }
  bytes = owner->data ? owner->data->symbols().lookup((cpu::variablePrefix + name).str())
                      : MutableArrayRef<std::byte>();
  return bytes.data() ? cudaSuccess : cudaErrorInvalidSymbol;
}

// The constructor that clang adds to each object file calls these. A `Program *` is their handle.
extern "C" {

void *__cudaRegisterFatBinary(const BinaryWrapper *wrapper) {
  Program *program = nullptr;
  locked([&] {
    const auto [entry, isNew] = programs.try_emplace(wrapper);
    program = entry->second = isNew ? new Program : entry->second;
    program->wrapper = wrapper;
    if (program->registrations++ == 0)
      report(readBinary(*program));
  });
  return program;
}

/// Clang passes more operands to this and to the next, which say nothing that we need.
int __cudaRegisterFunction(Program *program, const void *stub, const char *symbol) {
  locked([&] { kernels[stub] = {program, symbol}; });
  return 0;
}

void __cudaRegisterVar(Program *program, std::byte *shadow, const char * /*address*/,
                       const char *name, int /*isExtern*/, size_t bytes) {
  locked([&] {
    variables[shadow] = {program, name};
    if (program->managed.declared.contains(name))
      program->managed.adopt(name, {shadow, bytes});
  });
}

/// Nothing is loaded before it is used.
void __cudaRegisterFatBinaryEnd(Program * /*program*/) {}

/// A library that is being closed takes its host functions and its memory with it, and another may
/// come to have its wrapper's address.
void __cudaUnregisterFatBinary(Program *program) {
  finishBeforeUnloading();
  locked([&] {
    if (--program->registrations != 0)
      return;
    programs.erase(program->wrapper);
    program->managed.forgetStandIns();
  });
}

} // extern "C"
} // namespace lanewise::cuda
