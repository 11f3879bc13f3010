#include "runtime/Tiling.h"

#include "support/Assert.h"

using namespace llvm;

namespace lanewise {

Tiling::Tiling(const LaunchCode &code, const cpu::Box &box, unsigned threads)
    : code(code), lanes((code.whole ? code.whole : code.edge)->layout.lanes),
      begin(lanes.inOrder(box.begin)), end(lanes.inOrder(box.end)) {
  Size3 extent = lanes.inOrder(box.extent());
  begin[0] += code.margin;
  extent[0] -= code.margin;
  const uint64_t wanted = uint64_t(code.isBrief ? 1 : code.tile.forEachThread) * threads;
  const uint64_t vectorsInRow = divideCeil(extent[0], lanes.width);
  const uint64_t stepsInPlane = divideCeil(extent[1], lanes.rows);

  // For more tiles, they first get fewer rows, and only then shorter ones.
  uint64_t columns = divideCeil(vectorsInRow, std::max(code.tile.length / lanes.width, 1U));
  const uint64_t steps = std::clamp<uint64_t>(stepsInPlane * columns * extent[2] / wanted, 1,
                                              std::max(code.tile.rows / lanes.rows, 1U));
  const uint64_t bands = divideCeil(stepsInPlane, steps);
  columns = std::clamp(wanted / (bands * extent[2]), columns, vectorsInRow);
  length = divideCeil(vectorsInRow, columns) * lanes.width;
  rows = steps * lanes.rows;
  counts = {divideCeil(extent[0], length), bands, extent[2]};
}

void Tiling::run(const Size3 &tile, const uintptr_t *arguments, cpu::LaunchState &state,
                 void *scratch) const {
  const uint64_t left = begin[0] + tile[0] * length, right = std::min(left + length, end[0]);
  const uint64_t top = begin[1] + tile[1] * rows, bottom = std::min(top + rows, end[1]);
  Size3 id{};
  id[lanes.axes[2]] = begin[2] + tile[2];
  const auto call = [&](const LoadedCode *target, uint64_t from, uint64_t to, uint64_t row) {
    LANEWISE_ASSERT(target, "there is code for the edge if the launch has one");
    id[lanes.axes[0]] = from;
    id[lanes.axes[1]] = row;
    const unsigned width = target->layout.lanes.width;
    state.local[0] = to - from;
    state.vectors = (to - from + width - 1) >> countr_zero(width);
    target->function(arguments, &state, scratch, id[0], id[1], id[2]);
  };
  const uint64_t wholeRight = code.whole ? left + ((right - left) & -uint64_t(lanes.width)) : left;
  for (uint64_t row = top; row < bottom; row += lanes.rows) {
    const uint64_t next = std::min(row + lanes.rows, bottom);
    const uint64_t edge = next - row == lanes.rows ? wholeRight : left;
    for (uint64_t each = row; each < next && tile[0] == 0 && code.margin != 0; ++each)
      call(code.edge, left - code.margin, left, each);
    if (edge != left)
      call(code.whole, left, edge, row);
    for (uint64_t each = row; each < next && edge != right; ++each)
      call(code.edge, edge, right, each);
  }
}

} // namespace lanewise
