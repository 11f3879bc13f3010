// Random control-flow graphs, with a plan that makes every walk through them end.
//
// An edge that does not lead to a higher block is a back edge. Its target counts how often a lane
// has entered it, and only lower blocks reset that count. Either the back edge is closed once the
// count reaches a limit, or the target then leaves for a block past all its back edges.
#pragma once

#include "random/Random.h"

#include <optional>
#include <vector>

namespace lanewise::test {

struct GraphNode {
  /// Higher blocks. A block with no edge at all returns.
  std::vector<unsigned> forward;
  std::optional<unsigned> back;
  bool counts = false;
  /// The block has two forward edges, and must take the second at its limit.
  bool leavesAtLimit = false;
};

/// Block 0 is the entry, and every block can be reached.
std::vector<GraphNode> randomGraph(Random &random, unsigned size, bool irreducible);

} // namespace lanewise::test
