#include "project/Settings.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using testing::ElementsAre, testing::HasSubstr, testing::StartsWith;

namespace lanewise::project {
namespace {

/// The flags of each variant of the file, or else the error.
std::vector<std::string> flagsUnder(const std::string &yaml, StringRef file = "src/a.comp") {
  Expected<Settings> settings = Settings::parse(yaml, "/repo/s.yaml");
  if (!settings)
    return {toString(settings.takeError())};
  Expected<std::vector<Variant>> variants = settings->variantsOf(("/repo/" + file).str());
  if (!variants)
    return {toString(variants.takeError())};
  std::vector<std::string> flags;
  for (const Variant &variant : *variants)
    flags.push_back(join(variant.flags, " "));
  return flags;
}

TEST(Settings, ExpandsNestedChoices) {
  EXPECT_THAT(flagsUnder(""), ElementsAre(""));
  EXPECT_THAT(flagsUnder("product: [[A, B C=1], [{spec: {0: 8}, variants: [D, '']}]]"),
              ElementsAre("-DA -spec=0=8 -DD", "-DA -spec=0=8", "-DB -DC=1 -spec=0=8 -DD",
                          "-DB -DC=1 -spec=0=8"));
  EXPECT_THAT(
      flagsUnder("defines: [T=unsigned int, 'F(x)=x']\nstage: frag\nentry: go\narch: sm_70"),
      ElementsAre("-DT=unsigned int -DF(x)=x -stage=frag -entry=go -arch=sm_70"));
}

TEST(Settings, LetsALaterSectionWin) {
  EXPECT_THAT(flagsUnder("defines: A=1 B=1\nincludes: all\nspec: {0: 1, 1: 1}\nfiles:\n"
                         "- {match: src, defines: A=2, includes: own, spec: {0: 2}}"),
              ElementsAre("-DB=1 -spec=1=1 -DA=2 -I/repo/own -spec=0=2 -I/repo/all"));
}

TEST(Settings, MergesMaps) {
  const std::string anchors = "anchors: [&a {defines: A, entry: a}, &b {entry: b, arch: sm_70}]\n";
  EXPECT_THAT(flagsUnder(anchors + "files: [{match: src, <<: *a, entry: own}]"),
              ElementsAre("-entry=own -DA"));
  EXPECT_THAT(flagsUnder(anchors + "<<: [*a, *b]"), ElementsAre("-DA -entry=a -arch=sm_70"));
  EXPECT_THAT(flagsUnder("<<: a"), ElementsAre(HasSubstr("1:5: error: '<<' takes a map")));
}

TEST(Settings, MatchesNamesPathsAndFolders) {
  const auto covers = [](const std::string &pattern, StringRef file) {
    return flagsUnder("files: [{match: '" + pattern + "', defines: X}]", file).front() == "-DX";
  };
  for (const char *pattern : {"*.comp", "a.*", "src", "src/", "./src/*.comp", "/src",
                              "src/**/a.comp", "**/a.comp", "*.{vert,comp}", "[ab].comp"})
    EXPECT_TRUE(covers(pattern, "src/a.comp")) << pattern;
  for (const char *pattern : {"*.vert", "/a.comp", "rc", "s*.comp", "lib/*.comp"})
    EXPECT_FALSE(covers(pattern, "src/a.comp")) << pattern;
  EXPECT_TRUE(covers("src/**/a.comp", "src/x/y/a.comp"));
}

TEST(Settings, PlacesEachMistake) {
  const std::pair<const char *, const char *> mistakes[] = {
      {"\ndefine: A", "2:1: error: 'define' is not a setting here; did you mean 'defines'?"},
      {"files:\n  - match: a\n    build: b", "3:5: error: 'build' is not a setting here"},
      {"files:\n  - defines: A", "2:5: error: an item of 'files' needs 'match'"},
      {"files:\n  - match: *.comp", "2:12: error: no anchor is named '.comp'; a pattern that"},
      {"files: {match: a}", "1:9: error: a list must be here"},
      {"exclude: '[a'", "1:10: error: '[a': invalid glob"},
      {"language: c", "1:11: error: 'c' is not one of cl, "},
      {"stage: [vert]", "1:9: error: one value must be here"},
      {"entry:", "1:1: error: one value must be here"},
      {"arch: 80", "1:7: error: '80' is not an architecture"},
      {"std: c++98", "1:6: error: 'c++98' is not one of"},
      {"local: 0", "1:8: error: one to three positive numbers"},
      {"local: [64, 64, 64]", "1:9: error: the size is past the limit of 4096"},
      {"spec: {0: wide}", "1:11: error: a number, true or false"},
      {"levels: {barrier: off}", "1:10: error: 'barrier' is not one of all, "},
      {"levels: {all: no}", "1:15: error: 'no' is not one of error, warning, off"},
      {"defines: -DA", "1:10: error: '-DA' is not NAME or NAME=VALUE"},
      {"defines: {A: [1, 2]}", "1:15: error: one value must be here; several go under 'product'"},
      {"variants: []", "1:1: error: the list is empty"},
      {"local: 1\nlocal: 2", "2:1: error: 'local' is given twice"},
      {"local: 1\n---\nlocal: 2", "3:1: error: the file has a second YAML document"},
      {"- a", "1:1: error: the settings must have the form"},
      {"local: 1\n  std: 2", "2:6: error: this is not valid YAML"}};
  for (const auto &[yaml, message] : mistakes)
    EXPECT_THAT(flagsUnder(yaml), ElementsAre(StartsWith(std::string("/repo/s.yaml:") + message)));
}

TEST(Settings, RefusesWhatIsPastALimit) {
  const auto product = [](char name, unsigned macros) {
    std::string text = "product: {";
    for (unsigned index = 0; index < macros; ++index)
      text += name + utostr(index) + ": [0, 1], ";
    return text + "}";
  };
  EXPECT_EQ(flagsUnder(product('A', 12)).size(), variantLimit);
  const auto tooMany = ElementsAre(HasSubstr("8192 variants, past the limit of 4096"));
  EXPECT_THAT(flagsUnder(product('A', 40)), tooMany);
  EXPECT_THAT(flagsUnder(product('A', 7) + "\nfiles: [{match: src, " + product('B', 6) + "}]"),
              tooMany);
  EXPECT_THAT(flagsUnder("variants: " + std::string(5000, '[')),
              ElementsAre(HasSubstr("nest past the limit of 64")));
  std::string doubling = "anchors:\n- &a0 [A, A]\n";
  for (unsigned level = 1; level < 40; ++level)
    doubling += formatv("- &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  EXPECT_THAT(flagsUnder(doubling), ElementsAre(HasSubstr("past the limit of 200000 values")));
}

} // namespace
} // namespace lanewise::project
