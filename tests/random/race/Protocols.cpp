// The patterns that synchronize with atomics and fences. An atomic that decides a branch is never
// made plain. Where the schedule decides who comes first, all run the same lines, so the pairs of
// lines that race stay the same.
#include "random/race/Patterns.h"

using namespace llvm;

namespace lanewise::test::race {
namespace {

constexpr unsigned wholeGroup = Writer::wholeGroup;

/// The data that a protocol passes on, as a chunk for each work-item.
struct Payload {
  Payload(Writer &writer, bool isLocal)
      : random(writer.random), bytes(1 << random.below(5)), region(writer.data(isLocal, bytes)) {}

  Element whole(const std::string &item, const std::string &group = "w") const {
    return {region, bytes, item, group};
  }
  Element part(const std::string &item, const std::string &group = "w") const {
    const unsigned parts = 1 << random.below(Log2_32(bytes) + 1);
    return {region, bytes / parts, formatv("{0} * ({1}) + {2}", parts, item, random.below(parts)),
            group};
  }

  Random &random;
  unsigned bytes;
  Region region;
};

/// One side of a hand-off, which has its order either from the atomic or from a fence.
struct Side {
  Side(Writer &writer, const Payload &payload, const Region &flags, bool crossesGroups)
      : writer(writer), isDataLocal(payload.region.isLocal), isFlagLocal(flags.isLocal),
        crossesGroups(crossesGroups), usesFence(writer.random.percent(55)) {}

  void fence() const {
    if (usesFence)
      writer.fence(isDataLocal, crossesGroups);
  }
  void release(Atomic::Operation operation, const std::string &flag, const char *operand) const {
    writer.atomic({operation, isFlagLocal, flag, operand, false, !usesFence, crossesGroups}, "{0};",
                  /*mayBeVolatile=*/true);
  }
  void acquire(Atomic::Operation operation, const std::string &flag,
               const std::string &statement) const {
    writer.atomic({operation, isFlagLocal, flag, "", !usesFence, false, crossesGroups}, statement,
                  /*mayBeVolatile=*/true);
  }
  void waitFor(const std::string &flag, const std::string &count) const {
    acquire(Atomic::Load, flag, "while ({0} < " + count + ") {}");
  }

