#include "project/Settings.h"

#include "project/Paths.h"
#include "project/SettingsKeys.h"

#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::project {
namespace {

using Variants = std::vector<Variant>;

Error checkCount(size_t variants, const SourceLocation &place) {
  if (variants <= variantLimit)
    return Error::success();
  return errorAt(place, "this makes " + Twine(variants) + " variants, past the limit of " +
                            Twine(variantLimit) + " for one file");
}

Error readPatterns(const YamlNode &node, std::vector<Pattern> &patterns) {
  return forEachText(node, [&](const YamlNode &item) -> Error {
    Expected<Pattern> pattern = Pattern::parse(item.text);
    if (!pattern)
      return errorAt(item.location, "'" + item.text + "': " + toString(pattern.takeError()));
    patterns.push_back(std::move(*pattern));
    return Error::success();
  });
}

/// Expands `variants` and `product`, which may nest.
class VariantReader {
public:
  explicit VariantReader(StringRef folder) : folder(folder) {}

  /// The caller reads `otherKeys`.
  Expected<Variants> readMap(const YamlNode &map, ArrayRef<StringRef> otherKeys = {}) {
    Variants variants(1);
    for (const auto &[key, value] : zip_equal(map.keys, map.items)) {
      const auto *known = find_if(plainKeys(), [&](auto &each) { return each.name == key->text; });
      if (known != plainKeys().end()) {
        if (Error error = known->read(*value, folder, variants.front()))
          return error;
      } else if (SmallVector<StringRef> names = keysWith(otherKeys);
                 !is_contained(names, key->text)) {
        return errorAt(key->location, "'" + key->text + "' is not a setting here" +
                                          suggestionFor(key->text, names));
      }
    }
    for (const auto &[key, value] : zip_equal(map.keys, map.items))
      if (key->text == "variants" || key->text == "product")
        if (Error error = multiply(
                variants, key->text == "product" ? readProduct(*value) : readChoice(*value), *key))
          return error;
    return variants;
  }

private:
  static SmallVector<StringRef> keysWith(ArrayRef<StringRef> others) {
    SmallVector<StringRef> names(others);
    append_values(names, "variants", "product");
    for (const PlainKey &key : plainKeys())
      names.push_back(key.name);
    return names;
  }

  /// A text is the defines of one variant, a map has any settings, and a list has alternatives.
  Expected<Variants> readChoice(const YamlNode &node) {
    if (node.kind == YamlNode::Map)
      return readMap(node);
    if (node.kind != YamlNode::List) {
      Variants one(1);
      if (Error error = readDefines(node, folder, one.front()))
        return error;
      return one;
    }
    Variants all;
    for (const YamlNode::Pointer &item : node.items) {
      Expected<Variants> some = readChoice(*item);
      if (!some)
        return some;
      append_range(all, *some);
      if (Error error = checkCount(all.size(), item->location))
        return error;
    }
    return all;
  }

  /// One variant for each value of the macro. A null leaves it undefined.
  static Expected<Variants> readValues(const YamlNode &macro, const YamlNode::Pointer &values) {
    Variants all;
    for (const YamlNode::Pointer &value :
         values->kind == YamlNode::List ? ArrayRef(values->items) : ArrayRef(values)) {
      all.emplace_back();
      if (value->kind != YamlNode::Null)
        if (Error error = readDefine(macro, *value, all.back()))
          return error;
    }
    return all;
  }

  Expected<Variants> readProduct(const YamlNode &node) {
    if (node.kind != YamlNode::List && node.kind != YamlNode::Map)
      return errorAt(node.location, "a list of choices, or macros with their values, must be here");
    Variants product(1);
    for (const auto &[index, item] : enumerate(node.items))
      if (Error error = multiply(product,
                                 node.kind == YamlNode::Map ? readValues(*node.keys[index], item)
                                                            : readChoice(*item),
                                 *item))
        return error;
    return product;
  }

  Error multiply(Variants &product, Expected<Variants> factor, const YamlNode &place) {
    if (!factor)
      return factor.takeError();
    if (factor->empty())
      return errorAt(place.location, "the list is empty, which would leave no variant to check");
    if (Error error = checkCount(product.size() * factor->size(), place.location))
      return error;
    // Aliases let a short file repeat a large product any number of times.
    made += product.size() * factor->size();
    if (made > workLimit)
      return errorAt(place.location, "the products of the settings are past the limit of " +
                                         Twine(workLimit) + " combinations");
    product = productOf(product, *factor);
    return Error::success();
  }

  static constexpr size_t workLimit = 200'000;
  StringRef folder;
  size_t made = 0;
};

Error readSections(const YamlNode &list, VariantReader &reader, Settings &settings) {
  if (list.kind != YamlNode::List && list.kind != YamlNode::Null)
    return errorAt(list.location, "a list must be here, whose items begin with '- match:'");
  for (const YamlNode::Pointer &item : list.items) {
    Settings::Section &section = settings.sections.emplace_back(item->location);
    if (item->kind == YamlNode::Map)
      if (Error error = reader.readMap(*item, {"match"}).moveInto(section.variants))
        return error;
    for (const auto &[key, value] : zip(item->keys, item->items))
      if (key->text == "match")
        if (Error error = readPatterns(*value, section.patterns))
          return error;
    if (section.patterns.empty())
      return errorAt(item->location, "an item of 'files' needs 'match', with a pattern");
  }
  return Error::success();
}

Error readBuild(const YamlNode &node, Settings &settings) {
  settings.build = absolutePath(node.text, settings.folder);
  settings.buildLocation = node.location;
  return expectText(node);
}

StringRef below(StringRef folder, StringRef path) { return path.substr(folder.size()).ltrim('/'); }

} // namespace

Expected<Settings> Settings::parse(StringRef text, const std::string &path) {
  Expected<YamlNode::Pointer> parsed = parseYaml(text, path);
  if (!parsed)
    return parsed.takeError();
  const YamlNode &root = **parsed;
  if (root.kind != YamlNode::Map && root.kind != YamlNode::Null)
    return errorAt(root.location, "the settings must have the form 'KEY: VALUE'");
  Settings settings;
  settings.folder = absolutePath(sys::path::parent_path(path));
  VariantReader reader(settings.folder);
  if (Error error = reader.readMap(root, {"files", "exclude", "build", "anchors"})
                        .moveInto(settings.sections.emplace_back(root.location).variants))
    return error;
  for (const auto &[key, value] : zip_equal(root.keys, root.items))
    if (Error error = key->text == "files"     ? readSections(*value, reader, settings)
                      : key->text == "exclude" ? readPatterns(*value, settings.excluded)
                      : key->text == "build"   ? readBuild(*value, settings)
                                               : Error::success())
      return error;
  return settings;
}

Expected<Variants> Settings::variantsOf(StringRef path) const {
  Variants variants = sections.front().variants;
  for (const Section &section : sections)
    if (any_of(section.patterns, [&](auto &each) { return each.covers(below(folder, path)); })) {
      if (Error error = checkCount(variants.size() * section.variants.size(), section.location))
        return error;
      variants = productOf(variants, section.variants);
    }
  return variants;
}

bool Settings::namesLanguageOf(StringRef path) const {
  return any_of(sections, [&](const Section &section) {
    const Variant &first = section.variants.front();
    return (first.language || first.hasStage()) &&
           any_of(section.patterns, [&](auto &each) { return each.matches(below(folder, path)); });
  });
}

bool Settings::excludes(StringRef path) const {
  return any_of(excluded, [&](const Pattern &each) { return each.covers(below(folder, path)); });
}

} // namespace lanewise::project
