#pragma once

namespace lanewise {

/// The bytes in a cache line, on the processors that the CPU target is tuned for.
constexpr int cacheLine = 64;

} // namespace lanewise
