// Runs one subgroup through a kernel. Subgroup.cpp has control flow, Strands.cpp the scheduling of
// lanes, Barriers.cpp barriers, WarpOperations.cpp CUDA's masks, Effects.cpp memory and calls,
// Collectives.cpp subgroup operations, TakeShortcuts.cpp the quick forms, Checks.cpp the claims,
// and Observers.cpp races and counts.
#pragma once

#include "exec/interp/Code.h"
#include "exec/interp/Operations.h"
#include "exec/interp/Polls.h"
#include "exec/interp/Races.h"

#include <llvm/ADT/SmallVector.h>

#include <map>

namespace lanewise::interp {

/// Identifies a dynamic instance of a block: its call stack, and each enclosing cycle's iteration.
using DynamicInstance = llvm::SmallVector<uint64_t, 8>;

/// The first value seen for each claim of work-group or dispatch scope, to compare others with.
struct Witnesses {
  struct Witness {
    llvm::APInt bits;
    Size3 globalId;
  };
  /// By the instance's number, the claim's address and the component.
  using Table = llvm::DenseMap<std::tuple<unsigned, const void *, unsigned>, Witness>;

  std::map<DynamicInstance, unsigned> instances;
  Table inGroup, inDispatch;
};

/// The state of one of CUDA's named barriers.
struct NamedBarrier {
  uint64_t arrived = 0, timesOpened = 0;
};
using NamedBarriers = std::array<NamedBarrier, 16>;

/// What the subgroups of a launch share.
struct LaunchContext {
  const Code &code;
  const llvm::DataLayout &layout;
  const InterpreterOptions &options;
  SimulatedMemory &memory;
  NDRange range;
  /// The size of the current work-group. That of a whole one is `range.local`.
  Size3 local;
  llvm::ArrayRef<LaunchArgument> given;
  /// The value of each kernel parameter. For a byval one, it is the address of the bytes to copy.
  std::vector<llvm::SmallVector<Scalar, 1>> arguments = {};
  Size3 group = {};
  /// The linear id of the current work-group.
  uint64_t groupNumber = 0;
  /// Null unless the options ask for races.
  RaceDetector *races = nullptr;
  Witnesses witnesses = Witnesses();
  NamedBarriers namedBarriers = {};
  /// CUDA's rules: nothing waits for a work-item that has exited, and lanes progress independently.
  bool isCuda = false;

  unsigned subgroupCount() const { return llvm::divideCeil(volume(local), options.subgroupSize); }
};

class Subgroup {
public:
  Subgroup(LaunchContext &context, unsigned id);

  /// Enters the kernel, in the dispatch's current work-group.
  llvm::Error start();
  /// Runs until each lane has returned, waits for another subgroup, or has polled for a while.
  /// Returns whether any ran.
  llvm::Expected<bool> run();
  bool isFinished() const { return strands.empty(); }
  bool isPolling() const;
  /// The result of a builtin whose kind is Query.
  uint64_t query(BuiltinId builtin, unsigned lane, uint64_t dimension) const;
  /// Adds the subgroup's work-items to those that pass a barrier of the work-group.
  void attend(HappensBefore::Meeting &meeting) const;

  // The rest is for when no subgroup of the work-group can run.
  /// Fails unless all lanes that have not returned wait at a barrier for the whole work-group.
  llvm::Error checkAtBarrier() const;
  /// Fails unless `other` waits at the same execution of the barrier that this one waits at.
  llvm::Error checkSameBarrier(const Subgroup &other) const;
  bool isAtGridBarrier() const;
  /// The address spaces that the barrier orders, as its flags.
  unsigned barrierSpaces() const;
  void passBarrier();

private:
  struct CallFrame {
    const DecodedFunction *routine;
    /// The lanes that run the current block.
    LaneSet active;
    unsigned stop = 0, position = 0;
    /// For each stop, the lanes that wait at it and, at a cycle's end, the iterations begun.
    std::vector<LaneSet> waiting = {};
    std::vector<uint64_t> iterations = {};
    /// For each lane, the block that it ran last.
    std::vector<const llvm::BasicBlock *> cameFrom = {};

