#include "tools/lsp/Job.h"

using namespace llvm;

namespace lanewise::lsp {

// NOLINTNEXTLINE(misc-use-internal-linkage): LLVM finds it by the namespace of its argument.
bool fromJSON(const json::Value &value, Job::Document &document, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("revision", document.revision) && fields.map("text", document.text);
}

json::Object Job::toMessage() const {
  json::Object texts;
  for (const auto &[uri, document] : documents)
    texts[uri] = json::Object{{"revision", document.revision}, {"text", document.text}};
  return json::Object{{"check", check},
                      {"everything", everything},
                      {"suspects", suspects},
                      {"documents", std::move(texts)},
                      {"reread", int(reread)}};
}

std::optional<Job> Job::fromMessage(json::Object message) {
  const json::Value value = std::move(message);
  json::Path::Root root;
  json::ObjectMapper fields(value, root);
  Job job;
  int reread = 0;
  if (!fields.map("check", job.check) || !fields.map("everything", job.everything) ||
      !fields.map("suspects", job.suspects) || !fields.map("documents", job.documents) ||
      !fields.map("reread", reread))
    return std::nullopt;
  job.reread = Reread(reread);
  return job;
}

} // namespace lanewise::lsp
