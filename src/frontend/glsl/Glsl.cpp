#include "frontend/glsl/Glsl.h"

#include "frontend/glsl/Glslang.h"
#include "frontend/glsl/Stages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace lanewise {
namespace {

std::optional<Stage> stageOfText(StringRef text) {
  SmallVector<StringRef, 2> pragma;
  if (text.contains("shader_stage") &&
      Regex("^[ \t]*#[ \t]*pragma[ \t]+shader_stage[ \t]*\\([ \t]*([a-z]+)", Regex::Newline)
          .match(text, &pragma))
    return stageNamed(pragma[1]);
  return text.contains("local_size_") ? std::optional(Stage::Compute) : std::nullopt;
}

StringRef withoutLeadingComments(StringRef text) {
  for (;;) {
    text = text.ltrim();
    if (text.consume_front("//"))
      text = text.split('\n').second;
    else if (text.consume_front("/*"))
      text = text.split("*/").second;
    else
      return text;
  }
}

struct VersionLine {
  /// Zero if the file has no `#version`.
  int number = 0;
  StringRef profile = {};
  /// The directive, without a comment after it.
  StringRef text = {};
};

VersionLine versionOf(StringRef text) {
  SmallVector<StringRef, 3> parts;
  VersionLine version;
  if (Regex("^#[ \t]*version[ \t]+([0-9]+)[ \t]*([a-z]*)")
          .match(withoutLeadingComments(text).split('\n').first, &parts) &&
      to_integer(parts[1], version.number, 10)) {
    version.text = parts[0];
    version.profile = parts[2];
  }
  return version;
}

GlslangJob openGLJob(Stage stage, int version, bool isES) {
  GlslangJob job{ShaderDialect::OpenGL, stage, version, isES};
  // glslang parses this function, but has no SPIR-V for it.
  if (stage == Stage::Vertex && !isES)
    job.preamble = "#define ftransform() (gl_ModelViewProjectionMatrix * gl_Vertex)\n";
  return job;
}

/// A source does not say which API it is for. These are the readings that its version allows.
SmallVector<GlslangJob, 3> readingsOf(const VersionLine &version, Stage stage) {
  using enum ShaderDialect;
  if (version.number == 0 && (stage == Stage::Vertex || stage == Stage::Fragment))
    return {{Vulkan, stage}, openGLJob(stage, 100, true), openGLJob(stage, 110, false)};
  if (version.number == 0)
    return {{Vulkan, stage}};
  const bool isES = version.profile == "es" || version.number == 100;
  const GlslangJob openGL = openGLJob(stage, version.number, isES);
  if (version.number < (isES ? 310 : 140) || version.profile == "compatibility")
    return {openGL};
  return {{Vulkan, stage, version.number, isES}, openGL};
}

/// Whether OpenGL's first error says more about a broken shader than an earlier reading's does: it
/// comes later in the same file, or the other only objects to a feature of OpenGL.
bool isBetter(const Diagnostic &openGL, const Diagnostic &earlier) {
  return StringRef(earlier.text).contains("not allowed when") ||
         (openGL.location.file == earlier.location.file &&
          openGL.location.line > earlier.location.line);
}

/// Gives the module of the first reading that compiles, or else the most telling errors.
Expected<std::string> compileFirst(const SourceInput &input, ArrayRef<GlslangJob> readings) {
  DiagnosticList best;
  for (const GlslangJob &job : readings) {
    DiagnosticList warnings, errors;
    Expected<std::string> module =
        runGlslang({input.text, input.flags, warnings, input.files}, job);
    if (module) {
      for (const Diagnostic &warning : warnings.diagnostics)
        input.warnings.report(warning);
      return module;
    }
    errors.reportErrors(module.takeError());
    if (best.diagnostics.empty() || isBetter(errors.diagnostics.front(), best.diagnostics.front()))
      best.diagnostics = std::move(errors.diagnostics);
  }
  Error all = Error::success();
  for (const Diagnostic &error : best.diagnostics)
    all = joinErrors(std::move(all), errorAt(error.location, error.text));
  return all;
}

} // namespace

Expected<std::string> compileGlsl(const SourceInput &input, std::optional<Stage> stage) {
  const StringRef path = input.text.getBufferIdentifier(), original = input.text.getBuffer();
  stage = stage ? stage : stageOfFile(path);
  stage = stage ? stage : stageOfText(original);
  if (!stage)
    return errorAt({path.str()}, "the stage is not known: give --stage, end the name in .comp, "
                                 ".frag or the like, or add '#pragma shader_stage(fragment)'");
  const VersionLine version = versionOf(original);
  std::string text = original.str();
  SmallVector<GlslangJob, 3> readings = readingsOf(version, *stage);
  // ES wants `#version` on the first line, but files often have a licence above it that their
  // loader drops. The directive is moved into the job then.
  if (const size_t start = version.text.data() - original.data();
      version.profile == "es" && original.take_front(start).contains('\n')) {
    text.replace(start, 1, "//");
    for (GlslangJob &job : readings)
      job.forcesVersion = true;
  }
  return compileFirst({{text, path}, input.flags, input.warnings, input.files}, readings);
}

} // namespace lanewise
