#include "findings/Observed.h"

#include "ir/Builtins.h"
#include "ir/DebugFiles.h"
#include "transform/Extract.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::findings {

Expected<ObservedKernel> KernelReader::read(const monitor::JournalContents &journal) {
  ObservedKernel result{journal, nullptr, nullptr, {}};
  if (Error error = parseBitcodeFile({journal.bitcode, "kernel"}, context).moveInto(result.module))
    return error;
  applyBuiltinAttributes(*result.module);
  replaceDebugFiles(*result.module, [&](DIFile &file) {
    if (sys::path::filename(file.getFilename()) != "<source>")
      return anchoredIn(journal.folder, file);
    if (!is_contained(sources, journal.source))
      sources.emplace_back(journal.source);
    const size_t number = find(sources, journal.source) - sources.begin() + 1;
    return DIFile::get(context,
                       number == 1 ? "<source>" : "<source " + std::to_string(number) + ">", "",
                       std::nullopt, StringRef(journal.source));
  });
  result.copy = extractKernel(*kernelsOf(*result.module).front());
  if (Error error =
          instrument(*kernelsOf(*result.copy).front(), request).moveInto(result.instrumented))
    return error;
  if (result.instrumented.sites.size() != journal.sites)
    return usageError("the program uses the runtime of another build of lanewise");
  return result;
}

} // namespace lanewise::findings
