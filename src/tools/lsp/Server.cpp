// The methods of the Language Server Protocol, version 3.17.
#include "tools/lsp/Lsp.h"
#include "tools/lsp/Marks.h"
#include "tools/lsp/Scheduler.h"

#include <llvm/Support/LSP/Transport.h>

using namespace llvm;

namespace lanewise::lsp {
namespace {

using Reply = protocol::Callback<json::Value>;

/// Parameters or a result for which LLVM has no structure.
struct AnyValue {
  json::Value value = nullptr;
};

bool fromJSON(const json::Value &value, AnyValue &any, json::Path) {
  any.value = value;
  return true;
}

/// Null if an object on the way lacks its member.
const json::Value *memberAt(const json::Value &root, ArrayRef<StringRef> names) {
  const json::Value *value = &root;
  for (const StringRef name : names)
    value = value && value->getAsObject() ? value->getAsObject()->get(name) : nullptr;
  return value;
}

json::Array actionsIn(const Document &document, protocol::Range wanted) {
  json::Array actions;
  for (const json::Value &finding : document.findings) {
    protocol::Range range;
    json::Path::Root root;
    // The cursor may be anywhere on the finding's line.
    if (fromJSON(*memberAt(finding, {"diagnostic", "range"}), range, root) &&
        range.start.line <= wanted.end.line && wanted.start.line <= range.end.line)
      append_range(actions, *memberAt(finding, {"actions"})->getAsArray());
  }
  return actions;
}

class Server {
public:
  Server(protocol::MessageHandler &handler, const std::string &build)
      : sendDiagnostics(
            handler.outgoingNotification<json::Value>("textDocument/publishDiagnostics")),
        refreshHints(handler.outgoingRequest<json::Value, AnyValue>(
            "workspace/inlayHint/refresh",
            [](const json::Value &, Expected<AnyValue> result) {
              consumeError(result.takeError());
            })),
        scheduler(build, {[this](const Document &document) { publish(document); },
                          [this] { askToRefreshHints(); }}) {
    handler.method("initialize", this, &Server::initialize);
    handler.method("shutdown", this, &Server::shutDown);
    handler.notification("textDocument/didOpen", this, &Server::didOpen);
    handler.notification("textDocument/didChange", this, &Server::didChange);
    handler.notification("textDocument/didSave", this, &Server::didSave);
    handler.notification("textDocument/didClose", this, &Server::didClose);
    handler.method("textDocument/hover", this, &Server::hover);
    handler.method("textDocument/inlayHint", this, &Server::inlayHints);
    handler.method("textDocument/codeAction", this, &Server::codeActions);
  }

  bool wasShutDown = false;

private:
  void initialize(const AnyValue &parameters, Reply reply) {
    const json::Value *refreshes =
        memberAt(parameters.value, {"capabilities", "workspace", "inlayHint", "refreshSupport"});
    canRefreshHints = refreshes && *refreshes == true;
    json::Object capabilities{
        {"textDocumentSync", json::Object{{"openClose", true},
                                          {"change", int(protocol::TextDocumentSyncKind::Full)},
                                          {"save", true}}},
        {"hoverProvider", true},
        {"inlayHintProvider", true},
        {"codeActionProvider", json::Object{{"codeActionKinds", json::Array{"quickfix"}}}}};
    reply(json::Object{
        {"capabilities", std::move(capabilities)},
        {"serverInfo", json::Object{{"name", "lanewise"}, {"version", LANEWISE_VERSION}}}});
  }

  void shutDown(const protocol::NoParams &, Reply reply) {
    wasShutDown = true;
    reply(nullptr);
  }

  void didOpen(const protocol::DidOpenTextDocumentParams &parameters) {
    const protocol::TextDocumentItem &item = parameters.textDocument;
    scheduler.withDocuments([&](Documents &documents) {
      documents.edit(item.uri.uri().str(), item.version, item.text);
    });
  }

  /// We have asked for whole texts, so the last change is all that counts.
  void didChange(const protocol::DidChangeTextDocumentParams &parameters) {
    const std::string uri = parameters.textDocument.uri.uri().str();
    scheduler.withDocuments([&](Documents &documents) {
      if (documents.find(uri) && !parameters.contentChanges.empty())
        documents.edit(uri, parameters.textDocument.version, parameters.contentChanges.back().text);
    });
  }

  void didSave(const protocol::NoParams &) {
    scheduler.withDocuments([](Documents &documents) { documents.noteNewFile(); });
  }

  void didClose(const protocol::DidCloseTextDocumentParams &parameters) {
    const std::string uri = parameters.textDocument.uri.uri().str();
    scheduler.withDocuments([&](Documents &documents) { documents.close(uri); });
    sendDiagnostics(json::Object{{"uri", uri}, {"diagnostics", json::Array()}});
  }

  void hover(const protocol::TextDocumentPositionParams &parameters, Reply reply) {
    answer(parameters.textDocument, std::move(reply),
           [at = parameters.position](const Document &document) {
             return hoverAt(document.marks, Text(document.text), at);
           });
  }

  void inlayHints(const protocol::InlayHintsParams &parameters, Reply reply) {
    answer(parameters.textDocument, std::move(reply),
           [range = parameters.range](const Document &document) {
             return hintsIn(document.marks, Text(document.text), range);
           });
  }

  /// Only the document and the range are read, which a request for hints has too.
  void codeActions(const protocol::InlayHintsParams &parameters, Reply reply) {
    answer(parameters.textDocument, std::move(reply),
           [range = parameters.range](const Document &document) {
             return actionsIn(document, range);
           });
  }

  /// Replies once the document's results are those of its present text.
  void answer(const protocol::TextDocumentIdentifier &name, Reply reply,
              std::function<json::Value(const Document &)> compute) {
    scheduler.withDocuments([&](Documents &documents) {
      Document *document = documents.find(name.uri.uri().str());
      if (!document)
        return reply(nullptr);
      document->requests.emplace_back([reply = std::move(reply), compute = std::move(compute)](
                                          const Document *current) mutable {
        if (current)
          return reply(compute(*current));
        reply(make_error<protocol::LSPError>("the document has changed",
                                             protocol::ErrorCode::ContentModified));
      });
      if (document->isCurrent())
        document->answerRequests(true);
    });
  }

  void publish(const Document &document) {
    json::Array diagnostics;
    for (const json::Value &finding : document.findings)
      diagnostics.push_back(*memberAt(finding, {"diagnostic"}));
    sendDiagnostics(json::Object{{"uri", document.uri},
                                 {"version", document.version},
                                 {"diagnostics", std::move(diagnostics)}});
  }

  void askToRefreshHints() {
    if (canRefreshHints)
      refreshHints(nullptr, ++requestsSent);
  }

  protocol::OutgoingNotification<json::Value> sendDiagnostics;
  protocol::OutgoingRequest<json::Value> refreshHints;
  bool canRefreshHints = false;
  int64_t requestsSent = 0;
  /// It is last, so that its thread ends before the rest does.
  Scheduler scheduler;
};

} // namespace

bool runServer(const std::string &build) {
  protocol::JSONTransport transport(stdin, outs());
  protocol::MessageHandler handler(transport);
  Server server(handler, build);
  // The only error is the end of the input, which says no more than a missing `shutdown` does.
  consumeError(transport.run(handler));
  return server.wasShutDown;
}

} // namespace lanewise::lsp