    const DecodedBlock &block() const { return routine->blocks[stop]; }
    const DecodedInstruction &current() const { return block().instructions[position]; }
  };
  using CallStack = std::vector<CallFrame>;
  enum class Wait : uint8_t {
    Nothing,
    /// For its next turn, after polling.
    Turn,
    WarpOperation,
    /// For the other lanes of its warp to come to a barrier, and then for the other warps.
    Barrier,
    /// Its warp has been counted at a named barrier, which has not opened since.
    Opening,
  };
  /// Lanes that run in step. A subgroup is one strand, until some of CUDA's lanes must wait for
  /// others: they then become a strand of their own.
  struct Strand {
    CallStack frames;
    Wait wait = Wait::Nothing;
    /// The current instruction is done.
    bool hasPassed = false;

    LaneSet lanes() const { return frames.back().active; }
    const DecodedInstruction &current() const { return frames.back().current(); }
  };
  /// What a claim is about: an instruction's result, its use of `operand`, or its branch.
  struct ClaimSubject {
    const DecodedInstruction &decoded;
    const DecodedOperand *operand = nullptr;
  };

  LaneSet active() const { return frames.back().active; }
  unsigned item(unsigned lane) const { return id * context.options.subgroupSize + lane; }
  WorkItem workItem(unsigned lane) const { return {context.groupNumber, item(lane)}; }
  const Size3 &localId(unsigned lane) const { return localIds[lane]; }
  Size3 globalId(unsigned lane) const;
  std::string itemName(const Size3 &globalId) const;
  /// An error at the instruction that reads "work-item N TEXT".
  llvm::Error fault(const DecodedInstruction &decoded, unsigned lane,
                    const llvm::Twine &text) const;
  static DynamicInstance instanceOf(const CallStack &stack);
  DynamicInstance instance() const { return instanceOf(frames); }

  RegisterFile &fileOf(const CallFrame &frame) { return registers[frame.routine->index]; }
  LaneValues read(const CallFrame &frame, RegisterRange slot) const {
    return {slot.isConstant ? context.code.constants : registers[frame.routine->index], slot.first,
            slot.size};
  }
  void write(const CallFrame &frame, RegisterRange slot, unsigned lane, Datum value);
  void assign(const CallFrame &frame, RegisterRange slot, LaneSet lanes, const LaneValues &values);
  LaneValues resultOf(const DecodedInstruction &decoded) const {
    return read(frames.back(), decoded.result);
  }
  LaneValues operandOf(const DecodedInstruction &decoded, unsigned index) const {
    return read(frames.back(), decoded.operands[index].slot);
  }
  /// An operand of the instruction at which the strand waits.
  LaneValues operandOf(const Strand &strand, unsigned index) const {
    return read(strand.frames.back(), strand.current().operands[index].slot);
  }
  void setResult(const DecodedInstruction &decoded, unsigned lane, const Scalar &value,
                 unsigned part = 0) {
    fileOf(frames.back()).set(decoded.result.first + part, lane, value);
  }

  /// The arguments are the operands of `site` or, if that is null, those of the launch.
  llvm::Error call(const DecodedFunction &routine, LaneSet lanes, const DecodedInstruction *site);
  llvm::Error copyByValue(const CallFrame &frame, const DecodedInstruction &parameter);
  llvm::Error enterNextBlock();
  llvm::Error runPhis();
  llvm::Error runTerminator(const DecodedInstruction &decoded);
  llvm::Error runInstruction(const DecodedInstruction &decoded);
  llvm::Error runBranch(const DecodedInstruction &decoded);
  bool takeShortcut(const DecodedInstruction &decoded);
  llvm::Error runLaneByLane(const DecodedInstruction &decoded);
  llvm::Error finishInstruction();

