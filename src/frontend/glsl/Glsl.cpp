#include "frontend/glsl/Glsl.h"

#include "spirv-format/Binary.h"
#include "support/Diagnostic.h"
#include "support/Files.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <deque>

using namespace llvm;

namespace lanewise {
namespace {

struct StageInfo {
  StringLiteral extension;
  /// As in `#pragma shader_stage(NAME)`.
  StringLiteral name;
  EShLanguage language;
};

constexpr StageInfo stages[] = {{".comp", "compute", EShLangCompute},
                                {".vert", "vertex", EShLangVertex},
                                {".tesc", "tesscontrol", EShLangTessControl},
                                {".tese", "tesseval", EShLangTessEvaluation},
                                {".geom", "geometry", EShLangGeometry},
                                {".frag", "fragment", EShLangFragment},
                                {".task", "task", EShLangTask},
                                {".mesh", "mesh", EShLangMesh},
                                {".rgen", "raygen", EShLangRayGen},
                                {".rint", "intersect", EShLangIntersect},
                                {".rahit", "anyhit", EShLangAnyHit},
                                {".rchit", "closest", EShLangClosestHit},
                                {".rmiss", "miss", EShLangMiss},
                                {".rcall", "callable", EShLangCallable}};

constexpr int defaultVersion = 450;
constexpr size_t deepestInclude = 64;

std::optional<EShLanguage> stageOf(StringRef path, StringRef text) {
  const std::string lower = path.lower();
  StringRef name = lower;
  name.consume_back(".glsl");
  SmallVector<StringRef, 2> pragma;
  Regex("^[ \t]*#[ \t]*pragma[ \t]+shader_stage[ \t]*\\([ \t]*([a-z]+)", Regex::Newline)
      .match(text, &pragma);
  for (const StageInfo &entry : stages)
    if (name.ends_with(entry.extension))
      return entry.language;
  for (const StageInfo &entry : stages)
    if (!pragma.empty() && pragma[1] == entry.name)
      return entry.language;
  return text.contains("local_size_") ? std::optional(EShLangCompute) : std::nullopt;
}

/// glslang 12 corrupts non-ASCII bytes in the strings that it emits. So it is given each path in
/// hexadecimal, and `restorePaths` patches the real one back in.
constexpr StringLiteral aliasPrefix = "lanewise-file-";

std::string aliasOf(StringRef path) { return aliasPrefix.str() + toHex(path); }

std::string pathOf(StringRef alias) {
  std::string path;
  return alias.starts_with(aliasPrefix) && tryGetFromHex(alias.drop_front(aliasPrefix.size()), path)
             ? path
             : alias.str();
}

/// Overwrites each alias in place. The path is shorter, and the bytes after its terminator are
/// ignored.
void restorePaths(std::string &module, const spirv::Binary &parsed) {
  for (spirv::Statement statement : parsed.statements)
    if (statement.op == spv::Op::OpString) {
      const std::string text = spirv::consumeText(statement.operands), path = pathOf(text);
      if (path != text)
        module.replace(4 * (size_t(statement.offset) + 2), path.size() + 1, path + '\0');
    }
}

/// glslang writes the binding 0 for each descriptor that states none, which would make them all
/// one. So the stated bindings are raised by one, and `restoreBindings` tells the two cases apart.
bool shiftBindings(glslang::TShader &shader, glslang::TProgram &program) {
  // Only the parser needed these, to accept a variable without a binding or a location.
  shader.setAutoMapBindings(false);
  shader.setAutoMapLocations(false);
  for (const int kind : seq<int>(glslang::EResCount))
    shader.setShiftBinding(glslang::TResourceType(kind), 1);
  return program.mapIO();
}

/// Undoes `shiftBindings`. A 0 wraps to UINT32_MAX, which the SPIR-V reader takes for no binding.
void restoreBindings(std::string &module, const spirv::Binary &parsed) {
  for (const spirv::Statement &statement : parsed.statements)
    if (statement.op == spv::Op::OpDecorate &&
        spv::Decoration(statement.operands[1]) == spv::Decoration::Binding)
      support::endian::write32(&module[4 * (size_t(statement.offset) + 3)],
                               statement.operands[2] - 1, endianness::native);
}

/// `"NAME"` is looked for beside the file that includes it, and then, as `<NAME>` is, in `-I`.
class Includes final : public glslang::TShader::Includer {
public:
  explicit Includes(vfs::FileSystem &disk) : disk(disk) {}

  std::vector<std::string> folders;

  IncludeResult *includeLocal(const char *name, const char *includer, size_t depth) override {
    return open(sys::path::parent_path(pathOf(includer)), name, depth);
  }

  IncludeResult *includeSystem(const char *name, const char *, size_t depth) override {
    for (const std::string &folder : folders)
      if (IncludeResult *result = open(folder, name, depth))
        return result;
    return nullptr;
  }

