#include "witness/Expressions.h"

#include "analysis/WarpMasks.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/Specialization.h"
#include "witness/Operations.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;

namespace lanewise::witness {
namespace {

/// Aggregates with more scalars than this are not taken apart.
constexpr uint64_t mostParts = 256;

uint64_t partsOf(const Type &type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(&type))
    return vector->getNumElements();
  if (type.isArrayTy())
    return SaturatingMultiply(type.getArrayNumElements(), partsOf(*type.getArrayElementType()));
  uint64_t parts = !type.isStructTy();
  if (type.isStructTy())
    for (const Type *field : type.subtypes())
      parts = SaturatingAdd(parts, partsOf(*field));
  return parts;
}

/// The first part of the member that an `insertvalue` or `extractvalue` names.
unsigned firstPartOf(const Type *type, ArrayRef<unsigned> indices) {
  uint64_t first = 0;
  for (const unsigned index : indices) {
    if (type->isArrayTy())
      first += index * partsOf(*type->getArrayElementType());
    else
      for (const Type *field : type->subtypes().take_front(index))
        first += partsOf(*field);
    type = type->getContainedType(type->isArrayTy() ? 0 : index);
  }
  return first;
}

/// The member of an aggregate or a vector that holds a part, and the part's number within it.
std::pair<unsigned, unsigned> memberWith(const Type &type, unsigned part) {
  if (!type.isStructTy()) {
    const uint64_t each = partsOf(*type.getContainedType(0));
    return {part / each, part % each};
  }
  unsigned member = 0;
  for (; part >= partsOf(*type.getContainedType(member)); ++member)
    part -= partsOf(*type.getContainedType(member));
  return {member, part};
}

/// Zero for a part that trials do not compute.
unsigned bitsOf(const Type &type, unsigned part) {
  if (type.isAggregateType() || type.isVectorTy()) {
    const auto [member, inner] = memberWith(type, part);
    return bitsOf(*type.getContainedType(type.isStructTy() ? member : 0), inner);
  }
  if (type.isPointerTy())
    return 64;
  const bool isNumber = type.isIntegerTy() || type.isFloatTy() || type.isDoubleTy();
  return isNumber && type.getScalarSizeInBits() <= 64 ? type.getScalarSizeInBits() : 0;
}

} // namespace

Expressions::Expressions(const Function &kernel, const KnownLaunch &launch, Objects &objects)
    : nodes{Node{.origins = FromData}}, kernel(kernel), launch(launch), objects(objects) {}

