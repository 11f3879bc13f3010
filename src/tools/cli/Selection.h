// What a name on the command line of `lanewise run` stands for: a parameter, or a part of one such
// as `scene.lights[2].colour`.
#pragma once

#include "abi/Members.h"
#include "tools/cli/HostArray.h"

namespace lanewise {

struct KernelParameters {
  Signature signature;
  /// For each parameter, its members, if the front end knows them.
  std::vector<std::optional<Member>> members;

  static llvm::Expected<KernelParameters> of(const llvm::Function &kernel);
  const Parameter &operator[](unsigned position) const { return signature.parameters[position]; }
};

/// A parameter, and the way to a part of it: `.lights[2].colour`, or nothing for the whole.
struct MemberPath {
  unsigned position = 0;
  std::string steps = {};
};

/// `name` starts with a parameter's name or number, or with a member that only one block has.
llvm::Expected<MemberPath> findPath(const KernelParameters &parameters, llvm::StringRef name);

/// One scalar of a selection.
struct ScalarPlace {
  uint64_t offset = 0;
  ScalarType type;
  /// Each struct or array on the way, with the index that is taken in it.
  llvm::SmallVector<std::pair<const Member *, uint64_t>, 4> steps = {};

  uint64_t read(const HostArray &array) const;
  void write(const HostArray &array, uint64_t bits) const;
};

struct Selection {
  unsigned position = 0;
  /// In full, from the parameter's name on.
  std::string name;
  /// Its offset counts from the start of the argument.
  Member type;
  /// The end of the array elements that the selection lies in.
  uint64_t enclosingEnd = 0;

  /// `layout` gives the type of a parameter without members.
  static llvm::Expected<Selection> of(const KernelParameters &parameters, const MemberPath &path,
                                      const ElementLayout &layout);
  /// Returns the member or the element with that index.
  Selection part(uint64_t index) const;

  /// Visits the scalars that lie within the argument's first `bytes`, in the source's order.
  void forEachScalar(uint64_t bytes, llvm::function_ref<void(const ScalarPlace &)> visit) const;
  uint64_t scalarsWithin(uint64_t bytes) const;
  std::string nameOf(const ScalarPlace &place) const;
};

} // namespace lanewise
