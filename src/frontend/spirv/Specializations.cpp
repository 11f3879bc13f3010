// The values of specialization constants: those that are given, and those that stay open.
#include "frontend/spirv/Instructions.h"
#include "frontend/spirv/Module.h"
#include "frontend/spirv/Variables.h"

#include "ir/Specialization.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace llvm;
using enum spv::Op;
using spv::Decoration;

namespace lanewise::spirv {
namespace {

/// A constant expression that is nested more deeply becomes one unknown value.
constexpr unsigned deepestExpression = 256;

std::optional<uint64_t> parseInteger(StringRef text, unsigned width, bool mayBeNegative,
                                     bool mayFillAllBits) {
  const bool isNegative = text.consume_front("-"), isHex = text.consume_front_insensitive("0x");
  uint64_t size = 0;
  if (!to_integer(text, size, isHex ? 16 : 10) || (isNegative && !mayBeNegative))
    return std::nullopt;
  const uint64_t most = isNegative                ? maxUIntN(width - 1) + 1
                        : mayFillAllBits || isHex ? maxUIntN(width)
                                                  : maxUIntN(width - 1);
  return size <= most ? std::optional(isNegative ? -size : size) : std::nullopt;
}

std::optional<uint64_t> parseFloat(StringRef text, unsigned width) {
  APFloat number(width == 16   ? APFloat::IEEEhalf()
                 : width == 32 ? APFloat::IEEEsingle()
                               : APFloat::IEEEdouble());
  const auto status =
      expectedToOptional(number.convertFromString(text, RoundingMode::NearestTiesToEven));
  return status && !(*status & APFloat::opOverflow)
             ? std::optional(number.bitcastToAPInt().getZExtValue())
             : std::nullopt;
}

/// The bits that `stated` has as a value of the type that the statement `type` declares.
Expected<uint64_t> bitsOf(const StatedConstant &stated, const Statement *type,
                          const Outline &outline) {
  const StringRef text = stated.value;
  const Words words = type ? type->operands : Words();
  const unsigned width = words.empty() ? 0 : words[0];
  std::optional<uint64_t> bits;
  std::string wanted = "no value from the command line";
  if (type && type->op == OpTypeBool) {
    wanted = "true or false";
    if (is_contained({"true", "1", "false", "0"}, text))
      bits = text == "true" || text == "1";
  } else if (words.size() == 2 && type->op == OpTypeInt && width >= 8 && width <= 64) {
    // A kernel's integers have no sign.
    const bool isSigned = words[1] != 0;
    wanted = (outline.isKernel ? "an"
              : isSigned       ? "a signed"
                               : "an unsigned") +
             (" integer of " + utostr(width) + " bits");
    bits = parseInteger(text, width, isSigned || outline.isKernel, !isSigned);
  } else if (words.size() == 1 && type->op == OpTypeFloat && is_contained({16U, 32U, 64U}, width)) {
    wanted = "a float of " + utostr(width) + " bits";
    bits = parseFloat(text, width);
  }
  if (bits)
    return *bits;
  return errorAt({outline.name}, "the specialization constant " + stated.id + " takes " + wanted +
                                     ", not '" + text + "'");
}

Error noSuchConstant(const Outline &outline, StringRef id) {
  std::map<uint32_t, StringRef> names;
  for (const Statement *statement : outline.declarations)
    if (const auto number = outline.literal(statement->result, Decoration::SpecId))
      names[*number] = std::max(names[*number], outline.nameOf(statement->result));
  SmallVector<std::string> known;
  for (const auto &[number, name] : names)
    known.push_back(utostr(number) + (name.empty() ? "" : " (" + name.str() + ")"));
  return errorAt({outline.name}, "there is no specialization constant " + id + "; the file has " +
                                     (known.empty() ? "none" : join(known, ", ")));
}

/// The first constant that has `id` as its `SpecId` or its name, or null.
const Statement *findConstant(const Outline &outline, StringRef id) {
  const auto found = find_if(outline.declarations, [&](const Statement *statement) {
    const auto number = outline.literal(statement->result, Decoration::SpecId);
    return number && (id == utostr(*number) || id == outline.nameOf(statement->result));
  });
  return found == outline.declarations.end() ? nullptr : *found;
}

Error addStatedConstants(Decoder &in) {
  const Outline &outline = in.outline;
  for (const std::string &id : in.options.requiredConstants)
    if (!findConstant(outline, id))
      return noSuchConstant(outline, id);
  for (const StatedConstant &stated : in.options.statedConstants) {
    const Statement *constant = findConstant(outline, stated.id);
    if (!constant)
      continue;
    const auto type = find_if(outline.declarations, [&](const Statement *each) {
      return each->result == constant->type;
    });
    if (Error error =
            bitsOf(stated, type == outline.declarations.end() ? nullptr : *type, outline)
                .moveInto(
                    in.specializations[*outline.literal(constant->result, Decoration::SpecId)]))
      return error;
  }
  return Error::success();
}

/// A host sets a `SpecId`, not a constant, and glslang makes two constants with one id of this:
///
///     layout(constant_id = 0) const uint GROUP = 64;
///     layout(local_size_x_id = 0) in;
///
/// Both get the launch's local size. Without a launch they get the default of the `local_size`
/// constant, unless that is 1, which glslang writes when the source states none. Then the other's
/// default counts.
std::map<uint32_t, uint64_t> localSizeConstants(Decoder &in,
                                                ArrayRef<const EntryPointInfo *> entries) {
  SmallVector<Words> sizes;
  for (const EntryPointInfo *entry : entries)
    sizes.push_back(
        in.outline.mode(entry->function, spv::ExecutionMode::LocalSizeId).value_or(Words()));
  for (const Statement *statement : in.outline.workGroupSizes)
    sizes.push_back(statement->operands);
  std::map<Id, uint32_t> defaults;
  for (const Statement *statement : in.outline.declarations)
    if (statement->op == OpSpecConstant && !statement->operands.empty())
      defaults[statement->result] = statement->operands[0];
  std::map<uint32_t, uint64_t> localSizeValues;
  for (const Words size : sizes)
    for (const auto [dimension, id] : enumerate(size.take_front(3)))
      if (const auto specId = in.outline.literal(id, Decoration::SpecId);
          specId && defaults.contains(id))
        localSizeValues.try_emplace(
            *specId, in.options.localSize ? (*in.options.localSize)[dimension] : defaults.at(id));
  for (const auto [id, value] : defaults)
    if (const auto specId = in.outline.literal(id, Decoration::SpecId);
        specId && !in.options.localSize && value > 1 && localSizeValues.contains(*specId) &&
        localSizeValues[*specId] <= 1)
      localSizeValues[*specId] = value;
  return localSizeValues;
}

/// The value that the host may give a constant that depends on no other.
Value *unknownValue(Decoder &in, Id id, const IdValue &item) {
  Type *type = item.type->ir;
  const auto number = in.outline.literal(id, Decoration::SpecId);
  if (number && in.root.sizeDimensions.contains(*number) && type->isIntegerTy(32))
    return in.builder.CreateTrunc(
        in.call(BuiltinId::LocalSize, {in.builder.getInt32(in.root.sizeDimensions.at(*number))}),
        type);
  if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy())
    return item.ir;
  GlobalVariable *name = makeGlobal(in, in.builder.getInt8Ty(), in.outline.nameOf(id), GlobalSpace);
  if (number)
    name->setMetadata(defaultValueMetadata, MDNode::get(in.context, ValueAsMetadata::get(item.ir)));
  return in.call(BuiltinId::DrawInput, {name}, type);
}

} // namespace

