// Changes the files that a module's line tables refer to.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace lanewise {

void replaceDebugFiles(llvm::Module &module,
                       llvm::function_ref<llvm::DIFile *(llvm::DIFile &)> replacement);

/// The same file, for a reader in another working directory than `folder`.
llvm::DIFile *anchoredIn(llvm::StringRef folder, llvm::DIFile &file);

} // namespace lanewise
