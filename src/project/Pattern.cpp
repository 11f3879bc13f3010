#include "project/Pattern.h"

#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::project {

Expected<Pattern> Pattern::parse(StringRef text) {
  constexpr size_t alternativesLimit = 1024;
  Pattern pattern;
  text = text.rtrim('/');
  pattern.isPath = text.contains('/');
  std::string glob = sys::path::remove_leading_dotslash(text).ltrim('/').str();
  // LLVM's `*` already crosses slashes, but `a/**/b` must also match `a/b`.
  for (size_t at = 0; (at = glob.find("**/", at)) != std::string::npos;)
    glob.replace(at, 3, "{*/,}");
  pattern.text = std::make_shared<std::string>(std::move(glob));
  if (Error error = GlobPattern::create(*pattern.text, alternativesLimit).moveInto(pattern.glob))
    return error;
  return pattern;
}

bool Pattern::matches(StringRef path) const {
  return glob.match(isPath ? path : sys::path::filename(path));
}

bool Pattern::covers(StringRef path) const {
  for (; !path.empty(); path = sys::path::parent_path(path))
    if (matches(path))
      return true;
  return false;
}

} // namespace lanewise::project