NodeId Expressions::add(Node node) {
  if (is_contained(node.operands, unknown))
    return unknown;
  if (any_of(node.operands, [&](NodeId operand) { return nodes[operand].block != nullptr; }))
    node.block = current;
  if (!node.block)
    if (const auto [entry, isNew] = invariants.try_emplace(
            {node.op, node.bits, node.immediate, node.operands, node.value}, nodes.size());
        !isNew)
      return entry->second;
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

NodeId Expressions::constant(unsigned bits, uint64_t value) {
  return add({.op = Op::Constant, .bits = uint8_t(bits), .immediate = value});
}

NodeId Expressions::operation(Op op, unsigned bits, ArrayRef<NodeId> operands, uint64_t immediate) {
  return add({op, uint8_t(bits), 0, immediate, SmallVector<NodeId, 3>(operands)});
}

NodeId Expressions::nodeOf(const Value &value, unsigned part) {
  if (const auto known = translated.find({&value, part}); known != translated.end())
    return known->second;
  const uint64_t parts = partsOf(*value.getType());
  if (part >= parts || parts > mostParts || bitsOf(*value.getType(), part) == 0)
    return unknown;
  const auto *instruction = dyn_cast<Instruction>(&value);
  const SaveAndRestore place(current, instruction ? instruction->getParent() : nullptr);
  // In unreachable code, an instruction may be its own operand.
  translated[{&value, part}] = unknown;
  const NodeId node = translate(value, part);
  return translated[{&value, part}] = node;
}

void Expressions::completePhis() {
  while (!openPhis.empty()) {
    const NodeId phi = openPhis.back();
    openPhis.pop_back();
    for (const Value *input : cast<PHINode>(nodes[phi].value)->incoming_values()) {
      // A variable that is unset on one path is not used after that path.
      const NodeId operand = isa<UndefValue>(input) ? constant(nodes[phi].bits, 0)
                                                    : nodeOf(*input, nodes[phi].immediate);
      nodes[phi].operands.push_back(operand);
    }
  }
}

NodeId Expressions::translate(const Value &value, unsigned part) {
  const Type &type = *value.getType();
  const auto bits = uint8_t(bitsOf(type, part));
  const bool isScalar = !type.isAggregateType() && !type.isVectorTy();
  if (isa<Constant>(value) && !isScalar) {
    const auto [member, inner] = memberWith(type, part);
    const Constant *element = cast<Constant>(value).getAggregateElement(member);
    return element ? nodeOf(*element, inner) : unknown;
  }
  if (const std::optional<uint64_t> number = numberOf(value))
    return constant(bits, *number);
  if (isa<GlobalVariable, AllocaInst, Argument>(value) && type.isPointerTy())
    return add({.op = Op::Address, .bits = bits, .value = &value});
  if (const auto *argument = dyn_cast<Argument>(&value); argument && !type.isAggregateType()) {
    if (argument->getArgNo() < launch.arguments.size() && type.isIntegerTy())
      if (const KnownLaunch::Number given = launch.arguments[argument->getArgNo()])
        return constant(bits, *given & maskTrailingOnes<uint64_t>(bits));
    for (const unsigned axis : seq(3))
      if (launch.sizeArguments[axis] == argument->getArgNo() && type.isIntegerTy())
        return operation(
            Op::Resize, bits,
            {add({Op::Query, 64, 0, uint64_t(BuiltinId::LocalSize), {constant(32, axis)}})});
    return add({Op::Input, bits, FromGuess, part, {}, &value});
  }
  if (isa<PHINode>(value))
    return openPhis.emplace_back(add({Op::Phi, bits, 0, part, {}, &value, current}));
  if (const auto *address = dyn_cast<GEPOperator>(&value))
    return isScalar ? translateAddress(*address) : unknown;
  if (const auto *load = dyn_cast<LoadInst>(&value))
    return translateLoad(*load, part);
  if (const auto *call = dyn_cast<CallInst>(&value))
    return translateCall(*call, part);
  const auto *instruction = dyn_cast<Operator>(&value);
  if (!instruction)
    return unknown;
  const Op op = operationOf(instruction->getOpcode());
  if (op == Op::Unknown)
    return translateShape(*instruction, part);
  SmallVector<NodeId, 3> operands;
  for (const Value *operand : instruction->operand_values())
    operands.push_back(nodeOf(*operand, partsOf(*operand->getType()) == 1 ? 0 : part));
  const auto *comparison = dyn_cast<CmpInst>(instruction);
  return operation(op, bits, operands, comparison ? comparison->getPredicate() : 0);
}

/// For the instructions that only move parts around.
NodeId Expressions::translateShape(const Operator &operation, unsigned part) {
  const auto operand = [&](unsigned number) -> const Value & {
    return *operation.getOperand(number);
  };
  if (isa<FreezeInst, AddrSpaceCastOperator>(operation))
    return nodeOf(operand(0), part);
  if (isa<ExtractElementInst>(operation))
    if (const std::optional<uint64_t> index = numberOf(operand(1)))
      return nodeOf(operand(0), std::min(*index, mostParts));
  if (isa<InsertElementInst>(operation))
    if (const std::optional<uint64_t> index = numberOf(operand(2)))
      return *index == part ? nodeOf(operand(1)) : nodeOf(operand(0), part);
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&operation)) {
    const unsigned from = shuffle->getMaskValue(part), count = partsOf(*operand(0).getType());
    return from < count ? nodeOf(operand(0), from) : nodeOf(operand(1), from - count);
  }
  if (const auto *extract = dyn_cast<ExtractValueInst>(&operation))
    return nodeOf(operand(0), firstPartOf(operand(0).getType(), extract->getIndices()) + part);
  if (const auto *insert = dyn_cast<InsertValueInst>(&operation)) {
    const unsigned inner = part - firstPartOf(insert->getType(), insert->getIndices());
    return inner < partsOf(*operand(1).getType()) ? nodeOf(operand(1), inner)
                                                  : nodeOf(operand(0), part);
  }
  return unknown;
}

NodeId Expressions::translateAddress(const GEPOperator &address) {
  SmallMapVector<Value *, APInt, 4> terms;
  APInt offset(64, 0);
  const DataLayout &layout = kernel.getDataLayout();
  if (layout.getIndexSizeInBits(address.getPointerAddressSpace()) != 64 ||
      !address.collectOffset(layout, 64, terms, offset))
    return unknown;
  NodeId sum = nodeOf(*address.getPointerOperand());
  if (!offset.isZero())
    sum = operation(Op::Add, 64, {sum, constant(64, offset.getZExtValue())});
  for (const auto &[index, stride] : terms) {
    NodeId term = nodeOf(*index);
    if (nodes[term].bits != 64)
      term = operation(Op::SExt, 64, {term});
    sum = operation(Op::Add, 64,
                    {sum, operation(Op::Mul, 64, {term, constant(64, stride.getZExtValue())})});
  }
  return sum;
}

