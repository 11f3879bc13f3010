#include "analysis/Slots.h"

#include "analysis/Model.h"
#include "analysis/SlotAccesses.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

constexpr VersionId uninitialized = 0, fromHost = 1;

/// If a slot's accesses would touch more cells than this on average, the slot is kept as one cell.
constexpr size_t cellsPerAccessLimit = 8;
/// Placing phis can take a walk of the function for each cell. So once blocks times cells exceeds
/// this, further slots are not followed.
constexpr size_t workLimit = size_t(1) << 22;

} // namespace

class SlotBuilder {
public:
  SlotBuilder(const Function &function, Slots &slots) : function(function), slots(slots) {}

  void add(const Value &slot, VersionId initial) {
    const auto accesses = finder.accessesTo(slot);
    if (!accesses || all_of(*accesses, [](const SlotAccess &access) { return access.writes; }))
      return;
    std::vector<int64_t> cuts{INT64_MIN, INT64_MAX};
    for (const SlotAccess &access : *accesses)
      if (access.bytes && !access.loan)
        cuts.insert(cuts.end(), {access.bytes->begin, access.bytes->end});
    sort(cuts);
    cuts.erase(unique(cuts), cuts.end());
    const auto cellsOf = [&](const SlotAccess &access) -> std::pair<unsigned, unsigned> {
      if (!access.bytes || cuts.size() == 2)
        return {0, cuts.size() - 1};
      return {upper_bound(cuts, access.bytes->begin) - cuts.begin() - 1,
              lower_bound(cuts, access.bytes->end) - cuts.begin()};
    };
    size_t touched = 0;
    for (const SlotAccess &access : *accesses)
      touched += access.loan ? 0 : cellsOf(access).second - cellsOf(access).first;
    if (touched > cellsPerAccessLimit * accesses->size())
      cuts = {INT64_MIN, INT64_MAX};
    if ((cells.size() + cuts.size()) * function.getMaxBlockNumber() > workLimit)
      return;

    const unsigned base = cells.size();
    for (const auto [begin, end] : zip(cuts, drop_begin(cuts)))
      cells.push_back({initial, {begin, end}});
    SmallPtrSet<const Instruction *, 8> writers;
    for (const SlotAccess &access : *accesses)
      if (access.writes && !access.type)
        writers.insert(access.instruction);
    for (const SlotAccess &access : *accesses) {
      // Another argument of the same call may change the slot while the callee reads it.
      if (access.loan && writers.contains(access.instruction))
        continue;
      const auto [first, end] = cellsOf(access);
      const bool fills = access.bytes && cuts.size() > 2;
      const bool isWhole = fills && access.type && end == first + 1;
      touches[access.instruction].push_back({base + first, base + end, access.writes, fills,
                                             isWhole, access.loan,
                                             access.bytes ? access.bytes->begin : 0});
      for (Cell &cell : MutableArrayRef(cells).slice(base + first, end - first)) {
        cell.isRead |= !access.writes;
        if (access.writes)
          cell.writers.push_back(const_cast<BasicBlock *>(access.instruction->getParent()));
        if (isWhole && cell.type.value_or(access.type) != access.type)
          cell.type = nullptr;
        else if (isWhole)
          cell.type = access.type;
      }
    }
  }

  /// Builds SSA form as Cytron et al. do: phis at iterated dominance frontiers, then renaming.
  void build() {
    if (cells.empty())
      return;
    slots.versions = {{CellVersion::Uninitialized}, {CellVersion::Argument}};
    DominatorTree dominators(const_cast<Function &>(function));
    placeMerges(dominators);
    // For each block on the path from the root, how many changes there were before it.
    SmallVector<size_t> marks;
    for (const DomTreeNode *node : depth_first(dominators.getRootNode())) {
      for (; marks.size() > node->getLevel(); marks.pop_back())
        for (; changes.size() > marks.back(); changes.pop_back())
          cells[changes.back().first].current = changes.back().second;
      marks.push_back(changes.size());
      rename(*node->getBlock());
    }
  }

private:
  struct Cell {
    VersionId current;
    Bytes bytes;
    bool isRead = false;
    std::optional<Type *> type = std::nullopt;
    SmallVector<BasicBlock *, 2> writers = {};
  };
  struct Touch {
    unsigned first, end;
    bool writes, fills, isWhole;
    const Use *loan;
    int64_t offset;
  };

  VersionId define(const Value &definer, unsigned cell, CellVersion version) {
    version.type = cells[cell].type.value_or(nullptr);
    slots.definitions[&definer].push_back(slots.versions.size());
    slots.versions.push_back(std::move(version));
    return slots.versions.size() - 1;
  }

