// Answers how a repository builds a file, from its build database, its settings and the flags, in
// rising strength. Each of their files is read once.
#pragma once

#include "compiler/Check.h"
#include "project/Database.h"
#include "project/Includes.h"
#include "project/Settings.h"

namespace lanewise::project {

/// What the command line says about all files.
struct CommonOptions {
  /// Its path is not used.
  SourceOptions source;
  /// Values of `--level`.
  std::vector<std::string> levels = {};
  std::optional<Size3> localSize = std::nullopt;
  /// The value of `-p`, which replaces the settings' `build`.
  std::string build = {};
};

/// An error of a member is one of the settings or of the database.
class Project {
public:
  explicit Project(CommonOptions options, llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files =
                                              llvm::vfs::getRealFileSystem())
      : includes(std::move(files)), options(std::move(options)) {}

  /// Those of the nearest folder above the file that has any; null if none has.
  llvm::Expected<const Settings *> settingsFor(llvm::StringRef path);
  /// The one that `-p` names, or else the file's settings; null if neither does.
  llvm::Expected<const Database *> databaseFor(llvm::StringRef path);

  /// Returns one unit for each of the file's variants. A command of the database that cannot be
  /// read gives one of the `errors` instead.
  llvm::Expected<std::vector<CheckUnit>> unitsOf(const std::string &path,
                                                 std::vector<Diagnostic> &errors);
  /// Returns the first, for a command that takes one variant.
  llvm::Expected<CheckUnit> firstUnitOf(const std::string &path);
  /// Returns the canonical paths of what the file may include in any variant.
  llvm::Expected<const std::set<std::string> &> headersOf(const std::string &path);

  /// Whether the extension, the settings or the database give the file a language.
  llvm::Expected<bool> isSource(llvm::StringRef path);
  llvm::Expected<bool> isExcluded(llvm::StringRef path);
  /// False if the file is known to be compiled on its own.
  llvm::Expected<bool> mayBeHeader(const std::string &path);

  /// The files whose contents or absence have decided the answers so far.
  std::set<std::string> consulted;

private:
  /// Null if the database has no command for the file.
  llvm::Expected<const Database::Entry *> entryFor(llvm::StringRef path);
  llvm::Expected<const Settings *> settingsIn(const std::string &folder);
  llvm::Expected<std::vector<Variant>> variantsOf(const std::string &path);

  Includes includes;
  CommonOptions options;
  std::vector<std::unique_ptr<Settings>> allSettings;
  std::map<std::string, const Settings *> byFolder;
  std::map<std::string, Database> databases;
  std::map<std::string, std::set<std::string>> headers;
};

} // namespace lanewise::project
