// How widely a value is the same.
#pragma once

#include <cstdint>

namespace lanewise {

/// The largest set of work-items in which all that execute an instruction together get the same
/// result. A wider scope compares greater, and implies the narrower ones.
enum class Scope : uint8_t { None, Subgroup, WorkGroup, Dispatch };

} // namespace lanewise
