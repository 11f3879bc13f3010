#include "project/Project.h"

#include "project/Paths.h"
#include "support/Files.h"

#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::project {
namespace {

bool isIntermediateCode(StringRef path) {
  const std::optional<Language> language = languageOfFile(path);
  return language && is_contained({Language::LLVM, Language::MLIR, Language::SPIRV}, *language);
}

} // namespace

Expected<const Settings *> Project::settingsIn(const std::string &folder) {
  if (folder.empty())
    return nullptr;
  if (const auto known = byFolder.find(folder); known != byFolder.end())
    return known->second;
  const std::string path = *consulted.insert(absolutePath(settingsName, folder)).first;
  if (const std::string misnamed = *consulted.insert(absolutePath(".lanewise.yml", folder)).first;
      sys::fs::is_regular_file(misnamed))
    return errorAt({shownPath(misnamed)},
                   "settings are read only from '" + settingsName + "'; rename this file");
  if (!sys::fs::is_regular_file(path)) {
    Expected<const Settings *> above = settingsIn(sys::path::parent_path(folder).str());
    if (above)
      byFolder[folder] = *above;
    return above;
  }
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  Expected<Settings> settings = Settings::parse((*file)->getBuffer(), shownPath(path));
  if (!settings)
    return settings.takeError();
  return byFolder[folder] =
             allSettings.emplace_back(std::make_unique<Settings>(std::move(*settings))).get();
}

Expected<const Settings *> Project::settingsFor(StringRef path) {
  if (path == "-")
    return nullptr;
  return settingsIn(sys::path::parent_path(absolutePath(path)).str());
}

Expected<const Database *> Project::databaseFor(StringRef path) {
  const Settings *settings = nullptr;
  if (options.build.empty()) {
    if (Error error = settingsFor(path).moveInto(settings))
      return error;
    if (!settings || settings->build.empty())
      return nullptr;
  }
  const std::string &folder = settings ? settings->build : options.build;
  if (const auto known = databases.find(folder); known != databases.end())
    return &known->second;
  const std::string file = Database::pathIn(folder);
  consulted.insert(absolutePath(file));
  if (!sys::fs::exists(file))
    return errorAt(settings ? settings->buildLocation : SourceLocation(),
                   "'" + file +
                       "' does not exist; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  Expected<Database> database = Database::read(file);
  if (!database)
    return database.takeError();
  return &(databases[folder] = std::move(*database));
}

Expected<const Database::Entry *> Project::entryFor(StringRef path) {
  Expected<const Database *> database = databaseFor(path);
  if (!database)
    return database.takeError();
  if (!*database)
    return nullptr;
  const auto entry = (*database)->entries.find(canonicalPath(path));
  return entry == (*database)->entries.end() ? nullptr : &entry->second;
}

Expected<std::vector<Variant>> Project::variantsOf(const std::string &path) {
  const Settings *settings = nullptr;
  const Database::Entry *entry = nullptr;
  std::vector<Variant> built(1), set(1);
  if (Error error = settingsFor(path).moveInto(settings))
    return error;
  if (Error error = entryFor(path).moveInto(entry))
    return error;
  if (settings)
    if (Error error = settings->variantsOf(absolutePath(path)).moveInto(set))
      return error;
  if (entry && !entry->variants.empty())
    built = productOf(built, entry->variants);
  if (built.size() * set.size() > variantLimit)
    return errorAt({path}, "the build database and the settings make " +
                               Twine(built.size() * set.size()) + " variants, past the limit of " +
                               Twine(variantLimit) + " for one file");
  std::vector<Variant> variants = productOf(built, set);
  for (Variant &variant : variants)
    if (!variant.language && !languageOfFile(path) && variant.hasStage())
      variant.language = Language::GLSL;
  return productOf(variants, Variant{options.source.language, options.source.flags, options.levels,
                                     options.localSize});
}

Expected<std::vector<CheckUnit>> Project::unitsOf(const std::string &path,
                                                  std::vector<Diagnostic> &errors) {
  Expected<const Database::Entry *> entry = entryFor(path);
  if (!entry)
    return entry.takeError();
  if (*entry) {
    append_range(errors, (*entry)->errors);
    if ((*entry)->variants.empty())
      return std::vector<CheckUnit>();
  }
  Expected<std::vector<Variant>> variants = variantsOf(path);
  if (!variants)
    return variants.takeError();
  std::vector<std::string> names = namesOf(*variants);
  std::vector<CheckUnit> units;
  for (auto [variant, name] : zip_equal(*variants, names)) {
    CheckUnit &unit = units.emplace_back(options.source);
    unit.source.path = path;
    unit.source.language = variant.language;
    unit.source.flags = std::move(variant.flags);
    unit.rules.localSize = variant.localSize;
    unit.variant = std::move(name);
    if (Error error =
            check::RuleLevels::parse(variant.levels, check::allRules()).moveInto(unit.rules.levels))
      return error;
  }
  return units;
}

Expected<CheckUnit> Project::firstUnitOf(const std::string &path) {
  std::vector<Diagnostic> errors;
  Expected<std::vector<CheckUnit>> units = unitsOf(path, errors);
  if (!units)
    return units.takeError();
  if (units->empty())
    return make_error<Diagnostic>(errors.front());
  return std::move(units->front());
}

Expected<const std::set<std::string> &> Project::headersOf(const std::string &path) {
  if (const auto known = headers.find(path); known != headers.end())
    return known->second;
  if (isIntermediateCode(path))
    return headers[path];
  Expected<std::vector<Variant>> variants = variantsOf(path);
  if (!variants)
    return variants.takeError();
  std::set<std::vector<std::string>> searches;
  for (Variant &variant : *variants) {
    erase_if(variant.flags, [](StringRef flag) { return !flag.starts_with_insensitive("-i"); });
    searches.insert(variant.flags);
  }
  std::set<std::string> &all = headers[path];
  for (const std::vector<std::string> &flags : searches)
    all.merge(includes.closureOf(path, flags));
  return all;
}

Expected<bool> Project::isSource(StringRef path) {
  Expected<const Settings *> settings = settingsFor(path);
  if (!settings)
    return settings.takeError();
  if (languageOfFile(path) || (*settings && (*settings)->namesLanguageOf(absolutePath(path))))
    return true;
  Expected<const Database::Entry *> entry = entryFor(path);
  if (!entry)
    return entry.takeError();
  return *entry != nullptr;
}

Expected<bool> Project::isExcluded(StringRef path) {
  Expected<const Settings *> settings = settingsFor(path);
  if (!settings)
    return settings.takeError();
  return *settings && (*settings)->excludes(absolutePath(path));
}

Expected<bool> Project::mayBeHeader(const std::string &path) {
  Expected<const Database::Entry *> entry = entryFor(path);
  if (!entry)
    return entry.takeError();
  return !*entry && !isIntermediateCode(path) && !includes.hasVersion(path);
}

} // namespace lanewise::project
