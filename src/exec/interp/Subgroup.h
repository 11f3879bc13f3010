// Runs one subgroup through a kernel. Subgroup.cpp has control flow, Barriers.cpp barriers,
// Effects.cpp memory and calls, Collectives.cpp subgroup operations, and Checks.cpp the claims.
#pragma once

#include "exec/interp/Code.h"
#include "exec/interp/Operations.h"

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
  Witnesses witnesses = Witnesses();
  /// CUDA's rule: a barrier does not wait for work-items that exit.
  bool excusesExits = false;

  unsigned subgroupCount() const { return llvm::divideCeil(volume(local), options.subgroupSize); }
};

/// A set of lanes, which iterates from the lowest.
struct LaneSet {
  uint64_t mask = 0;

  bool empty() const { return mask == 0; }
  bool contains(uint64_t lane) const { return lane < 64 && (mask >> lane & 1) != 0; }
  void insert(unsigned lane) { mask |= uint64_t(1) << lane; }
  LaneSet begin() const { return *this; }
  LaneSet end() const { return {}; }
  unsigned operator*() const { return llvm::countr_zero(mask); }
  void operator++() { mask &= mask - 1; }
  bool operator==(const LaneSet &) const = default;
};

class Subgroup {
public:
  Subgroup(LaunchContext &context, unsigned id);

  /// Enters the kernel, in the dispatch's current work-group.
  llvm::Error start();
  /// Runs until all lanes have reached a work-group barrier, or returned.
  llvm::Error run();
  bool isFinished() const { return frames.empty(); }
  /// Fails unless `other` waits at the same execution of the barrier that this one waits at.
  llvm::Error checkSameBarrier(const Subgroup &other) const;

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
  /// What a claim is about: an instruction's result, its use of `operand`, or its branch.
  struct ClaimSubject {
    const DecodedInstruction &decoded;
    const DecodedOperand *operand = nullptr;
  };

  LaneSet active() const { return frames.back().active; }
  unsigned item(unsigned lane) const { return id * context.options.subgroupSize + lane; }
  Size3 localId(unsigned lane) const;
  Size3 globalId(unsigned lane) const;
  std::string itemName(const Size3 &globalId) const;
  /// An error at the instruction that reads "work-item N TEXT".
  llvm::Error fault(const DecodedInstruction &decoded, unsigned lane,
                    const llvm::Twine &text) const;
  DynamicInstance instance() const;

  OutDatum write(const CallFrame &frame, RegisterRange slot, unsigned lane) {
    const DecodedFunction &routine = *frame.routine;
    return {registers[routine.index].data() + size_t(lane) * routine.registers + slot.first,
            slot.size};
  }
  Datum read(const CallFrame &frame, RegisterRange slot, unsigned lane) {
    return slot.isConstant ? Datum(context.code.constants).slice(slot.first, slot.size)
                           : write(frame, slot, lane);
  }
  OutDatum resultOf(const DecodedInstruction &decoded, unsigned lane) {
    return write(frames.back(), decoded.result, lane);
  }
  Datum operandOf(const DecodedInstruction &decoded, unsigned index, unsigned lane) {
    return read(frames.back(), decoded.operands[index].slot, lane);
  }

  llvm::Error call(const DecodedFunction &routine, LaneSet lanes,
                   llvm::function_ref<Datum(unsigned index, unsigned lane)> argument);
  llvm::Error enterNextBlock();
  llvm::Error runPhis();
  llvm::Error runTerminator(const DecodedInstruction &decoded);
  llvm::Error runInstruction(const DecodedInstruction &decoded);
  llvm::Error finishInstruction();
  llvm::Error runBarrier(const DecodedInstruction &decoded);
  llvm::Error runToExit(LaneSet lanes);
  llvm::Error runWarpMask(const DecodedInstruction &decoded);
  llvm::Error checkNoneMissed() const;
  llvm::Error describeMiss(unsigned lane) const;

  llvm::Error runLane(const DecodedInstruction &decoded, unsigned lane, DatumList in, OutDatum out);
  llvm::Error runAtomic(const llvm::Instruction &atomic, unsigned lane, DatumList in, OutDatum out);
  llvm::Error runIntrinsic(const llvm::CallInst &call, unsigned lane, DatumList in, OutDatum out);
  llvm::Error failAssertion(const DecodedInstruction &decoded) const;
  llvm::Error runPrintf(const llvm::CallInst &call, unsigned lane, DatumList in, OutDatum out);
  uint64_t query(BuiltinId builtin, unsigned lane, uint64_t dimension) const;

  void runCollective(const DecodedInstruction &decoded);
  void runVote(const DecodedInstruction &decoded);
  void runShuffle(const DecodedInstruction &decoded);
  void runScan(const DecodedInstruction &decoded);

  llvm::Error checkDefinition(const DecodedInstruction &decoded);
  llvm::Error checkUse(const DecodedInstruction &decoded, const DecodedOperand &operand,
                       LaneSet lanes);
  llvm::Error checkBranch(const DecodedInstruction &decoded, llvm::ArrayRef<Scalar> targets);
  llvm::Error checkPromises(const DecodedInstruction &decoded);
  llvm::Error checkClaim(const ClaimSubject &subject, const Claim &claim, const void *site,
                         LaneSet lanes, llvm::function_ref<Datum(unsigned lane)> valueIn);
  llvm::Error refuted(const ClaimSubject &subject, const Claim &claim,
                      const Witnesses::Witness &first, const Witnesses::Witness &second) const;

  LaunchContext &context;
  unsigned id;
  unsigned size;
  std::vector<CallFrame> frames;
  /// The registers of each routine, lane after lane. One set suffices, as there is no recursion.
  std::vector<std::vector<Scalar>> registers;
  uint64_t blocksRun = 0;
  bool atBarrier = false;
  /// For each lane, the first barrier or warp mask that it did not reach, and a lane that did. CUDA
  /// allows that if the lane exits without reaching another.
  std::vector<std::pair<const DecodedInstruction *, unsigned>> missed;
  /// The number of the current block's instance, once a claim has needed it.
  std::optional<unsigned> instanceNumber;
};

SourceLocation locationOf(const DecodedInstruction &decoded);

} // namespace lanewise::interp