  Writer &writer;
  bool isDataLocal, isFlagLocal, crossesGroups, usesFence;
};

std::string isSomeItem(Writer &writer) {
  return formatv("l == {0}", writer.random.below(writer.items));
}

/// One work-item runs `step`, and a barrier lets it stand for the others. The fence is either its
/// own, or that of all work-items on the far side of the barrier.
void releaseForGroup(Writer &writer, const Side &side, function_ref<void()> step) {
  const bool allFence = writer.random.percent(50);
  if (allFence)
    side.fence();
  writer.barrier(false, wholeGroup);
  writer.open("if (" + isSomeItem(writer) + ")");
  if (!allFence)
    side.fence();
  step();
  writer.close();
}

void acquireForGroup(Writer &writer, const Side &side, bool allWait, function_ref<void()> step) {
  const bool allFence = writer.random.percent(50);
  writer.open(allWait ? "if (w > 0)" : "if (w > 0 && " + isSomeItem(writer) + ")");
  step();
  if (!allFence)
    side.fence();
  writer.close();
  if (!allWait)
    writer.barrier(false, wholeGroup);
  if (allFence)
    side.fence();
}

} // namespace

void addRelay(Writer &writer) {
  Random &random = writer.random;
  const Payload payload(writer, false);
  const Region flags = writer.flags(false);
  const Side giver(writer, payload, flags, true), taker(writer, payload, flags, true);
  const bool isForGroup = random.percent(60), sharesCounter = random.percent(35);
  const auto wait = [&] {
    taker.waitFor(flags.of(sharesCounter ? "0" : "w - 1"), sharesCounter ? "w" : "1");
  };
  const auto signal = [&] {
    giver.release(sharesCounter ? Atomic::Add : Atomic::Store, flags.of(sharesCounter ? "0" : "w"),
                  "1U");
  };
  const auto take = [&](const std::string &item) {
    writer.read(payload.part(item, "w - 1"));
    if (random.percent(40))
      writer.write(payload.part(item, "w - 1"));
    else if (random.percent(50))
      writer.read(payload.part(item, "0"));
  };
  if (isForGroup) {
    // If all waited for a shared counter, a slow one could acquire from later work-groups too.
    acquireForGroup(writer, taker, !sharesCounter && random.percent(30), wait);
    writer.open("if (w > 0)");
    take(formatv("(l + {0}) % {1}", random.below(writer.items), writer.items));
    writer.close();
    writer.write(payload.whole("l"));
    return releaseForGroup(writer, giver, signal);
  }
  writer.open("if (" + isSomeItem(writer) + ")");
  writer.open("if (w > 0)");
  wait();
  taker.fence();
  take("l");
  writer.close();
  writer.write(payload.whole("l"));
  giver.fence();
  signal();
  writer.close();
}

void addHandOff(Writer &writer) {
  Random &random = writer.random;
  // In OpenCL, those who wait are in later subgroups than those that they wait for.
  const unsigned givers = random.between(1, 3);
  const unsigned firstTaker = writer.isCuda ? givers : writer.subgroupSize;
  if (firstTaker >= writer.items)
    return;
  const Payload payload(writer, random.percent(50));
  const Region flags = writer.flags(random.percent(50));
  const Side giver(writer, payload, flags, false), taker(writer, payload, flags, false);
  const std::string rank =
      writer.isCuda && random.percent(50) ? formatv("({0} - l)", writer.items - 1).str() : "l";
  const auto give = [&] {
    writer.open(formatv("if ({0} < {1})", rank, givers));
    writer.write(payload.whole(rank));
    giver.fence();
    giver.release(givers == 1 ? Atomic::Store : Atomic::Add, flags.of(), "1U");
    writer.close();
  };
  const bool waitsFirst = writer.isCuda && random.percent(40), isAlone = random.percent(50);
  if (!waitsFirst)
    give();
  writer.open(formatv("if ({0} {1} {2})", rank,
                      isAlone ? "==" : ">=", random.between(firstTaker, writer.items - 1)));
  taker.waitFor(flags.of(), std::to_string(givers));
  taker.fence();
  const std::string item = formatv("l % {0}", givers);
  writer.read(payload.part(item));
  if (isAlone && random.percent(50))
    writer.write(payload.part(item));
  writer.close();
  if (waitsFirst)
    give();
}

void addTicket(Writer &writer) {
  Random &random = writer.random;
  const bool crossesGroups = random.percent(65), isForGroup = crossesGroups && random.percent(50);
  const Payload payload(writer, !crossesGroups && random.percent(50));
  const Region flags = writer.flags(!crossesGroups && random.percent(50));
  const Side giver(writer, payload, flags, crossesGroups);
  Side taker(writer, payload, flags, crossesGroups);
  const bool acquires = !taker.usesFence;
  // In CUDA, a relaxed ticket acquires by itself.
  taker.usesFence &= !writer.isCuda || !giver.usesFence;
  const unsigned count = crossesGroups ? writer.groups : random.between(2, writer.items);
  const auto draw = [&] {
    writer.atomic({Atomic::Add, flags.isLocal, flags.of(crossesGroups ? "0" : "w"), "1U", acquires,
                   !giver.usesFence, crossesGroups},
                  "p = {0};");
    taker.fence();
  };
  const auto readAllIfLast = [&] {
    writer.open(formatv("if (p == {0}) for (unsigned i = 0; i < {1}; ++i)", count - 1, count));
    writer.read(crossesGroups ? payload.part("l", "i") : payload.part("i"));
    writer.close();
  };
  if (isForGroup) {
    const std::string ticket = "*(" + writer.flags(true).of() + ")";
    writer.write(payload.whole("l"));
    releaseForGroup(writer, giver, [&] {
      draw();
      writer.line(ticket + " = p;");
    });
    writer.barrierForControl();
    writer.line("p = " + ticket + ";");
    writer.accesses += 2;
    return readAllIfLast();
  }
  writer.open(crossesGroups ? "if (" + isSomeItem(writer) + ")"
                            : formatv("if (l < {0})", count).str());
  writer.write(payload.whole("l"));
  giver.fence();
  draw();
  readAllIfLast();
  writer.close();
}

void addLock(Writer &writer) {
  Random &random = writer.random;
  // In OpenCL, no two lanes of a subgroup compete.
  const unsigned stride = writer.isCuda ? random.pick({3, 7, 32}) : writer.subgroupSize;
  if (stride >= writer.items)
    return;
  const Payload payload(writer, random.percent(50));
  const Region flags = writer.flags(random.percent(50));
  const Side giver(writer, payload, flags, false), taker(writer, payload, flags, false);
  const bool unlocksInLoop = !writer.isCuda || random.percent(50);
  writer.open(formatv("if (l % {0} == 0 && l < {1})", stride, 4 * stride));
  if (unlocksInLoop) {
    writer.open("for (bool done = false; !done;)");
    taker.acquire(Atomic::TryLock, flags.of(), "done = {0};");
    writer.open("if (done)");
  } else {
    taker.acquire(Atomic::TryLock, flags.of(), "while (!{0}) {}");
  }
  taker.fence();
  writer.read(payload.part("0"));
  writer.write(payload.whole("0"));
  giver.fence();
  giver.release(Atomic::Store, flags.of(), "0U");
  for (unsigned open = unlocksInLoop ? 3 : 1; open != 0; --open)
    writer.close();
}

} // namespace lanewise::test::race
