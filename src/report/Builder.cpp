// A line is marked by its worst result: what it assigns, stores, returns or branches on. What only
// goes into a result does not count, so `n = get_global_id(0) - get_local_id(0)` is uniform.
#include "report/Builder.h"

#include "ir/Shader.h"
#include "report/Accesses.h"
#include "transform/Iterations.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <variant>

using namespace llvm;
using namespace lanewise::source_model;

namespace lanewise::report {
namespace {

/// A fact that may be reported for its line. `sift` keeps those with the line's highest role.
struct Candidate {
  LineFact fact;
  Role role = Role::Result;
  std::variant<const Value *, const Use *> subject;
};

bool isWorse(const LineFact &fact, const LineFact &other) {
  if (fact.pattern && other.pattern && fact.pattern != other.pattern)
    return fact.pattern > other.pattern;
  if (fact.cost && other.cost && fact.cost->transactions != other.cost->transactions)
    return fact.cost->transactions > other.cost->transactions;
  const auto rank = [](const Verdict &verdict) {
    return std::tuple(verdict.variation(), -static_cast<int>(verdict.shape.scope),
                      verdict.stride() ? AbsoluteValue(*verdict.stride()) : UINT64_MAX);
  };
  return rank(fact.verdict) > rank(other.verdict);
}

/// A line's mark comes from a result if it has one; among equals, from a branch before a value,
/// and from a value before an address.
bool decidesBefore(const Candidate &candidate, const Candidate &other) {
  if (candidate.role != other.role)
    return candidate.role > other.role;
  const auto rank = [](const LineFact &fact) {
    return std::tuple(fact.verdict.variation(), -static_cast<int>(fact.verdict.shape.scope),
                      fact.kind == LineFact::Branch, !fact.pattern);
  };
  return rank(candidate.fact) > rank(other.fact);
}

/// Returns the blocks of the cycle that lead back to its header, other than by a back edge that is
/// never taken. Such edges exist only to keep the block of a `break` inside its loop.
SetVector<const BasicBlock *> repeatingBlocksOf(const Cycle &cycle) {
  SetVector<const BasicBlock *> blocks;
  blocks.insert(cycle.getHeader());
  for (size_t next = 0; next < blocks.size(); ++next)
    for (const BasicBlock *from : predecessors(blocks[next]))
      if (cycle.contains(from) &&
          (!hasUntakenBackEdge(*from) || from->getTerminator()->getSuccessor(0) == blocks[next]))
        blocks.insert(from);
  return blocks;
}

/// Whether a path from `branch` begins another iteration before it comes to `join`.
bool canRepeatBefore(const BasicBlock &branch, const BasicBlock &join, const Cycle &cycle) {
  SmallSetVector<const BasicBlock *, 8> reached(from_range, successors(&branch));
  for (size_t next = 0; next < reached.size(); ++next) {
    const BasicBlock *block = reached[next];
    if (block == &join)
      continue;
    if (block == cycle.getHeader())
      return true;
    reached.insert_range(drop_end(successors(block), hasUntakenBackEdge(*block)));
  }
  return false;
}

std::string edgeLabel(const Instruction &terminator, unsigned successor) {
  if (const auto *choice = dyn_cast<SwitchInst>(&terminator))
    return successor == 0
               ? "default"
               : toString((choice->case_begin() + (successor - 1))->getCaseValue()->getValue(), 10,
                          /*Signed=*/true);
  if (isa<BranchInst>(terminator) && terminator.getNumSuccessors() == 2)
    return successor == 0 ? "true" : "false";
  return "";
}

class ReportBuilder {
public:
  ReportBuilder(const Uniformity &uniformity, const UniformityOptions &options,
                const SourceMap &map, Sources &sources)
      : uniformity(uniformity), function(const_cast<Function &>(uniformity.function())), map(map),
        sources(sources), explainer(uniformity, map, sources),
        classifier(uniformity, options, map) {}

