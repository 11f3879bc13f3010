#include "runtime/Jit.h"

#include "runtime/Allocations.h"
#include "runtime/Residents.h"
#include "support/Diagnostic.h"

#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ELFObjectFile.h>

#include <cstring>
#include <ctime>
#include <dlfcn.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Kernels may call libc and compiler-rt. Calling `dlsym` from this library finds those even if the
/// host program has not loaded them itself. But it needs the loader's lock, which a thread that
/// launches from a library's constructor holds while it waits. So the usual ones are listed.
const void *libraryFunction(const std::string &name) {
#define ENTRY(function)                                                                            \
  {                                                                                                \
    #function, reinterpret_cast<const void *>(&::function)                                         \
  }
  const std::pair<StringRef, const void *> usual[] = {ENTRY(memcpy), ENTRY(memmove),
                                                      ENTRY(memset), ENTRY(malloc),
                                                      ENTRY(free),   ENTRY(clock_gettime)};
#undef ENTRY
  for (const auto &[known, address] : usual)
    if (known == name)
      return address;
  return dlsym(RTLD_DEFAULT, name.c_str());
}

/// The pages of one object file.
struct Sections : SectionMemoryManager {
  explicit Sections(const DataSegment *data)
      : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true), data(data) {}

  JITSymbol findSymbol(const std::string &name) override {
    if (name == cpu::suspendSymbol)
      return {pointerToJITTargetAddress(suspendWorkGroup), JITSymbolFlags::Exported};
    const void *variable = data ? data->addressOf(name) : nullptr;
    if (const void *address = variable ? variable : libraryFunction(name))
      return {pointerToJITTargetAddress(address), JITSymbolFlags::Exported};
    return usageError("the compiled kernel calls '" + name + "', which this process lacks");
  }

  /// Nothing unwinds through a kernel.
  void registerEHFrames(uint8_t *, uint64_t, size_t) override {}

  const DataSegment *const data;
};

using SymbolReader = function_ref<void(const object::ObjectFile &, const RuntimeDyld &)>;

/// Returns the owner of the pages. This uses RuntimeDyld, because setting up an ORC session would
/// dominate a cached build's time.
Expected<std::shared_ptr<void>> link(StringRef object, const DataSegment *data,
                                     SymbolReader readSymbols) {
  auto file = object::ObjectFile::createObjectFile({object, "kernel"});
  if (!file)
    return file.takeError();
  const auto sections = std::make_shared<Sections>(data);
  RuntimeDyld linker(*sections, *sections);
  if (linker.loadObject(**file))
    linker.resolveRelocations();
  std::string problem = linker.getErrorString().str();
  if (linker.hasError() || sections->finalizeMemory(&problem))
    return usageError("cannot load the compiled kernel: " + problem);
  readSymbols(**file, linker);
  return sections;
}

} // namespace

Expected<std::shared_ptr<const DataSegment>> DataSegment::load(StringRef object,
                                                               HostVariables hostVariables) {
  const auto segment = std::make_shared<DataSegment>();
  segment->hostVariables = std::move(hostVariables);
  const auto readSymbols = [&](const object::ObjectFile &file, const RuntimeDyld &linker) {
    for (const object::ELFSymbolRef symbol : file.symbols()) {
      const StringRef name = cantFail(symbol.getName());
      if (!name.starts_with(cpu::variablePrefix) ||
          (cantFail(symbol.getFlags()) & object::SymbolRef::SF_Undefined))
        continue;
      const MutableArrayRef bytes(static_cast<std::byte *>(linker.getSymbolLocalAddress(name)),
                                  symbol.getSize());
      segment->table[name] = bytes;
      if (!bytes.empty())
        allocations::add({bytes, Allocation::Variable,
                          name.substr(cpu::variablePrefix.size()).str(), segment.get()});
    }
  };
  if (Error error = link(object, segment.get(), readSymbols).moveInto(segment->pages))
    return error;
  return segment;
}

DataSegment::~DataSegment() {
  for (const auto &symbol : table)
    if (!symbol.second.empty())
      allocations::remove(symbol.second.data());
}

void *DataSegment::addressOf(StringRef symbol) const {
  if (void *own = table.lookup(symbol).data())
    return own;
  return hostVariables && symbol.consume_front(cpu::variablePrefix) ? hostVariables(symbol)
                                                                    : nullptr;
}

uint64_t DataSegment::bytes() const {
  uint64_t total = 0;
  for (const auto &symbol : table)
    total += symbol.second.size();
  return total;
}

Expected<LoadedCode> loadObject(StringRef object, StringRef symbol, const cpu::GroupLayout &layout,
                                const DataSegment *data) {
  LoadedCode code{nullptr, layout, nullptr};
  const auto readSymbols = [&](const object::ObjectFile &, const RuntimeDyld &linker) {
    code.function = reinterpret_cast<cpu::GroupFunction>(linker.getSymbolLocalAddress(symbol));
  };
  if (Error error = link(object, data, readSymbols).moveInto(code.owner))
    return error;
  return code;
}

} // namespace lanewise
