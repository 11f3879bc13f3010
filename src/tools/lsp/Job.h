// What the server asks of its worker.
#pragma once

#include <llvm/Support/JSON.h>

namespace lanewise::lsp {

struct Job {
  struct Document {
    /// Grows with each edit of any document.
    int64_t revision = 0;
    /// Is left out if the worker has this revision already.
    std::optional<std::string> text = std::nullopt;
  };

  /// What the worker must forget, from least to most.
  enum Reread : uint8_t { Nothing, Settings, SettingsAndHeaders };

  /// The URI of the document to check.
  std::string check;
  /// Without this, only the variants are checked that give a first answer quickly.
  bool everything = false;
  /// The variants that had the document's findings last time, by their place in its list.
  std::vector<int64_t> suspects = {};
  /// All open documents, by URI.
  std::map<std::string, Document> documents = {};
  Reread reread = Nothing;

  llvm::json::Object toMessage() const;
  /// Returns nothing for any other message.
  static std::optional<Job> fromMessage(llvm::json::Object message);
};

} // namespace lanewise::lsp
