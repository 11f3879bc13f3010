#include "frontend/glsl/Glslang.h"

#include "spirv-format/Binary.h"
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "support/Stack.h"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <deque>
#include <set>

using namespace llvm;

namespace lanewise {
namespace {

constexpr size_t deepestInclude = 64;

EShLanguage languageOf(Stage stage) {
  // In the order of `Stage`.
  constexpr EShLanguage languages[] = {EShLangCompute,     EShLangCompute,        EShLangVertex,
                                       EShLangTessControl, EShLangTessEvaluation, EShLangGeometry,
                                       EShLangFragment,    EShLangTask,           EShLangMesh,
                                       EShLangRayGen,      EShLangIntersect,      EShLangAnyHit,
                                       EShLangClosestHit,  EShLangMiss,           EShLangCallable};
  static_assert(std::size(languages) == size_t(Stage::Callable) + 1);
  return languages[size_t(stage)];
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
/// HLSL numbers its registers b, t, u and s apart, so each of those classes gets its own range.
bool shiftBindings(glslang::TShader &shader, glslang::TProgram &program, bool isHlsl) {
  // Only the parser needed these, to accept a variable without a binding or a location.
  shader.setAutoMapBindings(false);
  shader.setAutoMapLocations(false);
  for (const int kind : seq<int>(glslang::EResCount))
    shader.setShiftBinding(glslang::TResourceType(kind), 1);
  if (isHlsl) {
    constexpr unsigned registers = 8192;
    shader.setHlslIoMapping(true);
    shader.setShiftBinding(glslang::EResTexture, 1 + registers);
    shader.setShiftBinding(glslang::EResUav, 1 + 2 * registers);
    shader.setShiftBinding(glslang::EResSampler, 1 + 3 * registers);
  }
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

/// glslang ignores this pragma, which many headers of HLSL rely on.
bool hasPragmaOnce(StringRef text) {
  return text.contains("once") &&
         Regex("^[ \t]*#[ \t]*pragma[ \t]+once", Regex::Newline).match(text);
}

/// `"NAME"` is looked for beside the file that includes it, and then, as `<NAME>` is, in `-I`.
class Includes final : public glslang::TShader::Includer {
public:
  explicit Includes(const SourceInput &input) : disk(*input.files) {
    for (StringRef flag : input.flags)
      if (flag.consume_front("-I"))
        folders.push_back(flag.str());
  }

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
    sys::path::append(path, sys::path::convert_to_slash(name, sys::path::Style::windows));
    const auto status = disk.status(path);
    if (!status || !status->isRegularFile())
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
      if (hasPragmaOnce(text) && !readOnce.insert(status->getUniqueID()).second)
        text = "";
    }
    return &results.emplace_back(path.empty() ? "" : aliasOf(path), text.data(), text.size(),
                                 nullptr);
  }

  vfs::FileSystem &disk;
  std::vector<std::string> folders;
  std::vector<std::unique_ptr<MemoryBuffer>> files;
  std::deque<IncludeResult> results;
  std::set<sys::fs::UniqueID> readOnce;
};

/// glslang stops at its first error, and then complains about what it has not read.
bool followsFromEarlierError(StringRef message) {
  return message.contains("extra tokens") || message.contains("missing #endif") ||
         message.contains("HLSL parsing failed") || message.rtrim().ends_with(": Expected");
}

/// A line of the log reads `ERROR: FILE:LINE: TEXT`. Gives the errors, and reports the warnings.
Error readLog(StringRef log, StringRef path, DiagnosticSink &warnings) {
  const Regex placed("^(.*):([0-9]+): +(.*)$");
  Error errors = Error::success();
  bool hasError = false;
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
    if (hasError ? followsFromEarlierError(line) : !isError && line.contains("#pragma once"))
      continue;
    hasError |= isError;
    if (isError)
      errors = joinErrors(std::move(errors), errorAt(location, line.trim()));
    else
      warnings.report({location, line.trim().str(), Severity::Warning});
  }
  return errors;
}

/// In OpenGL's core profile glslang declares `texture2D` and its kin, but cannot translate them.
EProfile profileOf(const GlslangJob &job) {
  if (job.isES)
    return EEsProfile;
  return job.dialect == ShaderDialect::OpenGL && job.version >= 150 ? ECompatibilityProfile
                                                                    : ENoProfile;
}

std::string macrosOf(ArrayRef<std::string> flags) {
  std::string text;
  for (StringRef flag : flags)
    if (flag.consume_front("-U"))
      text += ("#undef " + flag + "\n").str();
    else if (flag.consume_front("-D"))
      text += ("#define " + flag.split('=').first + " " +
               (flag.contains('=') ? flag.split('=').second : "1") + "\n")
                  .str();
  return text;
}

/// A shader that is ready to parse, with everything that glslang keeps pointers to.
struct PreparedShader {
  PreparedShader(const SourceInput &input, const GlslangJob &job)
      : shader(languageOf(job.stage)), includes(input),
        alias(aliasOf(input.text.getBufferIdentifier())), text(input.text.getBufferStart()),
        length(input.text.getBufferSize()) {
    using namespace glslang;
    const bool isHlsl = job.dialect == ShaderDialect::Hlsl;
    preamble = (isHlsl ? "" : "#extension GL_GOOGLE_include_directive : enable\n") +
               macrosOf(input.flags) + job.preamble;
    shader.setStringsWithLengthsAndNames(&text, &length, &name, 1);
    shader.setPreamble(preamble.c_str());
    shader.setAutoMapBindings(true);
    shader.setAutoMapLocations(true);
    // Told of no target, glslang parses by OpenGL's own rules, in every version and profile.
    if (job.dialect == ShaderDialect::OpenGL)
      return;
    shader.setEnvInput(isHlsl ? EShSourceHlsl : EShSourceGlsl, shader.getStage(), EShClientVulkan,
                       100);
    shader.setEnvClient(EShClientVulkan,
                        job.targetsVulkan13 ? EShTargetVulkan_1_3 : EShTargetVulkan_1_2);
    shader.setEnvTarget(EShTargetSpv, job.targetsVulkan13 ? EShTargetSpv_1_6 : EShTargetSpv_1_5);
    rules = EShMessages(rules | EShMsgSpvRules | EShMsgVulkanRules);
    if (!isHlsl)
      return;
    shader.setEntryPoint(job.entry.c_str());
    rules = EShMessages(rules | EShMsgReadHlsl | EShMsgHlslOffsets);
  }