  FunctionReport build(const Selection &selection) {
    result.name = printable(function.getName());
    result.isKernel = isKernel(function);
    result.place = sources.sourceLineOf(function);
    for (const auto [index, block] : enumerate(function))
      blockIndex[&block] = index;
    for (const BasicBlock &block : function)
      addBlock(block);
    addLoops();

    if (!selection.value.empty())
      keepValue(selection.value);
    else if (selection.line)
      keepLine(selection);
    else
      addExcerpts();
    for (auto &[place, ofLine] : candidates)
      result.lines[place] = sift(ofLine, selection.explains);
    result.steps = std::move(explainer.steps);
    return std::move(result);
  }

private:
  void add(const DILocation *location, Candidate candidate) {
    if (!location)
      return;
    const SourceLine place = sources.sourceLineOf(*location);
    candidate.fact.column = location->getColumn();
    if (candidate.fact.kind != LineFact::Loop)
      inBlock.emplace_back(place, candidate);
    // A line that was inlined several times keeps the worst verdict of its copies.
    const LineFact &fact = candidate.fact;
    const auto [entry, isNew] =
        positions.try_emplace({place, fact.column, fact.kind, fact.name}, candidates[place].size());
    if (isNew) {
      candidates[place].push_back(std::move(candidate));
      return;
    }
    Candidate &old = candidates[place][entry->second];
    if (candidate.role > old.role || (candidate.role == old.role && isWorse(fact, old.fact)))
      old = std::move(candidate);
  }

  Candidate ofValue(const Value &value, Role role) const {
    const Verdict verdict{uniformity.shapeOf(value), value.getType()->isPointerTy()};
    return {{.name = map.nameOf(value), .verdict = verdict}, role, &value};
  }

  Candidate ofUse(const Use &use, Role role) const {
    const Value &named = map.probeOf(*use.getUser()) ? *use.getUser() : *use.get();
    const Verdict verdict{uniformity.shapeAt(use), use->getType()->isPointerTy()};
    return {{.name = map.nameOf(named), .verdict = verdict}, role, &use};
  }

  Candidate ofControl(LineFact::Kind kind, const BasicBlock &block) const {
    const Scope scope = uniformity.branchScope(block);
    const Shape shape = scope == Scope::None ? Shape() : Shape{scope, 0, {0, 0, 0}};
    return {{.kind = kind, .verdict = {shape}}, Role::Result, block.getTerminator()};
  }

  /// A write to an unnamed temporary, such as a by-value argument, is not a result of its line.
  Role roleOfWrite(const Value &memory) const {
    return map.isSource() && isa<AllocaInst>(memory) && map.nameOf(memory).empty() ? Role::Input
                                                                                   : Role::Result;
  }

  void addAccess(LineFact::Kind kind, const Use &pointer) {
    const Value &memory = *getUnderlyingObject(pointer.get());
    Candidate access = ofUse(pointer, kind == LineFact::Load ? Role::Part : roleOfWrite(memory));
    access.fact.kind = kind;
    access.fact.name = map.nameOfMemory(*pointer);
    classifier.classify(pointer, access.fact);
    add(lineOf(*cast<Instruction>(pointer.getUser())), access);
  }

  void addAccesses(const Instruction &instruction) {
    if (isa<LoadInst>(instruction)) {
      addAccess(LineFact::Load, instruction.getOperandUse(0));
    } else if (isa<StoreInst>(instruction)) {
      addAccess(LineFact::Store, instruction.getOperandUse(1));
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      addAccess(LineFact::Atomic, instruction.getOperandUse(0));
    } else if (const auto *bulk = dyn_cast<MemIntrinsic>(&instruction)) {
      addAccess(LineFact::Store, bulk->getRawDestUse());
      if (const auto *copy = dyn_cast<MemTransferInst>(bulk))
        addAccess(LineFact::Load, copy->getRawSourceUse());
    }
  }

  void addInstruction(const Instruction &instruction) {
    const DILocation *location = lineOf(instruction);
    if (!location || instruction.isLifetimeStartOrEnd())
      return;
    addAccesses(instruction);
    const Role role = map.roleOf(instruction);
    if (map.probeOf(instruction)) {
      add(location, ofUse(instruction.getOperandUse(0), role));
    } else if (instruction.isTerminator() && instruction.getNumSuccessors() > 1) {
      if (!hasUntakenBackEdge(*instruction.getParent()))
        add(location, ofControl(LineFact::Branch, *instruction.getParent()));
    } else if (isa<StoreInst, ReturnInst>(instruction) && instruction.getNumOperands() != 0) {
      add(location, ofUse(instruction.getOperandUse(0), Role::Result));
    } else if (const auto *bulk = dyn_cast<MemIntrinsic>(&instruction)) {
      // The verdict on a copy or a fill is that on the bytes it writes.
      const Value &memory = *getUnderlyingObject(bulk->getDest());
      Candidate written = ofValue(instruction, roleOfWrite(memory));
      if (map.isSource() && isa<AllocaInst>(memory))
        written.fact.name = map.nameOf(memory);
      add(location, written);
    } else if (!instruction.getType()->isVoidTy()) {
      if (role != Role::Part || isa<LoadInst>(instruction))
        add(location, ofValue(instruction, std::max(role, Role::Input)));
    } else if (const auto *call = dyn_cast<CallBase>(&instruction)) {
      for (const Use &argument : call->args())
        if (isa<Instruction, Argument>(argument.get()))
          add(location, ofUse(argument, Role::Input));
    }
  }

