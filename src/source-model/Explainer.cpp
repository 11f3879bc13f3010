#include "source-model/Explainer.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/Shader.h"
#include "support/Assert.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::source_model {
namespace {

const DILocation *firstLineOf(iterator_range<BasicBlock::const_iterator> instructions) {
  for (const Instruction &instruction : instructions)
    if (const DILocation *location = lineOf(instruction))
      return location;
  return nullptr;
}

const Function &functionOf(const Value &value) {
  const auto *argument = dyn_cast<Argument>(&value);
  return argument ? *argument->getParent() : *cast<Instruction>(value).getFunction();
}

bool isBranch(const Value &value) { return isa<BranchInst, SwitchInst, IndirectBrInst>(value); }

/// Returns the built-in variable that CUDA or GLSL has for a query, or nothing for OpenCL C.
StringRef variableFor(BuiltinId query, const Function &function) {
  static constexpr struct {
    BuiltinId query;
    StringLiteral cuda, shader;
  } variables[] = {{BuiltinId::GlobalId, "", "gl_GlobalInvocationID"},
                   {BuiltinId::LocalId, "threadIdx", "gl_LocalInvocationID"},
                   {BuiltinId::GroupId, "blockIdx", "gl_WorkGroupID"},
                   {BuiltinId::SubGroupId, "", "gl_SubgroupID"},
                   {BuiltinId::SubGroupLocalId, "", "gl_SubgroupInvocationID"}};
  for (const auto &entry : variables)
    if (entry.query == query && (isCudaKernel(function) || stageOf(function) != Stage::Kernel))
      return isCudaKernel(function) ? entry.cuda : entry.shader;
  return "";
}

/// Returns the call as the source would spell it: `get_global_id(0)`, `threadIdx.x`, `helper()`.
std::string spellingOf(const CallBase &call) {
  const Function *callee = call.getCalledFunction();
  if (!callee)
    return call.isInlineAsm() ? "the inline assembly" : "the indirect call";
  const Builtin *builtin = builtinOf(*callee);
  if (!builtin)
    return printable(StringRef(demangle(callee->getName())).split('(').first) + "()";
  const auto *dimension = builtin->kind == BuiltinKind::Query && call.arg_size() == 1
                              ? dyn_cast<ConstantInt>(call.getArgOperand(0))
                              : nullptr;
  if (const StringRef variable = variableFor(builtin->id, *call.getFunction());
      !variable.empty() && (!dimension || dimension->getZExtValue() < 3))
    return variable.str() + (dimension ? std::string{'.', "xyz"[dimension->getZExtValue()]} : "");
  if (builtin->id == BuiltinId::Descriptor)
    return "the index";
  if (is_contained({BuiltinId::StageInput, BuiltinId::FlatInput}, builtin->id)) {
    StringRef input = getUnderlyingObject(call.getArgOperand(0))->getName();
    // LLVM appends a number where two entry points have inputs of one name.
    while (input.contains('.') && all_of(input.rsplit('.').second, isDigit))
      input = input.rsplit('.').first;
    return input.empty() ? "an input" : "the input '" + printable(input) + "'";
  }
  if (const StringRef operation = operationOf(call); !operation.empty())
    return operation.str();
  const StringRef name = builtin->source.empty() ? builtin->name : builtin->source.split(' ').first;
  return (name + "(" + (dimension ? utostr(dimension->getZExtValue()) : "") + ")").str();
}

/// Returns a phrase such as "the load from 'a'", or nothing for plain arithmetic.
std::string descriptionOf(const Value &value, const SourceMap &map) {
  const auto in = [&](const Value *pointer, const char *preposition) {
    const std::string name = map.nameOfMemory(*pointer);
    return name.empty() ? "" : preposition + ("'" + name + "'");
  };
  if (const auto *bulk = dyn_cast<MemIntrinsic>(&value))
    return (isa<MemTransferInst>(bulk) ? "the copy" : "the store") + in(bulk->getDest(), " to ");
  if (const auto *call = dyn_cast<CallBase>(&value))
    return spellingOf(*call);
  if (const Value *pointer = getLoadStorePointerOperand(&value))
    return isa<LoadInst>(value) ? "the load" + in(pointer, " from ")
                                : "the store" + in(pointer, " to ");
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(value))
    return "the atomic operation" + in(cast<Instruction>(value).getOperand(0), " on ");
  if (isa<ReturnInst>(value))
    return "the result";
  return isBranch(value) ? "the branch" : "";
}

} // namespace

