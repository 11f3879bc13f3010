// Tells the race detector and the profile's counts what a subgroup does.
#include "exec/interp/Requests.h"
#include "exec/interp/Subgroup.h"
#include "ir/MemoryOrder.h"
#include "ir/WorkGroup.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

bool hasLine(const DILocation *location) { return location && location->getLine() != 0; }

Counts::key_type lineOf(const DILocation &location) {
  return {location.getFilename().str(), location.getLine()};
}

/// For the load that clang makes of a whole vector in `p->x` or `p->zy`, the components that the
/// source reads. Empty for any other instruction.
std::set<uint64_t> componentsNamedBy(const Instruction &load) {
  const auto *type = dyn_cast<FixedVectorType>(load.getType());
  std::set<uint64_t> named;
  if (!isa<LoadInst>(load) || !type || type->getScalarSizeInBits() < 8 || !load.hasOneUse())
    return named;
  const Instruction *user = load.user_back();
  if (isa<ExtractElementInst>(user) && isa<ConstantInt>(user->getOperand(1)))
    named.insert(cast<ConstantInt>(user->getOperand(1))->getLimitedValue());
  if (isa<ShuffleVectorInst>(user) && isa<UndefValue>(user->getOperand(1)))
    for (const int index : cast<ShuffleVectorInst>(user)->getShuffleMask())
      named.insert(index);
  named.erase(named.lower_bound(type->getNumElements()), named.end());
  return named;
}

} // namespace

/// The place of the current instruction or, if that has no line, of the nearest call that has one.
const DILocation *Subgroup::nearestLine() const {
  for (const CallFrame &frame : reverse(frames))
    for (const DILocation *location = frame.current().instruction().getDebugLoc(); location;
         location = location->getInlinedAt())
      if (hasLine(location))
        return location;
  return nullptr;
}

Accesses Subgroup::accessesIn(const DecodedInstruction &decoded, unsigned lane) {
  return accessesOf(decoded.instruction(),
                    [&](unsigned index) { return operandOf(decoded, index).at(lane).number(); });
}

void Subgroup::noteAccesses(const DecodedInstruction &decoded, unsigned lane,
                            ArrayRef<Access> accesses) {
  const Instruction &instruction = decoded.instruction();
  if (all_of(accesses, [&](const Access &access) {
        return context.memory.spaceAt(access.address) == PrivateSpace;
      }))
    return;
  RaceDetector::Accessor accessor{workItem(lane), itemName(globalId(lane)), &instruction,
                                  locationOf(decoded)};
  if (const DILocation *line = nearestLine())
    accessor.location = {line->getFilename().str(), line->getLine(), line->getColumn()};
  accessor.hasFailed =
      isa<AtomicCmpXchgInst>(instruction) && resultOf(decoded).at(lane, 1).bits.isZero();
  const std::set<uint64_t> named = componentsNamedBy(instruction);
  for (const uint64_t index : named) {
    Access part = accesses.front();
    part.size = instruction.getType()->getScalarSizeInBits() / 8;
    part.address += index * part.size;
    context.races->note(accessor, part);
  }
  for (const Access &access : named.empty() ? accesses : ArrayRef<Access>())
    context.races->note(accessor, access);
}

/// Call this after a lane has run an instruction that involves no other lanes.
void Subgroup::noteEffects(const DecodedInstruction &decoded, unsigned lane) {
  const Instruction &instruction = decoded.instruction();
  HappensBefore &order = context.races->order;
  const bool isWide = !hasGroupScope(instruction);
  if (accessesMemory(instruction))
    noteAccesses(decoded, lane, accessesIn(decoded, lane));
  else if (decoded.builtin && decoded.builtin->id == BuiltinId::MemFence)
    order.fence(workItem(lane), operandOf(decoded, 0).at(lane).number(), isWide);
  else if (const auto *fence = dyn_cast<FenceInst>(&instruction))
    if (fence->getSyncScopeID() != SyncScope::SingleThread)
      order.fence(workItem(lane), allMemoryFence, isWide);
}

/// Each of `lanes` passes a subgroup barrier, together with the lanes of its mask if it has one.
void Subgroup::noteSubgroupBarrier(LaneSet lanes, bool usesMasks,
                                   function_ref<unsigned(unsigned)> spacesIn) {
  std::map<std::pair<uint64_t, unsigned>, HappensBefore::Meeting> byMask;
  for (const unsigned lane : lanes) {
    const LaneSet members = usesMasks ? masks[lane] : lanes;
    HappensBefore::Meeting &meeting = byMask[{members.mask, spacesIn(lane)}];
    if (meeting.leaving.empty())
      for (const unsigned member : members)
        meeting.arriving.push_back(item(member));
    meeting.leaving.push_back(item(lane));
    meeting.spaces = spacesIn(lane);
  }
  context.races->order.meet(context.groupNumber, to_vector(make_second_range(byMask)));
}

void Subgroup::attend(HappensBefore::Meeting &meeting) const {
  for (unsigned lane = 0; lane < size; ++lane) {
    meeting.arriving.push_back(item(lane));
    if (!exited.contains(lane))
      meeting.leaving.push_back(item(lane));
  }
}

void Subgroup::countBlock() {
  const CallFrame &frame = frames.back();
  std::set<Counts::key_type> lines;
  for (const Instruction &instruction : *frame.block().block)
    if (hasLine(instruction.getDebugLoc()))
      lines.insert(lineOf(*instruction.getDebugLoc()));
  for (const Counts::key_type &line : lines) {
    LineCounts &counts = (*context.options.counts)[line];
    ++counts.executions;
    counts.activeLanes += popcount(frame.active.mask);
  }
}

void Subgroup::countBranch(const DecodedInstruction &decoded, ArrayRef<LaneSet> bySuccessor) {
  const DILocation *location = decoded.instruction().getDebugLoc();
  if (!hasLine(location))
    return;
  LineCounts &counts = (*context.options.counts)[lineOf(*location)];
  std::set<unsigned> reached;
  for (auto [target, lanes] : zip(frames.back().block().targets, bySuccessor))
    if (!lanes.empty())
      reached.insert(target);
  ++counts.branches;
  counts.divergentBranches += reached.size() > 1;
}

void Subgroup::countAccesses(const DecodedInstruction &decoded) {
  const DILocation *location = nearestLine();
  if (!location || !accessesMemory(decoded.instruction()))
    return;
  // The key is the index among the instruction's accesses, and the space.
  std::map<std::pair<size_t, unsigned>, std::vector<Access>> lanes;
  for (const unsigned lane : active())
    for (const auto [index, access] : enumerate(accessesIn(decoded, lane))) {
      const unsigned space = access.pointerSpace == GenericSpace
                                 ? context.memory.declaredSpaceAt(access.address)
                                 : access.pointerSpace;
      if (space != PrivateSpace)
        lanes[{index, space}].push_back(access);
    }
  for (const auto &[key, accesses] : lanes)
    countRequests(accesses, AddressSpace(key.second), (*context.options.counts)[lineOf(*location)]);
}

} // namespace lanewise::interp
