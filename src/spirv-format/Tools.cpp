#include "spirv-format/Tools.h"

#include "support/Diagnostic.h"

#include <spirv-tools/libspirv.hpp>

using namespace llvm;

namespace lanewise::spirv {
namespace {

spv_target_env rulesFor(Environment environment, Version version, const Capabilities &declared) {
  using enum spv::Capability;
  if (environment == Environment::Vulkan) {
    constexpr spv_target_env oldestWith[] = {
        SPV_ENV_VULKAN_1_0,           SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1,
        SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};
    // A module with Linkage is meant for a linker, and Vulkan's own rules would reject it.
    return declared.contains(Linkage) ? SPV_ENV_UNIVERSAL_1_6 : oldestWith[version.minor];
  }
  // The validator knows OpenCL up to 2.2, and without its extensions.
  const bool extended = version > Version{2} || declared.contains(Float16) ||
                        declared.contains(Int64Atomics) || declared.contains(ImageMipmap);
  return extended ? SPV_ENV_UNIVERSAL_1_6 : SPV_ENV_OPENCL_2_2;
}

/// The disassembler gives the version in a comment. Without one, it is the newest.
spv_target_env environmentOf(StringRef text) {
  constexpr spv_target_env versions[] = {SPV_ENV_UNIVERSAL_1_0, SPV_ENV_UNIVERSAL_1_1,
                                         SPV_ENV_UNIVERSAL_1_2, SPV_ENV_UNIVERSAL_1_3,
                                         SPV_ENV_UNIVERSAL_1_4, SPV_ENV_UNIVERSAL_1_5};
  StringRef stated = text.split("Op").first.split("; Version: 1.").second;
  size_t minor = 0;
  return stated.consumeInteger(10, minor) || minor >= std::size(versions) ? SPV_ENV_UNIVERSAL_1_6
                                                                          : versions[minor];
}

} // namespace

Expected<std::vector<uint32_t>> assembleText(StringRef text, StringRef name) {
  spvtools::SpirvTools tools(environmentOf(text));
  SourceLocation location{name.str()};
  std::string report = "the text is not SPIR-V assembly";
  tools.SetMessageConsumer(
      [&](spv_message_level_t, const char *, const spv_position_t &at, const char *message) {
        location = {name.str(), unsigned(at.line + 1), unsigned(at.column + 1)};
        report = StringRef(message).trim();
      });
  std::vector<uint32_t> words;
  if (!tools.Assemble(text.str(), &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS))
    return errorAt(location, report);
  return words;
}

std::string findInvalidity(ArrayRef<uint32_t> words, Environment environment, Version version,
                           const Capabilities &capabilities) {
  spvtools::SpirvTools tools(rulesFor(environment, version, capabilities));
  std::string report = "no reason given";
  tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                               const char *message) { report = StringRef(message).trim(); });
  spvtools::ValidatorOptions options;
  options.SetFriendlyNames(false);
  return tools.Validate(words.data(), words.size(), options) ? "" : report;
}

std::string disassemble(ArrayRef<uint32_t> words) {
  std::string text;
  spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_6)
      .Disassemble(words.data(), words.size(), &text,
                   SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
  return text;
}

} // namespace lanewise::spirv
