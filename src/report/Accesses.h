// What the lanes of a subgroup do to memory in one access: their pattern, and what a GPU would pay.
#pragma once

#include "report/Report.h"

namespace lanewise::report {

/// The subgroup size for which costs are given if neither the user nor the kernel states one.
constexpr unsigned usualSubgroupSize = 32;

class AccessClassifier {
public:
  /// `options` are those that `uniformity` was computed with.
  AccessClassifier(const Uniformity &uniformity, const UniformityOptions &options,
                   const source_model::SourceMap &map);

  /// Sets the verdict, the pattern and the cost of `fact`, for the access through `pointer`.
  void classify(const llvm::Use &pointer, LineFact &fact);

private:
  Shape shapeOfAddress(const llvm::Use &pointer);
  /// Returns each lane's distance in bytes from lane 0, or nothing if the strides do not tell.
  std::vector<int64_t> offsetsOf(const Shape &address) const;

  const Uniformity &uniformity;
  const source_model::SourceMap &map;
  UniformityOptions options;
  /// The verdicts for a usual launch. They are computed at the first gather.
  std::optional<Uniformity> usual;
  std::optional<Size3> localSize;
  unsigned lanes;
};

} // namespace lanewise::report
