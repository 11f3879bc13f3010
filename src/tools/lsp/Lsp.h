// `lanewise lsp` is two processes, so that no text can take the server down with a compiler:
//
//     editor --LSP--> Server, Scheduler --Job.h--> Worker, Workspace
//
// The server keeps the open documents and their last results, and answers from those. The worker
// compiles, and keeps what makes the next compilation quick. It can be replaced at any time.
#pragma once

#include <string>

namespace lanewise::lsp {

/// Serves standard input and output. Returns whether the client asked for the end in good order.
/// `build` is the value of `-p`.
bool runServer(const std::string &build);

/// Does the jobs that come from standard input, and exits when that ends.
[[noreturn]] void runWorker(const std::string &build);

} // namespace lanewise::lsp
