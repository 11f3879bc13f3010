// Keeps the results of compiling on disk, for later processes.
//
// An entry is a file that is renamed into place, so no reader sees half of one and nothing is
// locked. It carries a checksum: a damaged entry is a missing one. So is one that cannot be read,
// and one that cannot be written is dropped.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <array>
#include <optional>
#include <string>
#include <vector>

namespace lanewise {

using Digest = std::array<uint8_t, 32>;

/// Different lists have different digests, even if their concatenations are equal.
Digest digestOf(llvm::ArrayRef<llvm::StringRef> parts);

class Cache {
public:
  /// A disabled cache, which stores and finds nothing.
  Cache() = default;
  /// Entries from another `compiler` are never found. When the entries pass `limitBytes`, those
  /// that were used longest ago go.
  Cache(std::string folder, uint64_t limitBytes, std::string compiler)
      : folder(std::move(folder)), limitBytes(limitBytes), compiler(std::move(compiler)) {}

  /// The user's cache, for this very build of lanewise and LLVM on this kind of processor.
  static Cache fromEnvironment();

  /// `key` must list everything else that the fields depend on.
  std::optional<std::vector<std::string>> find(llvm::ArrayRef<llvm::StringRef> key) const;
  void store(llvm::ArrayRef<llvm::StringRef> key, llvm::ArrayRef<std::string> fields) const;

private:
  std::string nameOf(llvm::ArrayRef<llvm::StringRef> key) const;
  std::string pathOf(llvm::StringRef name) const;

  std::string folder;
  uint64_t limitBytes = 0;
  std::string compiler;
};

/// A plain struct, or a string or a vector of them, as a field. Only the build that wrote an entry
/// reads it, so the layout agrees.
template <class T> std::string toField(const T &value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    return {reinterpret_cast<const char *>(&value), sizeof value};
  } else {
    static_assert(std::is_trivially_copyable_v<typename T::value_type>);
    return {reinterpret_cast<const char *>(value.data()), value.size() * sizeof *value.data()};
  }
}

template <class T> T fromField(llvm::StringRef field) {
  T value{};
  if constexpr (std::is_trivially_copyable_v<T>) {
    llvm::copy(field.take_front(sizeof value), reinterpret_cast<char *>(&value));
  } else {
    value.resize(field.size() / sizeof *value.data());
    llvm::copy(field.take_front(value.size() * sizeof *value.data()),
               reinterpret_cast<char *>(value.data()));
  }
  return value;
}

} // namespace lanewise
