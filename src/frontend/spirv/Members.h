// The members of a shader's blocks and push constants, for a host that sets them by name.
#pragma once

#include "abi/Members.h"
#include "frontend/spirv/Decoder.h"

namespace lanewise::spirv {

/// Is empty unless the shader is read to be run. `matrix` has the decorations of the member that
/// has this type.
std::optional<Member> describeMembers(const Decoder &in, const DataType &type,
                                      MatrixLayout matrix = {});

} // namespace lanewise::spirv
