// Joins the relocatable device code of object files and static libraries into one more object.
#pragma once

#include "tools/nvcc/Session.h"

namespace lanewise::nvcc {

/// Unless `isForced`, it writes nothing and returns false if there is no such code, or if one of
/// the files is the result of a device link already.
llvm::Expected<bool> linkDeviceCode(Session &session, llvm::ArrayRef<std::string> files,
                                    const std::string &output, bool isForced);

} // namespace lanewise::nvcc