  void placeMerges(DominatorTree &dominators) {
    ForwardIDFCalculator frontier(dominators);
    // Neighbouring cells are mostly written in the same blocks.
    SmallPtrSet<BasicBlock *, 8> lastWriters;
    SmallVector<BasicBlock *> blocks;
    for (const auto [index, cell] : enumerate(cells)) {
      if (!cell.isRead)
        continue;
      SmallPtrSet<BasicBlock *, 8> writers(cell.writers.begin(), cell.writers.end());
      if (writers != lastWriters) {
        lastWriters = std::move(writers);
        blocks.clear();
        frontier.setDefiningBlocks(lastWriters);
        frontier.calculate(blocks);
      }
      for (const BasicBlock *block : blocks)
        merges[block].emplace_back(index, define(*block, index, {CellVersion::Merged}));
    }
  }

  void set(unsigned cell, VersionId version) {
    changes.emplace_back(cell, std::exchange(cells[cell].current, version));
  }

  void rename(const BasicBlock &block) {
    for (const auto &[cell, version] : merges.lookup(&block))
      set(cell, version);
    for (const Instruction &instruction : block) {
      const auto found =
          instruction.mayReadOrWriteMemory() ? touches.find(&instruction) : touches.end();
      if (found == touches.end())
        continue;
      for (const Touch &touch : found->second)
        if (touch.loan)
          lend(touch);
        else if (!touch.writes)
          read(instruction, touch);
      for (const Touch &touch : found->second)
        if (touch.writes)
          write(instruction, touch);
    }
    for (const BasicBlock *next : successors(&block))
      for (const auto &[cell, version] : merges.lookup(next))
        slots.versions[version].incoming.emplace_back(&block, cells[cell].current);
  }

  bool isWhole(const Touch &touch) const { return touch.isWhole && *cells[touch.first].type; }

  void read(const Instruction &instruction, const Touch &touch) {
    Slots::Read &read = slots.reads[&instruction];
    read.isWhole = isWhole(touch);
    for (unsigned cell = touch.first; cell < touch.end; ++cell)
      read.versions.push_back(cells[cell].current);
  }

  void lend(const Touch &touch) {
    for (const Cell &cell : ArrayRef(cells).slice(touch.first, touch.end - touch.first))
      slots.loans[touch.loan].push_back(
          {std::max(cell.bytes.begin, touch.offset) - touch.offset,
           std::min(cell.bytes.end, touch.offset + lentBytes) - touch.offset, cell.current});
  }

  void write(const Instruction &instruction, const Touch &touch) {
    const CellVersion::Kind kind = isWhole(touch) ? CellVersion::Stored
                                   : touch.fills  ? CellVersion::Overwritten
                                                  : CellVersion::Updated;
    for (unsigned cell = touch.first; cell < touch.end; ++cell)
      if (cells[cell].isRead)
        set(cell, define(instruction, cell, {kind, nullptr, &instruction, cells[cell].current}));
  }

  const Function &function;
  Slots &slots;
  AccessFinder finder{function.getDataLayout()};
  std::vector<Cell> cells;
  DenseMap<const Instruction *, SmallVector<Touch, 1>> touches;
  DenseMap<const BasicBlock *, SmallVector<std::pair<unsigned, VersionId>>> merges;
  /// An undo log for the walk of the dominator tree: each cell that was set, and its old version.
  std::vector<std::pair<unsigned, VersionId>> changes;
};

Slots::Slots(const Function &function) {
  SlotBuilder builder(function, *this);
  for (const Argument &argument : function.args())
    if (argument.hasByValAttr() && isOnlyLaunched(function))
      builder.add(argument, fromHost);
  for (const Instruction &instruction : function.getEntryBlock())
    if (isa<AllocaInst>(instruction))
      builder.add(instruction, uninitialized);
  builder.build();
}

const Slots::Read *Slots::readBy(const Instruction &instruction) const {
  const auto found = reads.find(&instruction);
  return found == reads.end() ? nullptr : &found->second;
}

ArrayRef<Slots::Lent> Slots::lentBy(const Use &argument) const {
  const auto found = loans.find(&argument);
  if (found == loans.end())
    return {};
  return found->second;
}

ArrayRef<VersionId> Slots::definedBy(const Value &instructionOrBlock) const {
  const auto found = definitions.find(&instructionOrBlock);
  if (found == definitions.end())
    return {};
  return found->second;
}

} // namespace lanewise::uniformity
