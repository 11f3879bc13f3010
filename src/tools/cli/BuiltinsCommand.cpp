// `lanewise builtins`: prints the builtin table.
#include "ir/OperandRules.h"
#include "support/Files.h"
#include "tools/cli/Command.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr std::array kindNames = {
    "query",   "pointer", "synchronization", "subgroup", "elementwise", "geometric", "output",
    "service", "stage",   "image",           "marker",   "probe",       "listed"};
static_assert(kindNames.size() == size_t(BuiltinKind::Listed) + 1);

constexpr StringLiteral legend =
    "Kernel IR calls a row as lw.NAME, followed by its type if it has one: lw.sin.v4f32.\n"
    "A row marked (listed) has no call. Errors are OpenCL's limits for f32, in ULP.\n";

bool hasUlpLimit(const Builtin &entry) { return entry.isPure() && entry.ulp != anyUlp; }

void printText(raw_ostream &out, const Builtin &entry) {
  out << '\n' << entry.name << (entry.kind == BuiltinKind::Listed ? " (listed)" : "") << '\n';
  out << "  " << describeOperands(entry) << '\n';
  if (entry.opencl)
    out << formatv("  OpenCL.std: {0} ({1})\n", entry.opencl.name, entry.opencl.number);
  if (entry.glsl)
    out << formatv("  GLSL.std.450: {0} ({1})\n", entry.glsl.name, entry.glsl.number);
  out << (entry.touchesMemory ? "  touches memory" : "  no memory effect")
      << (entry.speculatable ? ", speculatable" : ", not speculatable")
      << (entry.convergence != Scope::None ? ", convergent" : "");
  if (hasUlpLimit(entry))
    out << (entry.ulp == 0 ? ", exact or correctly rounded" : ", within ");
  if (hasUlpLimit(entry) && entry.ulp != 0)
    out << format("%g ULP", entry.ulp);
  out << '\n';
  if (!entry.poison.empty())
    out << "  poison if " << entry.poison << '\n';
}

void printJson(json::OStream &out, const Builtin &entry) {
  const auto textOrNull = [](StringRef text) { return text.empty() ? json::Value(nullptr) : text; };
  out.object([&] {
    out.attribute("name", entry.name);
    out.attribute("kind", kindNames[size_t(entry.kind)]);
    out.attribute("operands", describeOperands(entry));
    out.attribute("opencl", textOrNull(entry.opencl.name));
    out.attribute("glsl", textOrNull(entry.glsl.name));
    out.attribute("touches_memory", entry.touchesMemory);
    out.attribute("speculatable", entry.speculatable);
    out.attribute("convergent", entry.convergence != Scope::None);
    out.attribute("poison", textOrNull(entry.poison));
    out.attribute("ulp", hasUlpLimit(entry) ? json::Value(entry.ulp) : nullptr);
  });
}

class BuiltinsCommand final : public Command {
public:
  void declare(Flags &flags) override {
    flags.choice("--format", form, {"text", "json"}, "The form of the list");
    flags.example("lanewise builtins --format json");
  }

  Expected<ExitStatus> run() override {
    if (Error error = writeFile("-", [&](raw_ostream &out) {
          print(out);
          return Error::success();
        }))
      return error;
    return ExitStatus::Fine;
  }

private:
  void print(raw_ostream &out) const {
    if (form == "text") {
      out << legend;
      for (const Builtin &entry : builtinTable())
        printText(out, entry);
      return;
    }
    json::OStream stream(out, 2);
    stream.array([&] {
      for (const Builtin &entry : builtinTable())
        printJson(stream, entry);
    });
    out << '\n';
  }

  std::string form = "text";
};

} // namespace

std::unique_ptr<Command> makeBuiltinsCommand() { return std::make_unique<BuiltinsCommand>(); }

} // namespace lanewise
