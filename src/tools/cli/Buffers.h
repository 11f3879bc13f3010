// The contents of a buffer of `lanewise run`, from a file or from a fill such as `iota:8`.
#pragma once

#include "tools/cli/HostArray.h"

namespace lanewise {

/// Whether the text is a list of numbers, as opposed to `@FILE` or a fill.
bool isList(llvm::StringRef text);

/// Refuses a value of the wrong kind by saying what the parameter takes.
llvm::Error wrongKind(const Parameter &parameter, llvm::StringRef text);

/// Gives an array of zeros the contents that `fill` names. `position` seeds `random`.
void fillArray(HostArray &array, llvm::StringRef fill, unsigned position);

/// `@FILE`, `zeros:N`, `iota:N` or `random:N`. An error has no location unless it is in the file.
llvm::Expected<HostArray> parseBuffer(const Parameter &parameter, unsigned position,
                                      llvm::StringRef text);

} // namespace lanewise
