// The markup that the HTML pages of `analyze` and `profile` share.
//
// A page has one section for each function. The markup holds every line and every step, and the
// script only lays out a chain: it follows a button's `data-why` into the section's `<template>`.
#pragma once

#include "report/Report.h"

namespace lanewise::report {

/// Returns the text as HTML.
std::string escaped(llvm::StringRef text);

/// Opens a panel with a sentence, and with a chain of causes if it has one.
struct PageButton {
  /// The CSS class that colours the button and its panel.
  llvm::StringRef hue;
  /// This is HTML, unlike the sentence.
  std::string label;
  std::string sentence;
  std::optional<unsigned> why = {};
  /// Whether a click on the line, or a link to it, presses this button.
  bool isDefault = false;
};

/// What stands on either side of a line of source. A line without a mark has nothing.
struct PageLine {
  llvm::StringRef hue = "plain";
  /// Custom CSS properties.
  std::string style = {};
  std::optional<PageButton> mark = {};
  std::vector<PageButton> notes = {};
  /// HTML that follows the line.
  std::string below = {};
};

struct PageSection {
  /// The index of the function among those of the page.
  size_t number;
  /// The word before the name, such as `kernel`.
  llvm::StringRef kind, name;
  SourceLine place;
  std::vector<std::pair<llvm::StringRef, std::string>> summary;
  llvm::ArrayRef<Excerpt> excerpts;
  llvm::ArrayRef<ExplanationStep> steps;
};

class Page {
public:
  Page(const Document &document, llvm::raw_ostream &out) : document(document), out(out) {}

  /// `style` is CSS that only this kind of page needs, and `legend` is HTML.
  void begin(llvm::StringRef style, llvm::StringRef legend);
  void writeSection(const PageSection &section, llvm::function_ref<PageLine(SourceLine)> lineAt);
  void end();

  /// Returns the line's text as HTML, with syntax colours.
  llvm::StringRef codeAt(SourceLine place);
  static std::string idOf(size_t section, SourceLine place);

private:
  void writeButton(const PageButton &button, llvm::StringRef role);
  void writeLine(size_t section, SourceLine place, const PageLine &line);
  void writeStep(const PageSection &section, const ExplanationStep &step);

  const Document &document;
  llvm::raw_ostream &out;
  /// The lines of each file that has been shown, as HTML.
  std::map<unsigned, std::vector<std::string>> highlighted;
};

} // namespace lanewise::report