  void releaseInclude(IncludeResult *) override {}

private:
  /// A result without a name is a failure, and its text the reason.
  IncludeResult *open(StringRef folder, StringRef name, size_t depth) {
    SmallString<128> path(sys::path::is_absolute(name) ? "" : folder);
    sys::path::append(path, name);
    if (!sys::fs::is_regular_file(path))
      return nullptr;
    auto file = disk.getBufferForFile(path, -1, true, false, /*IsText=*/true);
    StringRef text;
    if (!file) {
      text = "the file cannot be read";
      path.clear();
    } else if (depth > deepestInclude) {
      text = "includes are nested too deeply";
      path.clear();
    } else {
      text = files.emplace_back(withLineFeeds(**file))->getBuffer();
      text.consume_front("\xef\xbb\xbf");
    }
    return &results.emplace_back(path.empty() ? "" : aliasOf(path), text.data(), text.size(),
                                 nullptr);
  }

  vfs::FileSystem &disk;
  std::vector<std::unique_ptr<MemoryBuffer>> files;
  std::deque<IncludeResult> results;
};

/// A line of the log reads `ERROR: FILE:LINE: TEXT`. Gives the errors, and reports the warnings.
Error readLog(StringRef log, StringRef path, DiagnosticSink &warnings) {
  const Regex placed("^(.*):([0-9]+): +(.*)$");
  Error errors = Error::success();
  for (StringRef line : split(log, '\n')) {
    const bool isError = line.consume_front("ERROR: ");
    if ((!isError && !line.consume_front("WARNING: ")) || line.contains("compilation errors") ||
        line.contains("compilation terminated"))
      continue;
    SourceLocation location{path.str()};
    if (SmallVector<StringRef, 4> parts; placed.match(line, &parts)) {
      location = {pathOf(parts[1]), 0};
      to_integer(parts[2], location.line, 10);
      line = parts[3];
    }
    line.consume_front("'' : ");
    if (isError)
      errors = joinErrors(std::move(errors), errorAt(location, line.trim()));
    else
      warnings.report({location, line.trim().str(), Severity::Warning});
  }
  return errors;
}

} // namespace

Expected<std::string> compileGlsl(const SourceInput &input) {
  const MemoryBufferRef source = input.text;
  const std::string path = source.getBufferIdentifier().str();
  const std::optional<EShLanguage> stage = stageOf(path, source.getBuffer());
  if (!stage)
    return errorAt({path}, "the stage is not known: end the name in .comp, .frag or the like, or "
                           "add '#pragma shader_stage(fragment)'");
  Includes includes(*input.files);
  std::string preamble = "#extension GL_GOOGLE_include_directive : enable\n";
  for (StringRef flag : input.flags) {
    if (flag.consume_front("-I"))
      includes.folders.push_back(flag.str());
    else if (flag.consume_front("-U"))
      preamble += ("#undef " + flag + "\n").str();
    else if (flag.consume_front("-D"))
      preamble += ("#define " + flag.split('=').first + " " +
                   (flag.contains('=') ? flag.split('=').second : "1") + "\n")
                      .str();
  }

  // glslang builds its tables of builtins once for the process.
  [[maybe_unused]] static const bool isReady = glslang::InitializeProcess();
  glslang::TShader shader(*stage);
  const std::string alias = aliasOf(path);
  const char *text = source.getBufferStart(), *name = alias.c_str();
  const int length = source.getBufferSize();
  shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, *stage, glslang::EShClientVulkan, 100);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  shader.setAutoMapBindings(true);
  shader.setAutoMapLocations(true);
  const auto rules = EShMessages(EShMsgSpvRules | EShMsgVulkanRules | EShMsgDebugInfo);
  glslang::TProgram program;
  program.addShader(&shader);
  const bool isValid =
      shader.parse(GetDefaultResources(), defaultVersion, false, rules, includes) &&
      program.link(rules) && shiftBindings(shader, program);
  if (Error error =
          readLog(std::string(shader.getInfoLog()) + program.getInfoLog(), path, input.warnings))
    return error;
  if (!isValid)
    return errorAt({path}, "glslang refuses the shader");

  std::vector<unsigned> words;
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  spv::SpvBuildLogger logger;
  glslang::GlslangToSpv(*program.getIntermediate(*stage), words, &logger, &options);
  // glslang goes on without what it cannot translate.
  const std::string log = logger.getAllMessages();
  for (StringRef line : split(log, '\n'))
    if (line.consume_front("Missing functionality: ") || line.consume_front("error: "))
      return errorAt({path}, "glslang cannot translate this to SPIR-V: " + line);
  std::string module(reinterpret_cast<const char *>(words.data()), 4 * words.size());
  Expected<spirv::Binary> parsed = spirv::parseBinary({module, path});
  if (!parsed)
    return parsed.takeError();
  restorePaths(module, *parsed);
  restoreBindings(module, *parsed);
  return module;
}

} // namespace lanewise
