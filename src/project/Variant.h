// One way to compile and check a file, as a build database, the settings or flags describe it.
#pragma once

#include "compiler/Language.h"
#include "support/Size3.h"

#include <llvm/ADT/ArrayRef.h>

#include <string>
#include <vector>

namespace lanewise::project {

/// The most variants that one file may have.
constexpr size_t variantLimit = 4096;

struct Variant {
  std::optional<Language> language = std::nullopt;
  /// As in `SourceOptions::flags`.
  std::vector<std::string> flags = {};
  /// Values of `--level`, of which a later one wins.
  std::vector<std::string> levels = {};
  std::optional<Size3> localSize = std::nullopt;

  /// Adds what `stronger` says. Its macros and other values replace ours, and its folders are
  /// searched first.
  void add(const Variant &stronger);
  bool hasStage() const;

  auto operator<=>(const Variant &) const = default;
};

/// Adds each of `stronger` to each of `weaker`, and keeps the first of equal results.
std::vector<Variant> productOf(llvm::ArrayRef<Variant> weaker, llvm::ArrayRef<Variant> stronger);

/// For each variant, the flags that not all of them have, as one would type them.
std::vector<std::string> namesOf(llvm::ArrayRef<Variant> variants);

} // namespace lanewise::project