NodeId Expressions::translateLoad(const LoadInst &load, unsigned part) {
  const auto behind = objectsBehind(*load.getPointerOperand());
  if (!load.isSimple() || load.getType()->isAggregateType() || behind.size() != 1 ||
      !objects.isReadOnly(*behind.front()))
    return unknown;
  const Value &object = *behind.front();
  const Type &type = *load.getType();
  const auto bits = uint8_t(bitsOf(type, part));
  // A count or a flag in a buffer may be chosen like an argument, but a number is just data.
  const bool isChosen = !tableOf(object);
  if (isChosen && !holdsParameters(object) && !type.isIntOrIntVectorTy())
    return unknown;
  NodeId address = nodeOf(*load.getPointerOperand());
  if (part != 0)
    address = operation(Op::Add, 64, {address, constant(64, part * bits / 8)});
  const uint8_t origins = !isChosen ? 0 : holdsParameters(object) ? FromGuess : FromContents;
  return add({Op::Read, bits, origins, 0, {address}, &load});
}

NodeId Expressions::translateCall(const CallInst &call, unsigned part) {
  const unsigned bits = bitsOf(*call.getType(), part);
  const auto operand = [&](unsigned number) {
    const Value &value = *call.getArgOperand(number);
    return nodeOf(value, partsOf(*value.getType()) == 1 ? 0 : part);
  };
  const Builtin *builtin = builtinOf(call);
  if (builtin && builtin->kind == BuiltinKind::Query)
    return translateQuery(call);
  if (builtin && builtin->kind == BuiltinKind::Subgroup)
    return translateWarpOperation(call, part);
  if (isBuiltinCall(call, BuiltinId::Pin) || call.getIntrinsicID() == Intrinsic::expect)
    return operand(0);
  if (isBuiltinCall(call, BuiltinId::DrawInput))
    return translateDefault(*call.getArgOperand(0), bits);
  if (isBuiltinCall(call, BuiltinId::ImageSize) && isa<Argument>(call.getArgOperand(0)))
    return add({Op::Input, uint8_t(bits), FromGuess, part, {}, &call});
  // `mad24(a, b, c)` is two operations, each of which takes the result so far and one more operand.
  NodeId result = unknown;
  for (const auto [step, op] : enumerate(operationsOf(call))) {
    const NodeId left = step == 0 ? operand(0) : result;
    result =
        isUnary(op) ? operation(op, bits, {left}) : operation(op, bits, {left, operand(step + 1)});
  }
  return result;
}

NodeId Expressions::translateDefault(const Value &input, unsigned bits) {
  const auto *variable = dyn_cast<GlobalVariable>(&input);
  const MDNode *stated = variable ? variable->getMetadata(defaultValueMetadata) : nullptr;
  const Constant *value = stated && stated->getNumOperands() == 1
                              ? mdconst::dyn_extract_or_null<Constant>(stated->getOperand(0))
                              : nullptr;
  const std::optional<uint64_t> number = value ? numberOf(*value) : std::nullopt;
  return number ? add({Op::Constant, uint8_t(bits), FromDefault, *number, {}, variable}) : unknown;
}

NodeId Expressions::translateQuery(const CallInst &call) {
  const Builtin &query = *builtinOf(call);
  const std::optional<uint64_t> axis = call.arg_empty() ? 0 : numberOf(*call.getArgOperand(0));
  if (!axis || *axis >= 3)
    return unknown;
  uint8_t origins = query.atMost < Scope::WorkGroup ? FromLocalId : 0;
  if (query.id == BuiltinId::GlobalId || query.id == BuiltinId::GroupId)
    origins |= FromGroupId;
  if ((query.id == BuiltinId::NumGroups || query.id == BuiltinId::GlobalSize) &&
      !launch.groups[*axis])
    origins |= FromGuess;
  return add({Op::Query,
              uint8_t(bitsOf(*call.getType(), 0)),
              origins,
              uint64_t(query.id),
              {constant(32, *axis)}});
}

/// Without a mask, the result depends on where lanes reconverge, so it is not computed.
NodeId Expressions::translateWarpOperation(const CallInst &call, unsigned part) {
  const Instruction *mask = maskOf(call);
  if (!mask)
    return unknown;
  const auto bits = uint8_t(bitsOf(*call.getType(), part));
  if (isBuiltinCall(call, BuiltinId::SubGroupShuffle)) {
    const NodeId value = nodeOf(*call.getArgOperand(0), part);
    return add(
        {Op::Shuffle, bits, 0, 0, {value, nodeOf(*call.getArgOperand(1))}, nullptr, current});
  }
  if (part != 0)
    return constant(bits, 0);
  const NodeId vote = nodeOf(*call.getArgOperand(0));
  return add({Op::Ballot, bits, 0, 0, {vote, nodeOf(*mask->getOperand(0))}, nullptr, current});
}

} // namespace lanewise::witness
