#include "project/Paths.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::project {

std::string absolutePath(StringRef path, StringRef folder) {
  SmallString<128> whole(sys::path::is_absolute(path) ? "" : folder);
  sys::path::append(whole, path);
  // Without a working directory, the path stays as it is.
  std::ignore = sys::fs::make_absolute(whole);
  sys::path::remove_dots(whole, /*remove_dot_dot=*/true);
  return std::string(whole);
}

std::string canonicalPath(StringRef path) {
  if (SmallString<128> real; !sys::fs::real_path(path, real))
    return std::string(real);
  const std::string whole = absolutePath(path);
  const StringRef folder = sys::path::parent_path(whole);
  return folder.empty() ? whole : absolutePath(sys::path::filename(whole), canonicalPath(folder));
}

std::string shownPath(StringRef path, StringRef folder) {
  std::string whole = absolutePath(path, folder);
  const std::string here = absolutePath("");
  if (whole == here)
    return ".";
  return whole.starts_with(here + "/") ? whole.substr(here.size() + 1) : whole;
}

} // namespace lanewise::project
