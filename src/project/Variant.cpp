#include "project/Variant.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Program.h>

#include <set>

using namespace llvm;

namespace lanewise::project {
namespace {

/// Two flags with the same subject contradict or repeat each other, as `-DN=1` and `-UN` do.
StringRef subjectOf(StringRef flag) {
  if (flag.consume_front("-D") || flag.consume_front("-U"))
    return flag.take_front(flag.find_first_of("=("));
  if (flag.starts_with("-spec="))
    return flag.rsplit('=').first;
  return flag.starts_with("-I") || flag.starts_with("-i") ? flag : flag.split('=').first;
}

std::vector<std::string> wordsOf(const Variant &variant) {
  std::vector<std::string> words = variant.flags;
  if (const auto &size = variant.localSize)
    words.push_back(formatv("--local={0},{1},{2}", (*size)[0], (*size)[1], (*size)[2]));
  return words;
}

} // namespace

void Variant::add(const Variant &stronger) {
  language = stronger.language ? stronger.language : language;
  localSize = stronger.localSize ? stronger.localSize : localSize;
  append_range(levels, stronger.levels);
  std::vector<std::string> folders;
  for (std::string &flag : std::exchange(flags, {}))
    if (!is_contained(map_range(stronger.flags, subjectOf), subjectOf(flag)))
      (flag.starts_with("-I") ? folders : flags).push_back(std::move(flag));
  append_range(flags, stronger.flags);
  append_range(flags, folders);
}

bool Variant::hasStage() const {
  return any_of(flags, [](StringRef flag) { return flag.starts_with("-stage="); });
}

std::vector<Variant> productOf(ArrayRef<Variant> weaker, ArrayRef<Variant> stronger) {
  std::vector<Variant> product;
  std::set<Variant> seen;
  for (const Variant &first : weaker)
    for (const Variant &second : stronger) {
      Variant both = first;
      both.add(second);
      if (seen.insert(both).second)
        product.push_back(std::move(both));
    }
  return product;
}

std::vector<std::string> namesOf(ArrayRef<Variant> variants) {
  StringMap<size_t> counts;
  for (const Variant &variant : variants)
    for (const auto &word : StringSet<>(from_range, wordsOf(variant)))
      ++counts[word.getKey()];
  std::vector<std::string> names;
  for (const Variant &variant : variants) {
    raw_string_ostream out(names.emplace_back());
    ListSeparator space(" ");
    for (const std::string &word : wordsOf(variant))
      if (counts[word] != variants.size())
        sys::printArg(out << space, word, /*Quote=*/word.find_first_of("()<>;&|*'") != word.npos);
  }
  return names;
}

} // namespace lanewise::project
