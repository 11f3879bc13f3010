#include "abi/Members.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Metadata.h>

using namespace llvm;

namespace lanewise {
namespace {

/// On a kernel: for each of its first parameters, null or a node of these fields.
constexpr StringLiteral membersMetadata = "lanewise.members";
enum Field : uint8_t { Name, Scalar, Offset, Count, Stride, FirstPart };

MDNode *encode(const Member &member, LLVMContext &context) {
  SmallVector<Metadata *> fields{
      MDString::get(context, member.name),
      MDString::get(context, member.scalar ? member.scalar->name() : "")};
  for (const uint64_t number : {member.offset, member.count, member.stride})
    fields.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), number)));
  for (const Member &part : member.parts)
    fields.push_back(encode(part, context));
  return MDNode::get(context, fields);
}

/// A file of IR may hold any metadata, even a cycle, so this checks all that it reads.
std::optional<Member> decode(const Metadata *data, unsigned &budget, unsigned depthLeft) {
  const auto *node = dyn_cast_or_null<MDNode>(data);
  if (!node || node->getNumOperands() < FirstPart || budget == 0 || depthLeft == 0)
    return std::nullopt;
  --budget;
  const auto text = [&](Field field) {
    const auto *string = dyn_cast_or_null<MDString>(node->getOperand(field));
    return string ? string->getString() : StringRef();
  };
  const auto number = [&](Field field) {
    const auto *value = mdconst::dyn_extract_or_null<ConstantInt>(node->getOperand(field));
    return value ? value->getLimitedValue(uint64_t(1) << 48) : 0;
  };
  Member member{text(Name).str(), number(Offset), ScalarType::named(text(Scalar)), number(Count),
                number(Stride)};
  for (const MDOperand &operand : node->operands().drop_front(FirstPart)) {
    std::optional<Member> part = decode(operand, budget, depthLeft - 1);
    if (!part)
      return std::nullopt;
    member.parts.push_back(std::move(*part));
  }
  if (member.isArray() && (member.scalar || member.parts.size() != 1))
    return std::nullopt;
  // Elements that overlap could make a small buffer hold any number of scalars.
  return member.scalarCount() <= member.bytes() ? std::optional(std::move(member)) : std::nullopt;
}

} // namespace

Member Member::arrayOf(Member element, uint64_t count, uint64_t stride) {
  return {.count = count, .stride = std::max<uint64_t>(stride, 1), .parts = {std::move(element)}};
}

Member Member::ofBytes(uint64_t count) {
  return count == 0 ? Member() : arrayOf({.scalar = ScalarType()}, count, 1);
}

uint64_t Member::scalarCount() const {
  uint64_t sum = scalar ? 1 : 0;
  for (const Member &part : parts)
    sum = SaturatingMultiplyAdd(isArray() ? count : 1, part.scalarCount(), sum);
  return sum;
}

uint64_t Member::bytes() const {
  uint64_t end = scalar ? scalar->bytes : 0;
  for (const Member &part : parts)
    end = std::max(end, SaturatingAdd(part.offset, part.bytes()));
  if (!isArray())
    return end;
  // A column of a row-major matrix reaches further than the stride between the columns.
  return count == 0 ? 0 : SaturatingMultiplyAdd(count - 1, stride, std::max(end, stride));
}

void setMembers(Argument &parameter, const Member &whole) {
  Function &kernel = *parameter.getParent();
  SmallVector<Metadata *> entries;
  if (const MDNode *known = kernel.getMetadata(membersMetadata))
    append_range(entries, known->operands());
  entries.resize(std::max<size_t>(entries.size(), parameter.getArgNo() + 1));
  entries[parameter.getArgNo()] = encode(whole, kernel.getContext());
  kernel.setMetadata(membersMetadata, MDNode::get(kernel.getContext(), entries));
}

std::optional<Member> membersOf(const Argument &parameter) {
  const MDNode *known = parameter.getParent()->getMetadata(membersMetadata);
  if (!known || parameter.getArgNo() >= known->getNumOperands())
    return std::nullopt;
  // A front end counts a matrix or a union as one member, which takes up to three nodes.
  unsigned budget = 4 * memberLimit;
  return decode(known->getOperand(parameter.getArgNo()), budget, /*depthLeft=*/64);
}

} // namespace lanewise
