#include "ir/DebugFiles.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise {

void replaceDebugFiles(Module &module, function_ref<DIFile *(DIFile &)> replacement) {
  DebugInfoFinder finder;
  finder.processModule(module);
  // A scope that is not distinct may be merged with another when it changes.
  std::vector<TypedTrackingMDRef<DIScope>> scopes;
  for (DIScope *scope : concat<DIScope *>(finder.scopes(), finder.subprograms()))
    if (isa<DILocalScope>(scope) && scope->getFile())
      scopes.emplace_back(scope);
  // The file is a scope's first operand.
  for (const TypedTrackingMDRef<DIScope> &scope : scopes)
    scope->replaceOperandWith(0, replacement(*scope->getFile()));
}

DIFile *anchoredIn(StringRef folder, DIFile &file) {
  if (sys::path::is_absolute(file.getFilename()) || sys::path::is_absolute(file.getDirectory()))
    return &file;
  SmallString<128> directory = file.getDirectory();
  sys::path::make_absolute(folder, directory);
  return DIFile::get(file.getContext(), file.getFilename(), directory, file.getChecksum(),
                     file.getSource());
}

} // namespace lanewise