  void addBlock(const BasicBlock &block) {
    inBlock.clear();
    for (const Instruction &instruction : block)
      addInstruction(instruction);
    MapVector<SourceLine, const Candidate *, std::map<SourceLine, unsigned>> deciding;
    for (const auto &[place, candidate] : inBlock)
      if (const Candidate *&best = deciding[place]; !best || decidesBefore(candidate, *best))
        best = &candidate;

    DrawnBlock &drawn = result.blocks.emplace_back();
    drawn.name = map.nameOf(block);
    for (const auto &[place, candidate] : deciding)
      drawn.lines.emplace_back(place, candidate->fact.verdict);
    const Instruction &terminator = *block.getTerminator();
    drawn.endsDivergently =
        terminator.getNumSuccessors() > 1 && uniformity.branchScope(block) == Scope::None;
    for (const auto [index, successor] : enumerate(successors(&block)))
      drawn.edges.push_back({blockIndex.at(successor), edgeLabel(terminator, index)});
  }

  /// Gives each loop the verdict of its least uniform exiting branch. A branch also counts as one
  /// if its paths reconverge only outside the loop, or only in a later iteration.
  void addLoops() {
    CycleInfo cycles;
    cycles.compute(function);
    const PostDominatorTree postDominators(function);
    MapVector<const Cycle *, const BasicBlock *> worst;
    DenseMap<const Cycle *, SetVector<const BasicBlock *>> repeating;
    for (const BasicBlock &block : function) {
      if (block.getTerminator()->getNumSuccessors() < 2 || hasUntakenBackEdge(block))
        continue;
      const BasicBlock *join = postDominators.getNode(&block)->getIDom()->getBlock();
      for (const Cycle *cycle = cycles.getCycle(&block); cycle; cycle = cycle->getParentCycle()) {
        SetVector<const BasicBlock *> &inside = repeating[cycle];
        if (inside.empty())
          inside = repeatingBlocksOf(*cycle);
        const auto isInside = [&](const BasicBlock *other) { return inside.contains(other); };
        if (!isInside(&block))
          continue;
        if (join && isInside(join) && all_of(successors(&block), isInside) &&
            !canRepeatBefore(block, *join, *cycle))
          break;
        const BasicBlock *&branch = worst[cycle];
        if (!branch || uniformity.branchScope(block) < uniformity.branchScope(*branch))
          branch = &block;
      }
    }
    for (const auto &[cycle, branch] : worst) {
      // In LLVM IR the loop is shown at an instruction, whose own verdict must mark that line.
      Candidate loop = ofControl(LineFact::Loop, *branch);
      loop.role = map.isSource() ? Role::Input : Role::Part;
      add(lineOfLoop(*cycle->getHeader()), loop);
    }
  }

