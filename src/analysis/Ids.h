// What the shape of a work-group and the size of a subgroup say about a work-item's ids.
#pragma once

#include "analysis/Fact.h"
#include "analysis/Model.h"

namespace lanewise::uniformity {

/// Sharpens `result` if the call asks for an id or a size. `builtin` may be null.
void applyIds(const llvm::CallBase &call, const Builtin *builtin, const LaunchGeometry &geometry,
              Fact &result);

/// Whether a work-item's place in its group or subgroup is among the form's terms.
bool hasLocalId(const AffineForm &form);

/// Reads the scope and the strides off a fact.
Shape shapeFrom(const Fact &fact, const LaunchGeometry &geometry);

} // namespace lanewise::uniformity