StringRef wordFor(Scope scope) {
  return std::array{"none", "subgroup", "work-group", "dispatch"}[size_t(scope)];
}

StringRef itemWordOf(const Function &function) {
  const Stage stage = stageOf(function);
  if (stage == Stage::Kernel)
    return isCudaKernel(function) ? "thread" : "work-item";
  return stage == Stage::Fragment ? "fragment" : "invocation";
}

std::string peersOf(Scope scope, const Function &function) {
  return ((scope == Scope::None ? itemWordOf(function) : wordFor(scope)) + "s").str();
}

const DILocation *lineOfLoop(const BasicBlock &header) {
  for (const BasicBlock *latch : predecessors(&header))
    if (const MDNode *loop = latch->getTerminator()->getMetadata(LLVMContext::MD_loop);
        loop && loop->getNumOperands() > 1 && latch->getSingleSuccessor())
      if (const auto *start = dyn_cast_or_null<DILocation>(loop->getOperand(1)))
        return start;
  return firstLineOf(header);
}

std::optional<unsigned> Explainer::explain(const Value &value) {
  return addSteps(uniformity.explain(value));
}

std::optional<unsigned> Explainer::explain(const Use &use) {
  std::vector<Cause> chain = uniformity.explain(use);
  if (chain.empty() || chain.front().value == use.getUser())
    return addSteps(chain);
  // Begin with a step about the user, unless that would repeat the next step's line and variable.
  const Cause user{.kind = Cause::Kind::Operand,
                   .value = use.getUser(),
                   .scope = chain.front().scope,
                   .from = chain.front().value};
  const std::string name = map.nameOf(*user.value);
  if (sourceLineOf(user) != sourceLineOf(chain.front()) ||
      (map.probeOf(*user.value) && !name.empty() && name != map.nameOf(*user.from)))
    chain.insert(chain.begin(), user);
  return addSteps(chain);
}

std::optional<unsigned> Explainer::addSteps(ArrayRef<Cause> chain) {
  LANEWISE_ASSERT(chain.empty() || !chain.back().from, "a chain of causes ends at a source");
  SmallVector<const Cause *> shown;
  for (const Cause &link : chain)
    if (shown.empty() || deservesStep(link, *shown.back()))
      shown.push_back(&link);

  std::optional<unsigned> step;
  const Cause *next = nullptr;
  for (const Cause *link : reverse(shown)) {
    const auto [entry, isNew] =
        known.try_emplace({link->value, link->kind, link->via, link->scope, step}, steps.size());
    if (isNew) {
      const DILocation *location = locationOf(*link);
      steps.push_back({link->kind, sourceLineOf(*link), location ? location->getColumn() : 0,
                       textOf(*link, next), step});
    }
    step = entry->second;
    next = link;
  }
  return step;
}

/// Whether the link is worth a step of its own. Arithmetic within one line is not, and nor is a phi
/// that only passes a value on, since the reader sees neither in the source.
bool Explainer::deservesStep(const Cause &link, const Cause &previous) {
  if (!map.isSource() || link.kind != Cause::Kind::Operand || !link.from ||
      isa<LoadInst, StoreInst, MemIntrinsic>(link.value) || isBranch(*link.value))
    return true;
  const auto *instruction = dyn_cast<Instruction>(link.value);
  if (instruction && !lineOf(*instruction))
    return false;
  return !map.nameOf(*link.value).empty() || sourceLineOf(link) != sourceLineOf(previous);
}

/// A phi has no line. This finds an assignment to its variable that lies on only some of the paths
/// to it, such as `x = 1` in `if (c) x = 1;`, to show in its place.
const DILocation *Explainer::assignmentBehind(const PHINode &phi) {
  const std::string variable = map.nameOf(phi);
  if (variable.empty())
    return nullptr;
  Function &function = *const_cast<Function *>(phi.getFunction());
  const DominatorTree &tree = dominators.try_emplace(&function, function).first->second;
  const DomTreeNode *own = tree.getNode(phi.getParent());
  for (const BasicBlock *incoming : phi.blocks())
    for (const DomTreeNode *node = tree.getNode(incoming); node && own && node != own->getIDom();
         node = node->getIDom())
      for (const Instruction &instruction : reverse(*node->getBlock()))
        if (map.probeOf(instruction) && map.nameOf(instruction) == variable)
          return lineOf(instruction);
  return nullptr;
}

