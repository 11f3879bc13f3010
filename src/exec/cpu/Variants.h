// The machine code of one kernel's variants. Each comes from the cache or is compiled, once.
#pragma once

#include "compiler/Cache.h"
#include "compiler/Cpu.h"
#include "runtime/Fork.h"
#include "runtime/Jit.h"

#include <atomic>
#include <map>

namespace lanewise {

/// Runs a compilation. A host's thread may lack the stack for one, so its caller may use another.
using CompileRunner = llvm::function_ref<llvm::Error(llvm::function_ref<llvm::Error()>)>;

/// Thread-safe. No lock is held during a compilation, so other launches go on meanwhile.
class Variants {
public:
  /// `bitcode` holds a module from `prepareForCpu`. `data` is null if the program has none.
  Variants(std::string name, std::string bitcode, CpuOptions options, Cache cache,
           std::shared_ptr<const DataSegment> data)
      : name(std::move(name)), options(std::move(options)), cache(std::move(cache)),
        bitcode(std::move(bitcode)), data(std::move(data)) {}

  /// The code lives as long as this object.
  llvm::Expected<const LoadedCode *> find(const cpu::Specialization &assumed, const cpu::Plan &plan,
                                          CompileRunner runner);
  /// Like `find`, but returns null instead of compiling or reading the cache.
  const LoadedCode *findLoaded(const cpu::Specialization &assumed, const cpu::Plan &plan) const;
  size_t size() const;

  /// Keeps other data about the kernel in the cache, under a key of `kind` and `detail`.
  std::optional<std::vector<std::string>> recall(llvm::StringRef kind,
                                                 llvm::StringRef detail) const;
  void remember(llvm::StringRef kind, llvm::StringRef detail,
                llvm::ArrayRef<std::string> fields) const;

  const std::string name;
  const CpuOptions options;
  /// The seconds that the latest variant took to compile, even if an earlier process did that.
  std::atomic<double> compileSeconds = 0;

private:
  llvm::Expected<LoadedCode> load(const cpu::Specialization &assumed, const cpu::Plan &plan);
  llvm::Expected<std::vector<std::string>> compile(const cpu::Specialization &assumed,
                                                   const cpu::Plan &plan) const;

  const Cache cache;
  const std::string bitcode;
  const std::shared_ptr<const DataSegment> data;
  mutable ForkSafeMutex mutex;
  std::map<std::tuple<cpu::Specialization, cpu::Plan>, LoadedCode, std::less<>> loaded;
};

/// The same text for equal facts, and different texts for others.
std::string keyOf(const cpu::Specialization &assumed);

} // namespace lanewise
