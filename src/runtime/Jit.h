// Loads compiled code and data into this process.
#pragma once

#include "abi/CpuLaunch.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

#include <functional>
#include <memory>

namespace lanewise {

/// The variables of a loaded program, which all its kernels and their variants share. Each is in
/// the registry of allocations while this lives.
class DataSegment {
public:
  /// Gives the address of a variable that the host owns, by its name in the program, or null.
  using HostVariables = std::function<void *(llvm::StringRef)>;

  /// `object` is an object file that defines variables, and no code.
  static llvm::Expected<std::shared_ptr<const DataSegment>>
  load(llvm::StringRef object, HostVariables hostVariables = nullptr);
  ~DataSegment();

  using SymbolTable = llvm::StringMap<llvm::MutableArrayRef<std::byte>>;
  /// The bytes of each variable.
  const SymbolTable &symbols() const { return table; }
  /// Also finds the host's variables. Null if there is no such symbol.
  void *addressOf(llvm::StringRef symbol) const;
  /// The total size of the variables.
  uint64_t bytes() const;

private:
  std::shared_ptr<void> pages;
  SymbolTable table;
  HostVariables hostVariables;
};

/// A group function, which stays loaded while a copy of this lives.
struct LoadedCode {
  cpu::GroupFunction function = nullptr;
  cpu::GroupLayout layout;
  std::shared_ptr<void> owner;
};

/// The code may refer to the symbols of `data`, which must then outlive it.
llvm::Expected<LoadedCode> loadObject(llvm::StringRef object, llvm::StringRef symbol,
                                      const cpu::GroupLayout &layout, const DataSegment *data);

} // namespace lanewise
