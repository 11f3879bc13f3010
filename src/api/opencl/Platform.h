// The one platform.
#pragma once

#include "api/opencl/Object.h"

#include <string>

namespace lanewise::opencl {

cl_platform_id thePlatform();

/// Our release, such as `0.1.0`.
std::string releaseVersion();

cl_name_version named(llvm::StringRef name, cl_version version);

/// The extensions of the platform, which are also those of its only device.
std::vector<cl_name_version> extensions();
std::string extensionNames();

} // namespace lanewise::opencl
