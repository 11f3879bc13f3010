// What the shape of a work-group and the size of a subgroup say about a work-item's ids.
#pragma once

#include "analysis/Fact.h"
#include "analysis/Model.h"

namespace lanewise::uniformity {

/// Sharpens `result` if the call asks for an id or a size. `row` may be null.
void applyIds(const llvm::CallBase &call, const Builtin *row, const Geometry &geometry,
              Fact &result);

/// See Shape::laneStride.
std::optional<int64_t> laneStrideOf(const Fact &fact, const Geometry &geometry);

} // namespace lanewise::uniformity
