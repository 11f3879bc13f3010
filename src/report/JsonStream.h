// What the JSON formats of `analyze` and `profile` share.
#pragma once

#include "report/Report.h"

#include <llvm/Support/JSON.h>

namespace lanewise::report {

class JsonStream : public llvm::json::OStream {
public:
  JsonStream(const Document &document, llvm::raw_ostream &out)
      : OStream(out, /*IndentSize=*/2), document(document) {}

  /// Writes an array of objects. `write` supplies the fields for each element.
  template <typename Range, typename Write>
  void objects(llvm::StringRef key, const Range &range, Write write) {
    attributeArray(key, [&] {
      for (const auto &element : range)
        object([&] { write(element); });
    });
  }

  /// These two add fields to the open object.
  void place(SourceLine place) {
    attribute("file", document.files[place.file].path);
    attribute("line", place.line);
  }

  void step(const ExplanationStep &step) {
    attribute("cause", wordFor(step.cause));
    place(step.place);
    attribute("column", step.column);
    attribute("source", document.textAt(step.place));
    attribute("text", step.text);
  }

private:
  const Document &document;
};

} // namespace lanewise::report
