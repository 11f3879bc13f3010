// The report as JSON. docs/analyze.md has the schema, from which no released field may be removed.
#include "report/JsonStream.h"
#include "report/Writers.h"

using namespace llvm;

namespace lanewise::report {
namespace {

constexpr int schemaVersion = 1;

class JsonWriter {
public:
  JsonWriter(const Report &report, raw_ostream &out) : report(report), json(report, out) {}

  void write() {
    json.object([&] {
      json.attribute("version", schemaVersion);
      json.objects("functions", report.functions, [&](const auto &function) { write(function); });
    });
  }

private:
  void write(const FunctionReport &function) {
    json.attribute("name", function.name);
    json.attribute("kernel", function.isKernel);
    json.place(function.place);
    json.objects("lines", function.lines,
                 [&](const auto &entry) { write(entry.first, entry.second); });
    json.objects("steps", function.steps, [&](const ExplanationStep &step) { write(step); });
    if (function.simd)
      json.attributeObject("simd", [&] { write(*function.simd); });
  }

  void write(const SimdRemarks &simd) {
    json.attribute("processor", simd.processor);
    json.attribute("width", simd.width);
    json.attribute("reason", simd.reason);
    json.attribute("choices", json::Array(simd.choices));
    json.objects("remarks", simd.remarks, [&](const SimdRemark &remark) {
      json.attribute("file", remark.place.file);
      json.attribute("line", remark.place.line);
      json.attribute("kind", remark.kind);
      json.attribute("reason", remark.reason);
      json.attribute("fallback", remark.isFallback);
    });
  }

  void write(SourceLine place, const LineReport &line) {
    json.place(place);
    json.attribute("source", report.textAt(place));
    write(line.worst().verdict);
    json.attribute("why", line.worst().why);
    json.objects("facts", line.facts, [&](const LineFact &fact) { write(fact); });
  }

  void write(const Verdict &verdict) {
    json.attribute("verdict", wordFor(verdict.variation()));
    json.attribute("scope", wordFor(verdict.shape.scope));
    json.attribute("laneStride", verdict.shape.laneStride);
    json.attribute("idStride", json::Array(verdict.shape.idStride));
  }

  void write(const LineFact &fact) {
    json.attribute("kind", wordFor(fact.kind));
    json.attribute("column", fact.column);
    json.attribute("name", fact.name);
    write(fact.verdict);
    if (fact.pattern) {
      json.attribute("pattern", wordFor(*fact.pattern));
      write(fact.cost);
    }
    json.attribute("why", fact.why);
  }

  void write(const std::optional<AccessCost> &cost) {
    const json::Value null = nullptr;
    json.attribute("sectors", cost && !cost->isLocal ? cost->transactions : null);
    json.attribute("wavefronts", cost && cost->isLocal ? cost->transactions : null);
    json.attribute("fewest", cost ? cost->fewest : null);
  }

  void write(const ExplanationStep &step) {
    json.step(step);
    json.attribute("next", step.next);
  }

  const Report &report;
  JsonStream json;
};

} // namespace

void writeJson(const Report &report, raw_ostream &out) {
  JsonWriter(report, out).write();
  out << '\n';
}

} // namespace lanewise::report
