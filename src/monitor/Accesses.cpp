#include "monitor/Accesses.h"

using namespace llvm;
using namespace lanewise::probe;

namespace lanewise::monitor {
namespace {

struct Offsets {
  Steps steps;
  /// The lanes that are out of bounds or misaligned.
  uint64_t bad = 0;
};

LANEWISE_FOR_EACH_ISA Offsets classify(const uint64_t *offsets, unsigned lanes, uint64_t end,
                                       uint64_t bytes, uint64_t alignment) {
  Offsets result{stepsOf(offsets, lanes, bytes)};
  for (unsigned first = 0; first < lanes; first += wordsInVector) {
    const Words &own = vectorAt(offsets + first);
    result.bad |= bitsOf((own >= end) | ((own & (alignment - 1)) != 0)) << first;
  }
  return result;
}

LANEWISE_FOR_EACH_ISA uint64_t lanesWithBits(const uint64_t *values, unsigned lanes) {
  uint64_t found = 0;
  for (unsigned first = 0; first < lanes; first += wordsInVector)
    found |= bitsOf(vectorAt(values + first) != 0) << first;
  return found;
}

bool anyIsNonzero(const Operands &operands, unsigned operand, uint64_t lanes) {
  const uint64_t *values = operands.at(operand, 0);
  return operands.varies(operand) ? (lanesWithBits(values, bit_width(lanes)) & lanes) != 0
                                  : *values != 0;
}

/// One past the last offset at which the access fits.
uint64_t endFor(const Object &object, const Site &site) {
  return object.size >= site.bytes ? object.size - site.bytes + 1 : 0;
}

} // namespace

struct AccessChecker::Call {
  uint32_t number;
  const Site &site;
  /// The linear local id of lane 0.
  uint32_t firstItem;
  const Operands &operands;
  Channel &channel;
  Reply reply = {};
};

void AccessChecker::start(uint64_t number, uint32_t count) {
  group = number;
  items = count;
  objects.start();
  races.start(group, localBytes);
  unsetReads.clear();
}

void AccessChecker::noteUnset(uint32_t item, const UnsetRead &read) {
  unsetReads.resize(items);
  unsetReads[item] = read;
}

void AccessChecker::reportUnsetUse(uint32_t site, uint32_t item) {
  const UnsetRead read = unsetReads.empty() ? UnsetRead() : unsetReads[item];
  findings.add({Violation::UnsetUse, site, read.site}, item, [&](Record &record) {
    if (read.object)
      read.object->describe(record, read.offset);
    record.mask = read.mask;
    record.lane = read.lane;
  });
}

Reply AccessChecker::check(uint32_t site, uint32_t subgroup, uint64_t lanes,
                           const Operands &operands, Channel &channel) {
  Call call{site, plan.sites[site], subgroup * plan.subgroupSize, operands, channel};
  while (lanes != 0) {
    const Object &object = objects.of(operands(ObjectOperand, countr_zero(lanes)));
    checkInObject(call, object, operands.takeAlike(ObjectOperand, lanes));
  }
  return call.reply;
}

void AccessChecker::checkInObject(Call &call, const Object &object, uint64_t lanes) {
  const Site &site = call.site;
  const bool isUsable = object.kind >= (site.writes ? Object::InLocal : Object::Constant);
  const uint64_t end = isUsable && !object.isFreed() ? endFor(object, site) : 0;
  const uint64_t *offsets = call.operands.at(OffsetOperand, 0);
  Offsets found{{~uint64_t(0), 0}, *offsets >= end || *offsets % site.alignment != 0 ? lanes : 0};
  if (call.operands.varies(OffsetOperand))
    found = classify(offsets, bit_width(lanes), end, site.bytes, site.alignment);
  if (!has_single_bit(site.bytes))
    found.steps.next = 0;
  for (const unsigned lane : LanesOf{lanes & found.bad})
    checkStray(call, object, lane);
  if (lanes &= ~found.bad; lanes != 0)
    checkValid(call, object, 0, lanes, found.steps);
}

/// An access that fails the quick test may still be right.
void AccessChecker::checkStray(Call &call, const Object &given, unsigned lane) {
  const Site &site = call.site;
  const Object *object = &given;
  uint64_t offset = call.operands(OffsetOperand, lane);
  const uint64_t address = given.begin + offset;
  // A pointer may lie outside all objects, as `p - 1` does, or at the start of one and the end of
  // another. It then belongs to the one that it is used for.
  const bool wasLookedUp = call.operands(ObjectOperand, lane) >= plan.variables.size();
  if (given.kind == Object::Nothing || (wasLookedUp && int64_t(offset) < 0))
    if (const Object &used = objects.find(address);
        used.kind > Object::Host &&
        (given.kind == Object::Nothing || used.begin + used.size == given.begin)) {
      object = &used;
      offset = address - used.begin;
    }
  // Objects are aligned, except where the host has chosen their address.
  const bool isAligned =
      offset % site.alignment == 0 ||
      (object->allocation && object->kind == Object::InGlobal && address % site.alignment == 0);
  Violation violation = Violation::Misaligned;
  if (object->kind == Object::Nothing)
    violation = Violation::WildAccess;
  else if (object->isFreed())
    violation = Violation::UseAfterFree;
  else if (offset >= endFor(*object, site))
    violation = Violation::OutOfBounds;
  else if (site.writes && object->kind == Object::Constant)
    violation = Violation::WriteToConstant;
  else if (isAligned)
    return checkValid(call, *object, given.begin - object->begin, uint64_t(1) << lane, {0, 0});
  call.reply.refused |= uint64_t(1) << lane;
  findings.add({violation, call.number}, call.firstItem + lane, [&](Record &record) {
    object->describe(record, offset);
    if (object != &given && given.variable != none) {
      record.variable = given.variable;
      record.pointerOffset = int64_t(given.pointer - object->begin);
    }
  });
}

void AccessChecker::checkValid(Call &call, const Object &object, uint64_t bias, uint64_t lanes,
                               const Steps &steps) {
  const Site &site = call.site;
  if (object.mayRace && !site.cannotRace)
    findRaces(call, object, bias, lanes, steps);
  const bool isLocal = object.kind == Object::InLocal;
  const bool writesUnset = site.writes && anyIsNonzero(call.operands, UnsetOperand, lanes);
  if (!writesUnset && (!object.unset || (isLocal && !object.unset->anyUnset())))
    return;
  while (lanes != 0) {
    const LaneRun run = takeRun(lanes, steps);
    const uint64_t offset = call.operands(OffsetOperand, run.first) + bias;
    const uint64_t first = object.firstUnset + offset;
    const uint64_t span = uint64_t(run.isUniform ? 1 : run.count) * site.bytes;
    if (writesUnset || (site.reads && object.unset->anyUnset(first, span)))
      trackUnset(call, object, offset, run);
    else if (!site.reads)
      object.unset->set(first, span);
  }
  if (isLocal && site.writes && object.variable < flaggedVariables) {
    const uint64_t flag = uint64_t(1) << object.variable;
    call.channel.whollySet =
        object.unset->anyUnset() ? call.channel.whollySet & ~flag : call.channel.whollySet | flag;
  }
}

void AccessChecker::findRaces(const Call &call, const Object &object, uint64_t bias, uint64_t lanes,
                              const Steps &steps) {
  if (ordering.now() >= timeLimit)
    return findings.add({Violation::TooLong}, call.firstItem + countr_zero(lanes));
  const Space space = object.kind == Object::InLocal ? Local : Global;
  const Access access{space,
                      call.number,
                      call.firstItem,
                      (space == Local ? object.position : object.begin) + bias,
                      object.begin + bias,
                      call.operands};
  races.check(access, lanes, steps, [&](const Race &race) {
    findings.add({race.hasSameValue ? Violation::SameValueRace : Violation::DataRace, call.number,
                  race.otherSite},
                 race.item, [&](Record &record) {
                   object.describe(record,
                                   call.operands(OffsetOperand, race.item - call.firstItem) + bias);
                   record.other = findings.workItem(race.other.group, race.other.item);
                   record.crossesBarrier =
                       race.other.group == group && race.other.time < ordering.lastBarrier();
                 });
  });
}

void AccessChecker::trackUnset(Call &call, const Object &object, uint64_t offset, LaneRun run) {
  const Site &site = call.site;
  UnsetBytes *unset = object.unset;
  const uint64_t step = run.isUniform ? 0 : site.bytes, first = object.firstUnset + offset;
  const uint32_t all = maskTrailingOnes<uint32_t>(site.bytes);
  for (const unsigned index : seq(run.count)) {
    const unsigned lane = run.first + index;
    const uint32_t item = call.firstItem + lane;
    const uint64_t at = first + index * step;
    const uint32_t old = site.reads && unset ? unset->unsetAt(at, site.bytes) : 0;
    if (old != 0) {
      call.channel.results[lane] = old;
      call.reply.withResult |= uint64_t(1) << lane;
      noteUnset(item, {call.number, &object, offset + index * step});
    }
    if (!site.writes)
      continue;
    uint32_t mask = call.operands(UnsetOperand, lane) | (site.accumulates ? old : 0);
    if (mask == all && object.kind == Object::InGlobal && !site.isCopy) {
      reportUnsetUse(call.number, item);
      call.reply.withResult &= ~(uint64_t(site.accumulates) << lane);
      mask = 0;
    }
    if (!unset)
      continue;
    // A byte of global memory that has been set stays so, which lets a launch stop watching it.
    if (object.kind == Object::InGlobal && mask != 0)
      mask &= unset->unsetAt(at, site.bytes);
    unset->set(at, site.bytes);
    unset->unset(at, mask);
  }
}

} // namespace lanewise::monitor
