#include "support/Diagnostic.h"

#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace lanewise {

char Diagnostic::ID = 0;

raw_ostream &operator<<(raw_ostream &out, const SourceLocation &location) {
  out << (location.file.empty() ? "lanewise" : location.file);
  if (location.line != 0) {
    out << ':' << location.line;
    if (location.column != 0)
      out << ':' << location.column;
  }
  return out;
}

void Diagnostic::log(raw_ostream &out) const { out << location << ": error: " << text; }

Error errorAt(SourceLocation location, const Twine &text) {
  return make_error<Diagnostic>(std::move(location), text.str());
}

Error usageError(const Twine &text) { return errorAt({}, text); }

void printErrors(Error errors, raw_ostream &out) {
  handleAllErrors(
      std::move(errors), [&](const Diagnostic &error) { out << error.message() << '\n'; },
      [&](const ErrorInfoBase &error) {
        out << Diagnostic({}, error.message()).message() << '\n';
      });
}

} // namespace lanewise