  llvm::Error resume(Strand strand);
  void suspend(Wait wait);
  void addStrand(Strand strand);
  static CallStack withLanes(CallStack stack, uint64_t lanes);
  const Strand &strandOf(unsigned lane) const;

  llvm::Error runBarrier(const DecodedInstruction &decoded);
  uint64_t barrierOperand(const Strand &strand, unsigned index) const;
  bool waitsForWholeGroup(const Strand &strand) const;
  void noteNamedBarrier(unsigned number, bool opens);
  void countAtNamedBarrier();
  llvm::Error describeDeadlock(const Strand &strand, unsigned absent) const;

  llvm::Error runWarpMask(const DecodedInstruction &decoded);
  bool hasWholeMasks() const;
  LaneSet missingFor(unsigned lane) const;
  void exchange(unsigned lane);
  void completeWarpOperations();

  llvm::Error runLane(const DecodedInstruction &decoded, unsigned lane, DatumList in, OutDatum out);
  llvm::Error runAtomic(const llvm::Instruction &atomic, unsigned lane, DatumList in, OutDatum out);
  llvm::Error runIntrinsic(const llvm::CallInst &call, unsigned lane, DatumList in, OutDatum out);
  llvm::Error failAssertion(const DecodedInstruction &decoded) const;
  llvm::Error runPrintf(const llvm::CallInst &call, unsigned lane, DatumList in, OutDatum out);

  void runCollective(const DecodedInstruction &decoded);
  void runVote(const DecodedInstruction &decoded);
  void runShuffle(const DecodedInstruction &decoded);
  void runScan(const DecodedInstruction &decoded);

  llvm::Error checkDefinition(const DecodedInstruction &decoded);
  llvm::Error checkUse(const DecodedInstruction &decoded, const DecodedOperand &operand,
                       LaneSet lanes);
  llvm::Error checkBranch(const DecodedInstruction &decoded, llvm::ArrayRef<LaneSet> bySuccessor);
  llvm::Error checkPromises(const DecodedInstruction &decoded);
  llvm::Error checkClaim(const ClaimSubject &subject, const Claim &claim, const void *site,
                         LaneSet lanes, const LaneValues &values);
  llvm::Error refuted(const ClaimSubject &subject, const Claim &claim,
                      const Witnesses::Witness &first, const Witnesses::Witness &second) const;

  const llvm::DILocation *nearestLine() const;
  Accesses accessesIn(const DecodedInstruction &decoded, unsigned lane);
  void noteAccesses(const DecodedInstruction &decoded, unsigned lane,
                    llvm::ArrayRef<Access> accesses);
  void noteEffects(const DecodedInstruction &decoded, unsigned lane);
  void noteSubgroupBarrier(LaneSet lanes, bool usesMasks,
                           llvm::function_ref<unsigned(unsigned lane)> spacesIn);
  void countBlock();
  void countBranch(const DecodedInstruction &decoded, llvm::ArrayRef<LaneSet> bySuccessor);
  void countAccesses(const DecodedInstruction &decoded);

  LaunchContext &context;
  unsigned id;
  unsigned size;
  /// That of the strand that is running, and the other strands.
  CallStack frames;
  std::vector<Strand> strands;
  /// The registers of each routine. One set suffices, as there is no recursion.
  std::vector<RegisterFile> registers;
  std::vector<Size3> localIds;
  uint64_t blocksRun = 0;
  LaneSet exited;
  /// Lanes have met that came different ways, which no claim takes into account.
  bool isOutOfStep = false;
  /// For each lane, the mask of its last warp operation, and whether that is the next instruction
  /// to need other lanes.
  std::vector<LaneSet> masks;
  bool isMasked = false;
  /// The `timesOpened` of the named barrier when this warp was counted there.
  uint64_t opening = 0;
  PollHistory polls;
  /// The number of the current block's instance, once a claim has needed it.
  std::optional<unsigned> instanceNumber;
};

SourceLocation locationOf(const DecodedInstruction &decoded);

} // namespace lanewise::interp
