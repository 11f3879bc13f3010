#include "tools/cli/Watching.h"

#include "check/Formats.h"
#include "compiler/Profile.h"
#include "findings/Counts.h"
#include "findings/Rules.h"
#include "report/Writers.h"
#include "support/Files.h"
#include "tools/cli/Program.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace lanewise {
namespace {

using check::counted;

constexpr StringLiteral nothingRan =
    "no kernel was launched; only OpenCL programs that accept a device of type CPU, and CUDA "
    "programs that lanewise-nvcc has built, can be watched";

Error writeReport(StringRef path, function_ref<void(raw_ostream &)> write) {
  if (!path.empty())
    return writeFile(path, [&](raw_ostream &out) {
      write(out);
      return Error::success();
    });
  errs().enable_colors(errs().has_colors());
  write(errs());
  return Error::success();
}

void writeSummary(const findings::Results &results, raw_ostream &out) {
  out << "lanewise: " << counted(results.findings.size(), "finding") << " in " << results.launches
      << (results.launches == 1 ? " launch of " : " launches of ")
      << counted(results.kernels, "kernel") << '\n';
}

template <class Sink> json::Value asJson(Sink sink, const findings::Results &results) {
  for (const Diagnostic &each : concat<const Diagnostic>(results.findings, results.errors))
    sink.report(each);
  return sink.finish(results);
}

void printFindings(const findings::Results &results, StringRef format, raw_ostream &out) {
  if (format == "sarif") {
    out << formatv("{0:2}\n", asJson(check::SarifSink(findings::sanitizerRules()), results));
  } else if (format == "json") {
    json::Value report = asJson(check::JsonSink(), results);
    json::Object &fields = *report.getAsObject();
    fields.erase("files");
    fields.erase("functions");
    fields["launches"] = results.launches;
    fields["shadowBytes"] = results.shadowBytes;
    out << formatv("{0:2}\n", report);
  } else {
    for (const check::Finding &finding : results.findings)
      TextSink(out).report(finding);
    if (results.launches != 0)
      writeSummary(results, out);
    for (const Diagnostic &error : results.errors)
      TextSink(out).report(error);
  }
}

/// The driver lies beside this program in the build folder, and in a folder of libraries once
/// installed.
Expected<std::string> findDriver() {
  const std::string program = fs::getMainExecutable(nullptr, nullptr);
  for (const StringRef relative : {LANEWISE_BUILT_DRIVER, LANEWISE_INSTALLED_DRIVER}) {
    SmallString<128> path = sys::path::parent_path(program);
    sys::path::append(path, relative);
    if (fs::exists(path))
      return std::string(path);
  }
  return usageError("lanewise's OpenCL driver is missing; 'make build' builds it");
}

} // namespace

Expected<std::unique_ptr<Watching>> Watching::start(probe::Tool tool, unsigned subgroupSize,
                                                    unsigned width) {
  SmallString<128> folder;
  std::error_code problem = fs::createUniqueDirectory("lanewise", folder);
  if (!problem)
    problem = fs::make_absolute(folder);
  if (problem)
    return usageError("cannot make a temporary folder: " + problem.message());
  const bool profiles = tool == probe::Tool::Profiler;
  const unsigned lanes = subgroupSize != 0 ? subgroupSize
                         : profiles        ? warpSize
                                           : defaultSubgroupSize;
  auto watching = std::make_unique<Watching>();
  watching->watch = {{tool, lanes,
                      profiles     ? lanes
                      : width != 0 ? width
                                   : warpSize},
                     std::string(folder)};
  return watching;
}

Watching::~Watching() { std::ignore = fs::remove_directories(watch.folder); }

Expected<int> Watching::run(ArrayRef<std::string> command) const {
  Expected<std::string> driver = findDriver();
  if (!driver)
    return driver.takeError();
  if (Error error = writeFile(watch.folder + "/lanewise.icd", *driver + "\n"))
    return error;
  setenv(Watch::variable, watch.encode().c_str(), /*overwrite=*/1);
  // Khronos's loader takes a folder with or without the slash, but older ones need it.
  setenv("OCL_ICD_VENDORS", (watch.folder + "/").c_str(), /*overwrite=*/1);
  unsetenv("OCL_ICD_FILENAMES");
  // A program that PyOpenCL builds from its cache of binaries has no source text.
  setenv("PYOPENCL_NO_CACHE", "1", /*overwrite=*/0);
  return runProgram(command);
}

Expected<ExitStatus> Watching::writeFindings(const check::RuleLevels &levels, StringRef format,
                                             StringRef path) const {
  auto journals = monitor::readJournals(watch.folder);
  if (!journals)
    return journals.takeError();
  Expected<findings::Results> results = findings::collect(*journals, watch, levels);
  if (!results)
    return results.takeError();
  if (results->launches == 0)
    results->errors.emplace_back(SourceLocation(), nothingRan.str());
  if (Error error =
          writeReport(path, [&](raw_ostream &out) { printFindings(*results, format, out); }))
    return error;
  if (!path.empty()) {
    for (const Diagnostic &error : results->errors)
      TextSink(errs()).report(error);
    writeSummary(*results, errs());
  }
  return !results->findings.empty() ? ExitStatus::Findings
         : results->errors.empty()  ? ExitStatus::Fine
                                    : ExitStatus::BadInput;
}

Error Watching::writeProfile(StringRef title, StringRef format, StringRef path) const {
  auto journals = monitor::readJournals(watch.folder);
  if (!journals)
    return journals.takeError();
  if (journals->empty())
    return usageError(nothingRan);
  findings::KernelReader reader(watch);
  std::vector<findings::ObservedKernel> kernels;
  std::vector<report::CountedKernel> counts;
  for (const monitor::JournalContents &journal : *journals) {
    Expected<findings::ObservedKernel> kernel = reader.read(journal);
    if (!kernel)
      return kernel.takeError();
    counts.push_back(findings::countsOf(kernels.emplace_back(std::move(*kernel))));
  }
  Expected<report::Profile> profile = explainProfile(counts, title);
  if (!profile)
    return profile.takeError();
  return writeReport(path, [&](raw_ostream &out) {
    if (format == "html")
      report::writeHtml(*profile, out);
    else if (format == "json")
      report::writeJson(*profile, out);
    else
      report::writeText(*profile, out);
  });
}

Error checkCanWriteReport(StringRef path, ArrayRef<std::string> command) {
  if (path.empty() || isStream(path))
    return Error::success();
  if (Error error = checkInputsAreSpared(path, command))
    return error;
  const StringRef parent = sys::path::parent_path(path);
  const std::error_code problem = fs::is_directory(path)
                                      ? make_error_code(std::errc::is_a_directory)
                                      : fs::access(fs::exists(path) ? path
                                                   : parent.empty() ? "."
                                                                    : parent,
                                                   fs::AccessMode::Write);
  return problem ? errorAt({path.str()}, "cannot write: " + problem.message()) : Error::success();
}

} // namespace lanewise
