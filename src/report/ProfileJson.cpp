// The profile as JSON. docs/profile.md has the schema, from which no released field may be removed.
#include "report/JsonStream.h"
#include "report/Writers.h"

using namespace llvm;

namespace lanewise::report {
namespace {

constexpr int schemaVersion = 1;

class ProfileJsonWriter {
public:
  ProfileJsonWriter(const Profile &profile, raw_ostream &out)
      : profile(profile), json(profile, out) {}

  void write() {
    json.object([&] {
      json.attribute("version", schemaVersion);
      json.objects("kernels", profile.kernels, [&](const KernelProfile &kernel) { write(kernel); });
    });
  }

private:
  void write(const KernelProfile &kernel) {
    json.attribute("name", kernel.name);
    json.place(kernel.place);
    json.attribute("launches", kernel.launches);
    json.attribute("subgroupSize", kernel.subgroupSize);
    json.objects("lines", kernel.lines,
                 [&](const auto &entry) { write(kernel, entry.first, entry.second); });
  }

  void write(const KernelProfile &kernel, SourceLine place, const ProfiledLine &line) {
    json.place(place);
    json.attribute("source", profile.textAt(place));
    json.attribute("executions", line.lanes.executions);
    json.attribute("activeLanes", line.lanes.share());
    json.objects("branches", line.branches, [&](const auto &entry) {
      json.attribute("column", entry.first);
      json.attribute("executions", entry.second.executions);
      json.attribute("divergent", entry.second.divergent);
    });
    json.objects("accesses", line.accesses, [&](const ProfiledAccess &access) { write(access); });
    json.attribute("rank", line.rank);
    json.objects("causes", line.wastes, [&](const Waste &waste) { write(kernel, line, waste); });
  }

  void write(const ProfiledAccess &access) {
    const bool isLocal = access.space == LocalSpace;
    json.attribute("kind", wordFor(access.kind));
    json.attribute("space", wordFor(access.space));
    json.attribute("name", access.name);
    json.attribute("requests", access.counts.requests);
    json.attribute(isLocal ? "wavefronts" : "sectors", access.counts.transactions);
    json.attribute("fewest", access.counts.fewest);
  }

  void write(const KernelProfile &kernel, const ProfiledLine &line, const Waste &waste) {
    json.attribute("kind", wordFor(waste.kind));
    json.attribute("waste", waste.amount);
    json.attribute("access", waste.access);
    json.attribute("text", sentenceOn(line, waste));
    json.attributeArray("steps", [&] {
      for (std::optional<unsigned> step = waste.why; step; step = kernel.steps[*step].next)
        json.object([&] { json.step(kernel.steps[*step]); });
    });
  }

  const Profile &profile;
  JsonStream json;
};

} // namespace

void writeJson(const Profile &profile, raw_ostream &out) {
  ProfileJsonWriter(profile, out).write();
  out << '\n';
}

} // namespace lanewise::report
