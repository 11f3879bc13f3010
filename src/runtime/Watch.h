// How `lanewise sanitize` and `lanewise profile` reach the runtime in another process.
#pragma once

#include "abi/Probes.h"

#include <string>

namespace lanewise {

struct Watch : probe::Request {
  /// Where the monitor writes its journals.
  std::string folder = {};

  explicit operator bool() const { return tool != probe::Tool::None; }

  /// The environment variable that holds this, so that child processes inherit it.
  static constexpr const char *variable = "LANEWISE_WATCH";
  std::string encode() const;
  static const Watch &ofProcess();
};

} // namespace lanewise