Error chooseSpecializations(Decoder &in, ArrayRef<const EntryPointInfo *> entries) {
  in.specializations = in.options.specializations;
  if (Error error = addStatedConstants(in))
    return error;
  in.fixedConstants.insert_range(make_first_range(in.specializations));
  std::map<uint32_t, uint64_t> sizes = localSizeConstants(in, entries);
  if (in.options.localSize)
    in.fixedConstants.insert_range(make_first_range(sizes));
  in.specializations.merge(sizes);
  return Error::success();
}

IdValue openConstant(Decoder &in, Id id) {
  const IRBuilderBase::InsertPointGuard guard(in.builder);
  in.builder.SetInsertPoint(in.root.prologue);
  const SaveAndRestore built(in.built, {});
  const SaveAndRestore depth(in.root.constantDepth, in.root.constantDepth + 1);
  IdValue item = in.constants.at(id);
  const Statement *expression = std::exchange(item.openDefinition, nullptr);
  if (is_contained({OpSpecConstantOp, OpSpecConstantComposite, OpSpecConstantCompositeReplicate},
                   expression->op) &&
      in.root.constantDepth < deepestExpression) {
    const SaveAndRestore at(in.at, *expression);
    const SaveAndRestore locals(in.locals, &in.root.variables);
    translateInstruction(in);
  } else {
    item.ir = unknownValue(in, id, item);
  }
  return in.root.variables.try_emplace(id, item).first->second;
}

} // namespace lanewise::spirv
