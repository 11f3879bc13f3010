#include "frontend/glsl/Stages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise {
namespace {

struct StageSpelling {
  StringLiteral extension, name;
  Stage stage;
};

constexpr StageSpelling spellings[] = {{"comp", "compute", Stage::Compute},
                                       {"vert", "vertex", Stage::Vertex},
                                       {"tesc", "tesscontrol", Stage::TessellationControl},
                                       {"tese", "tesseval", Stage::TessellationEvaluation},
                                       {"geom", "geometry", Stage::Geometry},
                                       {"frag", "fragment", Stage::Fragment},
                                       {"task", "task", Stage::Task},
                                       {"mesh", "mesh", Stage::Mesh},
                                       {"rgen", "raygen", Stage::RayGeneration},
                                       {"rint", "intersect", Stage::Intersection},
                                       {"rahit", "anyhit", Stage::AnyHit},
                                       {"rchit", "closest", Stage::ClosestHit},
                                       {"rmiss", "miss", Stage::Miss},
                                       {"rcall", "callable", Stage::Callable}};

} // namespace

std::optional<Stage> stageNamed(StringRef name) {
  for (const StageSpelling &entry : spellings)
    if (name == entry.extension || name == entry.name)
      return entry.stage;
  return std::nullopt;
}

std::string stageNames() {
  return join(map_range(spellings, [](const StageSpelling &entry) { return entry.extension; }),
              ", ");
}

std::optional<Stage> stageOfFile(StringRef path) {
  const std::string lower = path.lower();
  StringRef name = lower;
  if (!name.consume_back(".glsl"))
    name.consume_back(".hlsl");
  for (const StageSpelling &entry : spellings)
    if (sys::path::extension(name).substr(1) == entry.extension)
      return entry.stage;
  return std::nullopt;
}

} // namespace lanewise
