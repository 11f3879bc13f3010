// Where the members of a kernel's structs and blocks lie, so that a host can set them by name.
#pragma once

#include "ir/ScalarType.h"

#include <llvm/IR/Function.h>

#include <optional>
#include <string>
#include <vector>

namespace lanewise {

/// A scalar, an array or a struct. A vector is an array, and a matrix is an array of columns.
struct Member {
  /// Empty unless a struct holds this.
  std::string name = {};
  /// In bytes, from the start of what holds this.
  uint64_t offset = 0;
  std::optional<ScalarType> scalar = std::nullopt;
  /// An array's length, or 0 if it reaches to the end of its buffer.
  uint64_t count = 0;
  /// The bytes from one element to the next. It is 0 for anything but an array.
  uint64_t stride = 0;
  /// A struct's members, or an array's one element.
  std::vector<Member> parts = {};

  static Member arrayOf(Member element, uint64_t count, uint64_t stride);
  /// Describes what has no members to name, such as a union.
  static Member ofBytes(uint64_t count);

  bool isArray() const { return stride != 0; }
  bool isStruct() const { return !scalar && !isArray(); }
  /// These two count an array without a length as empty.
  uint64_t scalarCount() const;
  uint64_t bytes() const;
};

/// A front end describes at most this many members of one parameter, and larger types as bytes.
constexpr unsigned memberLimit = 4096;

/// Records the type of a value, or the whole contents of a buffer.
void setMembers(llvm::Argument &parameter, const Member &whole);
/// Is empty if the front end has recorded nothing.
std::optional<Member> membersOf(const llvm::Argument &parameter);

} // namespace lanewise