const DILocation *Explainer::locationOf(const Cause &link) {
  const auto *instruction = dyn_cast<Instruction>(link.value);
  if (!instruction)
    return nullptr;
  if (const DILocation *location = lineOf(*instruction))
    return location;
  if (const auto *phi = dyn_cast<PHINode>(instruction); phi && link.kind == Cause::Kind::Join) {
    const auto [entry, isNew] = assignments.try_emplace(phi);
    if (isNew)
      entry->second = assignmentBehind(*phi);
    if (entry->second)
      return entry->second;
  }
  // An instruction without a line is shown at the next instruction that has one.
  SmallPtrSet<const BasicBlock *, 4> seen;
  const BasicBlock *block = instruction->getParent();
  const DILocation *location = firstLineOf({instruction->getIterator(), block->end()});
  while (!location && seen.insert(block).second && !succ_empty(block)) {
    block = *succ_begin(block);
    location = firstLineOf(*block);
  }
  return location;
}

SourceLine Explainer::sourceLineOf(const Cause &link) {
  const DILocation *location = locationOf(link);
  return location ? sources.sourceLineOf(*location) : sources.sourceLineOf(functionOf(*link.value));
}

std::string Explainer::lineName(const DILocation *location, const Cause &from) {
  if (!location)
    return "";
  const bool isElsewhere = sources.sourceLineOf(*location).file != sourceLineOf(from).file;
  return " on line " + utostr(location->getLine()) +
         (isElsewhere ? " of " + printable(location->getFilename()) : "");
}

std::string Explainer::subjectOf(const Value &value) const {
  if (const std::string name = map.nameOf(value); !name.empty())
    return "'" + name + "'";
  if (const std::string description = descriptionOf(value, map); !description.empty())
    return description;
  return value.getType()->isPointerTy() ? "the address" : "the value";
}

/// Returns the words by which the sentence about `user` refers to `link`, the next step.
std::string Explainer::objectOf(const Cause &link, const Cause &user) {
  if (link.kind == Cause::Kind::TemporalExit && link.via && !map.nameOf(*link.via).empty() &&
      map.nameOf(*link.value).empty())
    return subjectOf(*link.via);
  const bool needsLine =
      map.nameOf(*link.value).empty() && sourceLineOf(link) != sourceLineOf(user);
  return subjectOf(*link.value) + (needsLine ? lineName(locationOf(link), user) : "");
}

std::string Explainer::textOf(const Cause &link, const Cause *next) {
  const std::string subject = subjectOf(*link.value);
  const std::string what = descriptionOf(*link.value, map);
  const std::string who = peersOf(link.scope, uniformity.function());
  // A named value reads "'i' comes from get_global_id(0), which", and another "get_global_id(0)".
  const std::string origin =
      what.empty() || what == subject ? subject : subject + " comes from " + what + ", which";
  const std::string object = next ? objectOf(*next, link) : "";
  const std::string cycle = link.cycle ? lineName(lineOfLoop(*link.cycle), link) : "";

  switch (link.kind) {
  case Cause::Kind::Source:
    return origin +
           (isa<AtomicRMWInst, AtomicCmpXchgInst>(link.value)
                ? " gives each " + itemWordOf(uniformity.function()).str() + " its own result"
                : " differs between " + who);
  case Cause::Kind::Argument:
    return subject + " is a parameter, and callers may pass values that differ between " + who;
  case Cause::Kind::Operand:
    if (isa<LoadInst>(link.value))
      return origin + " has an address that depends on " + object;
    return subject + " depends on " + (object == subject ? "its earlier value" : object);
  case Cause::Kind::Join:
    return subject + " depends on which way " + object + " went";
  case Cause::Kind::TemporalExit:
    return (link.via ? subjectOf(*link.via) : "a value") + " is used after the loop" + cycle +
           ", which " + who + " leave in different iterations because of " + object;
  case Cause::Kind::IrreducibleCycle:
    return subject + " is in a loop with several entries" + cycle + ", where " + object + " puts " +
           who + " out of step";
  case Cause::Kind::Memory:
    if (!next)
      return origin + " reads memory that may differ between " + who;
    if (isa<StoreInst>(link.value))
      return subject + " depends on " + object;
    return origin + " reads memory that differs between " + who + " because of " + object;
  case Cause::Kind::Call:
    if (!next)
      return origin + " is unknown, and may return values that differ between " + who;
    return origin + " returns a value that depends on " + object;
  }
  llvm_unreachable("every cause has a text");
}

} // namespace lanewise::source_model
