// The contents of a `.lanewise.yaml`, which docs/settings.md describes.
#pragma once

#include "project/Pattern.h"
#include "project/Variant.h"
#include "support/Diagnostic.h"

namespace lanewise::project {

constexpr llvm::StringLiteral settingsName = ".lanewise.yaml";

/// Paths that are given to the members are absolute, and below `folder`.
struct Settings {
  /// An item of `files`, or without patterns the top level.
  struct Section {
    SourceLocation location;
    std::vector<Pattern> patterns;
    std::vector<Variant> variants;
  };

  static llvm::Expected<Settings> parse(llvm::StringRef text, const std::string &path);

  /// Combines the variants of all sections that cover the file. There is at least one.
  llvm::Expected<std::vector<Variant>> variantsOf(llvm::StringRef path) const;
  /// Whether a section names a language or a stage for this very file, and not just for a folder
  /// above it.
  bool namesLanguageOf(llvm::StringRef path) const;
  bool excludes(llvm::StringRef path) const;

  std::string folder;
  /// The folder of the build database, or empty, and the place that names it.
  std::string build;
  SourceLocation buildLocation;
  std::vector<Pattern> excluded;
  std::vector<Section> sections;
};

} // namespace lanewise::project
