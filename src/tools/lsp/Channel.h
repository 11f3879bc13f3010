// One end of the socket between the server and its worker. Each message is a line of JSON.
//
// To the worker, where documents and files are named by their URIs:
//
//     {check, everything, suspects, documents, reread}    a job, as `Job` describes it
//     {cancel}                                            its results are no longer wanted
//
// From the worker, in this order:
//
//     {findings, suspects, isCompiled, hasMore}           Findings.h has the first
//     {uses}                                              the files that decided them
//     {marks}                                             Marks.h; left out for `everything`
//     {done}                                              also after a cancellation
#pragma once

#include <llvm/Support/JSON.h>

#include <chrono>

namespace lanewise::lsp {

class Channel {
public:
  explicit Channel(int socket) : socket(socket), closed(socket < 0) {}

  void send(llvm::json::Object message);
  /// Returns nothing if the other end has closed, or has been silent for that long.
  std::optional<llvm::json::Object> receive(std::chrono::milliseconds patience);

  bool isClosed() const { return closed; }

private:
  int socket;
  std::string pending;
  bool closed;
};

} // namespace lanewise::lsp