  void addExcerpts() {
    // Maps the first line of each range to its last. A file that is included in the middle of a
    // function has no DISubprogram, so each line with a fact is covered too.
    std::map<SourceLine, unsigned> ranges;
    const auto cover = [&](SourceLine first, unsigned last) {
      ranges[first] = std::max(ranges[first], last);
    };
    if (const DISubprogram *own = function.getSubprogram())
      cover(result.place, map.lastLineOf(*own));
    for (const Instruction &instruction : instructions(function))
      if (const DILocation *location = lineOf(instruction)) {
        const DISubprogram &owner = *location->getScope()->getSubprogram();
        if (owner.getLine() != 0)
          cover(sources.sourceLineOf(owner.getFile(), owner.getLine()), map.lastLineOf(owner));
      }
    for (const SourceLine &place : make_first_range(candidates))
      cover(place, place.line);

    for (const auto &[first, last] : ranges) {
      Excerpt *open = result.excerpts.empty() ? nullptr : &result.excerpts.back();
      if (open && open->first.file == first.file && first.line <= open->lastLine + 1)
        open->lastLine = std::max(open->lastLine, last);
      else
        result.excerpts.push_back({first, last});
    }
    for (Excerpt &excerpt : result.excerpts)
      excerpt.lastLine = sources.endOfExcerpt(excerpt.first, excerpt.lastLine);
    std::ranges::sort(result.excerpts, {}, [&](const Excerpt &excerpt) {
      return std::pair(excerpt.first.file == result.place.file, excerpt.first);
    });
  }

  void keepLine(const Selection &selection) {
    const DISubprogram *own = function.getSubprogram();
    const unsigned compiled =
        sources.sourceLineOf(own ? own->getUnit()->getFile() : nullptr, 0).file;
    std::erase_if(candidates, [&](const auto &entry) {
      const SourceLine place = entry.first;
      return place.line != selection.line ||
             (selection.file.empty() ? place.file != compiled
                                     : !sources.isNamed(place.file, selection.file));
    });
  }

  void keepValue(const std::string &name) {
    std::optional<std::pair<SourceLine, Candidate>> kept;
    const auto keepIfWorse = [&](Candidate candidate, const DILocation *location) {
      if (kept && !isWorse(candidate.fact, kept->second.fact))
        return;
      candidate.fact.name = map.isSource() ? name : "%" + name;
      candidate.fact.column = location ? location->getColumn() : 0;
      kept = {location ? sources.sourceLineOf(*location) : result.place, candidate};
    };
    const auto consider = [&](const Value &value, const DILocation *location) {
      if (map.nameOf(value) != (map.isSource() ? name : "%" + name))
        return;
      keepIfWorse(map.probeOf(value) ? ofUse(cast<User>(value).getOperandUse(0), Role::Result)
                                     : ofValue(value, Role::Result),
                  location);
      // Its reads count too: after a divergent loop, one may be worse than any assignment.
      if (map.isSource())
        for (const Use &use : value.uses())
          if (const DILocation *reader = lineOf(*cast<Instruction>(use.getUser())))
            keepIfWorse(ofUse(use, Role::Result), reader);
    };
    for (const Argument &argument : function.args())
      consider(argument, nullptr);
    for (const Instruction &instruction : instructions(function))
      consider(instruction, explainer.lineFor(instruction));
    candidates.clear();
    if (kept)
      candidates[kept->first] = {kept->second};
  }

  LineReport sift(std::vector<Candidate> &ofLine, bool explains) {
    const Role best = std::ranges::min_element(ofLine, decidesBefore)->role;
    erase_if(ofLine, [&](const Candidate &candidate) {
      return candidate.fact.kind == LineFact::Value && candidate.role != best;
    });
    std::ranges::sort(ofLine, {}, [](const Candidate &each) {
      return std::tie(each.fact.column, each.fact.kind, each.fact.name);
    });
    LineReport line;
    line.deciding = std::ranges::min_element(ofLine, decidesBefore) - ofLine.begin();
    for (Candidate &candidate : ofLine) {
      if (explains)
        candidate.fact.why = std::visit([&](auto *subject) { return explainer.explain(*subject); },
                                        candidate.subject);
      line.facts.push_back(std::move(candidate.fact));
    }
    return line;
  }

  const Uniformity &uniformity;
  Function &function;
  const SourceMap &map;
  Sources &sources;
  FunctionReport result;
  Explainer explainer;
  AccessClassifier classifier;
  std::map<SourceLine, std::vector<Candidate>> candidates;
  std::map<std::tuple<SourceLine, unsigned, LineFact::Kind, std::string>, size_t> positions;
  std::vector<std::pair<SourceLine, Candidate>> inBlock;
  DenseMap<const BasicBlock *, unsigned> blockIndex;
};

} // namespace

FunctionReport buildReport(const Uniformity &uniformity, const UniformityOptions &options,
                           const SourceMap &map, Sources &sources, const Selection &selection) {
  return ReportBuilder(uniformity, options, map, sources).build(selection);
}

} // namespace lanewise::report