  /// glslang builds its tables of builtins once for the process.
  struct Process {
    Process() { [[maybe_unused]] static const bool isReady = glslang::InitializeProcess(); }
  } process;
  glslang::TShader shader;
  Includes includes;
  EShMessages rules = EShMsgDebugInfo;
  std::string alias, preamble;
  const char *text, *name = alias.c_str();
  int length;
};

Expected<std::string> writeModule(const glslang::TIntermediate &tree, const std::string &path) {
  std::vector<unsigned> words;
  glslang::SpvOptions options;
  options.generateDebugInfo = true;
  spv::SpvBuildLogger logger;
  // glslang goes on without what it cannot translate, and may crash where the result is used.
  const bool hasEnded =
      runsWithoutFault([&] { glslang::GlslangToSpv(tree, words, &logger, &options); });
  const std::string log = logger.getAllMessages();
  for (StringRef line : split(log, '\n'))
    if (line.consume_front("Missing functionality: ") || line.consume_front("error: "))
      return errorAt({path}, "glslang cannot translate this to SPIR-V: " + line);
  if (!hasEnded)
    return errorAt({path}, "glslang crashed on this shader");
  // Without a target it leaves the version at 0, and writes the instructions of 1.0.
  words[1] = std::max<unsigned>(words[1], glslang::EShTargetSpv_1_0);
  std::string module(reinterpret_cast<const char *>(words.data()), 4 * words.size());
  Expected<spirv::Binary> parsed = spirv::parseBinary({module, path});
  if (!parsed)
    return parsed.takeError();
  restorePaths(module, *parsed);
  restoreBindings(module, *parsed);
  return module;
}

} // namespace

Expected<std::string> runGlslang(const SourceInput &input, const GlslangJob &job) {
  const std::string path = input.text.getBufferIdentifier().str();
  PreparedShader prepared(input, job);
  glslang::TShader &shader = prepared.shader;
  glslang::TProgram program;
  program.addShader(&shader);
  const EProfile profile = profileOf(job);
  bool isValid = false;
  // The parser of HLSL crashes on some mistakes, which an editor sees all the time.
  const bool hasEnded = runsWithoutFault([&] {
    isValid = shader.parse(GetDefaultResources(), job.version, profile,
                           job.forcesVersion || profile == ECompatibilityProfile, false,
                           prepared.rules, prepared.includes) &&
              program.link(prepared.rules) &&
              shiftBindings(shader, program, job.dialect == ShaderDialect::Hlsl);
  });
  const std::string log = std::string(shader.getInfoLog()) + program.getInfoLog();
  // The older target comes first, because the newer one changes what `discard` becomes.
  if (!job.targetsVulkan13 && StringRef(log).contains("current targeted SPIR-V version")) {
    GlslangJob newer = job;
    newer.targetsVulkan13 = true;
    return runGlslang(input, newer);
  }
  if (Error error = readLog(log, path, input.warnings))
    return error;
  if (!isValid)
    return errorAt({path},
                   hasEnded ? "glslang refuses the shader" : "glslang crashed on this shader");
  return writeModule(*program.getIntermediate(shader.getStage()), path);
}

Expected<std::string> preprocessHlsl(const SourceInput &input) {
  const GlslangJob job{ShaderDialect::Hlsl, Stage::Compute};
  PreparedShader prepared(input, job);
  std::string text;
  prepared.shader.preprocess(GetDefaultResources(), job.version, ENoProfile, false, false,
                             prepared.rules, &text, prepared.includes);
  // The compilation that follows gives the same warnings.
  DiagnosticList ignored;
  if (Error error =
          readLog(prepared.shader.getInfoLog(), input.text.getBufferIdentifier(), ignored))
    return error;
  return text;
}

} // namespace lanewise
