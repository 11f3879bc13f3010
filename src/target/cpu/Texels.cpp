#include "target/cpu/Texels.h"

#include "ir/Components.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

using Format = ImageDescriptor::Format;
using Level = ImageDescriptor::Level;

/// What stands for 1 in a normalized type, and the largest value of an integer type.
int64_t largestOf(const ChannelTypeRow &row) {
  return row.stored == TexelKind::Signed ? maxIntN(8 * row.bytes) : maxUIntN(8 * row.bytes);
}

/// Whole words, as no processor gathers anything narrower.
Type *wordsOf(IRBuilderBase &builder, unsigned bytes) {
  if (bytes <= 4)
    return builder.getIntNTy(8 * bytes);
  return FixedVectorType::get(builder.getInt32Ty(), bytes / 4);
}

/// From an element's bits, extended to 32.
Value *decode(ImageBuilder &builder, Value *bits, const ChannelTypeRow &row) {
  if (row.id == ChannelType::Half)
    return builder.CreateFPExt(
        builder.CreateBitCast(builder.CreateTrunc(bits, builder.getInt16Ty()), builder.getHalfTy()),
        builder.getFloatTy());
  if (!row.isNormalized)
    return builder.CreateBitCast(bits, builder.getFloatTy());
  if (row.stored == TexelKind::Signed)
    bits = builder.CreateBinaryIntrinsic(Intrinsic::smax, bits, builder.integer(-largestOf(row)));
  return builder.toReal(bits);
}

/// To an i32 whose other bits are zero. Values past the type's range saturate, and NaN gives 0.
Value *encode(ImageBuilder &builder, Value *value, const ChannelTypeRow &row) {
  if (row.id == ChannelType::Half)
    return builder.CreateZExt(
        builder.CreateBitCast(builder.CreateFPTrunc(value, builder.getHalfTy()),
                              builder.getInt16Ty()),
        builder.getInt32Ty());
  Value *bits = builder.CreateBitCast(value, builder.getInt32Ty());
  if (row.bytes == 4)
    return bits;
  const bool isSigned = row.stored == TexelKind::Signed;
  const int64_t largest = largestOf(row);
  if (row.isNormalized) {
    if (isSigned)
      value = builder.CreateSelect(builder.CreateFCmpORD(value, value), value, builder.real(0));
    value = builder.clamp(value, builder.real(isSigned ? -1 : 0), builder.real(1));
    bits = builder.toInteger(builder.CreateUnaryIntrinsic(
        Intrinsic::rint, builder.CreateFMul(value, builder.real(largest))));
  } else if (isSigned) {
    bits = builder.clamp(bits, builder.integer(-largest - 1), builder.integer(largest));
  } else {
    bits = builder.CreateBinaryIntrinsic(Intrinsic::umin, bits, builder.integer(largest));
  }
  return isSigned ? builder.CreateAnd(bits, maxUIntN(8 * row.bytes)) : bits;
}

/// The rounded reciprocal takes the largest value of each type to exactly 1.
Value *scale(ImageBuilder &builder, Value *element, const ChannelTypeRow &row) {
  return row.isNormalized ? builder.CreateFMul(element, builder.real(1.0 / largestOf(row)))
                          : element;
}

} // namespace

ImageBuilder::ImageBuilder(Instruction &before)
    : IRBuilder(before.getContext(), InstSimplifyFolder(before.getDataLayout())) {
  SetInsertPoint(&before);
}

Values ImageBuilder::choose(Value *selector, unsigned count, function_ref<Values(unsigned)> body) {
  if (const auto *known = dyn_cast<ConstantInt>(selector))
    return body(known->getLimitedValue(count - 1));
  selector = CreateFreeze(selector);
  Instruction *rest = &*GetInsertPoint();
  BasicBlock *before = rest->getParent();
  BasicBlock *after = before->splitBasicBlock(rest);
  before->getTerminator()->eraseFromParent();
  SwitchInst *branch = SwitchInst::Create(selector, after, count, before);
  Values results;
  for (unsigned index = 0; index < count; ++index) {
    BasicBlock *block = BasicBlock::Create(Context, "", after->getParent(), after);
    if (index + 1 == count)
      branch->setDefaultDest(block);
    else
      branch->addCase(getIntN(selector->getType()->getIntegerBitWidth(), index), block);
    SetInsertPoint(BranchInst::Create(after, block));
    const Values values = body(index);
    for (auto [position, value] : enumerate(values)) {
      if (index == 0)
        results.push_back(PHINode::Create(value->getType(), count, "", after->begin()));
      cast<PHINode>(results[position])->addIncoming(value, GetInsertBlock());
    }
  }
  SetInsertPoint(rest);
  return results;
}

Value *ImageBuilder::clamp(Value *value, Value *low, Value *high) {
  if (value->getType()->isIntegerTy())
    return CreateBinaryIntrinsic(Intrinsic::smin,
                                 CreateBinaryIntrinsic(Intrinsic::smax, value, low), high);
  // These selects are one instruction each, where `maxnum` is three.
  value = CreateSelect(CreateFCmpOGT(value, low), value, low);
  return CreateSelect(CreateFCmpOLT(value, high), value, high);
}

Value *ImageBuilder::clampIndex(Value *index, Value *size) {
  return clamp(index, integer(0), CreateNSWAdd(size, integer(-1)));
}

Value *ImageBuilder::multiplyAdd(Value *left, Value *right, Value *addend) {
  return CreateIntrinsic(Intrinsic::fmuladd, {getFloatTy()}, {left, right, addend});
}

/// What a parameter's descriptor holds is loaded once, where the kernel starts.
Value *Texels::loadConstant(Type *result, Value *offset) {
  const IRBuilderBase::InsertPointGuard guard(builder);
  if (auto *parameter = dyn_cast<Argument>(descriptor); parameter && isa<Constant>(offset))
    builder.SetInsertPointPastAllocas(parameter->getParent());
  LoadInst *load = builder.CreateLoad(result, builder.CreateInBoundsPtrAdd(descriptor, offset));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

Value *Texels::field(size_t offset) {
  return loadConstant(builder.getInt32Ty(), builder.integer(offset));
}

Value *Texels::levelField(Value *level, size_t offset) {
  return loadConstant(
      builder.getInt32Ty(),
      builder.CreateNSWAdd(builder.CreateNSWMul(level, builder.integer(sizeof(Level))),
                           builder.integer(offsetof(ImageDescriptor, levels) + offset)));
}

Value *Texels::formatField(uint32_t Format::*member) {
  const Format known = describeFormat(format.value_or(ImageFormat()));
  if (format)
    return builder.getInt32(known.*member);
  return field(offsetof(ImageDescriptor, format) +
               sizeof(uint32_t) * (&(known.*member) - &known.type));
}

Values Texels::extent(Value *level) {
  Values sizes;
  for (const unsigned axis : seq(type.row().texelCoordinates())) {
    const bool isSlice = axis == type.row().axes;
    sizes.push_back(levelField(isSlice ? builder.integer(0) : level,
                               offsetof(Level, size) + sizeof(int32_t) * (isSlice ? 2 : axis)));
  }
  return sizes;
}

Value *Texels::address(Value *level, ArrayRef<Value *> coordinates, Value *sample) {
  const auto add = [&](Value *a, Value *b) { return builder.CreateAdd(a, b, "", true, true); };
  const auto times = [&](Value *a, Value *b) { return builder.CreateMul(a, b, "", true, true); };
  Value *position = level == builder.integer(0) ? level : levelField(level, offsetof(Level, start));
  for (unsigned axis = coordinates.size() - 1; axis > 0; --axis) {
    const bool isRow = axis == 1 && type.row().axes > 1;
    Value *step = levelField(level, isRow ? offsetof(Level, rowStep) : offsetof(Level, sliceStep));
    position = add(position, times(coordinates[axis], step));
  }
  position =
      add(position,
          sample ? add(times(coordinates[0], field(offsetof(ImageDescriptor, samples))), sample)
                 : coordinates[0]);
  Value *texels = loadConstant(builder.getPtrTy(GlobalSpace), builder.integer(0));
  position = builder.CreateSExt(position, builder.getInt64Ty());
  if (format)
    return builder.CreateInBoundsGEP(wordsOf(builder, format->bytes()), texels, position);
  return builder.CreateInBoundsPtrAdd(
      texels,
      times(position, builder.CreateZExt(formatField(&Format::bytes), position->getType())));
}

/// An element that the format lacks is its last one again.
Value *Texels::elementAddress(Value *address, unsigned element, const ChannelTypeRow &row) {
  return builder.CreateInBoundsGEP(
      builder.getIntNTy(8 * row.bytes), address,
      builder.clampIndex(builder.integer(element), formatField(&Format::elements)));
}

Values Texels::readBits(Value *address, Value *inside, const ChannelTypeRow &row) {
  const unsigned bits = 8 * row.bytes;
  const bool isSigned = row.stored == TexelKind::Signed;
  const auto load = [&](Type *loaded, Value *from) {
    Values words = splitComponents(builder, builder.CreateAlignedLoad(loaded, from, Align(1)));
    for (Value *&word : words)
      word = builder.CreateSelect(inside, builder.CreateZExt(word, builder.getInt32Ty()),
                                  builder.integer(0));
    return words;
  };
  const Values words = format ? load(wordsOf(builder, format->bytes()), address) : Values();
  Values elements;
  for (const unsigned element : seq(format ? format->elements() : 4)) {
    const unsigned shift = format ? element * bits % 32 : 0;
    Value *word = format ? words[element * bits / 32]
                         : load(builder.getIntNTy(bits), elementAddress(address, element, row))[0];
    elements.push_back(
        isSigned ? builder.CreateAShr(builder.CreateShl(word, 32 - bits - shift), 32 - bits)
                 : builder.CreateAnd(builder.CreateLShr(word, shift), maxUIntN(bits)));
  }
  return elements;
}

Values Texels::read(Value *address, Value *inside) {
  return builder.choose(formatField(&Format::type), channelTypes().size(), [&](unsigned index) {
    const ChannelTypeRow &row = channelTypes()[index];
    Values elements = readBits(address, inside, row);
    for (Value *&element : elements) {
      element = decode(builder, element, row);
      // General code must scale here, where it knows the type.
      if (!format)
        element = scale(builder, element, row);
    }
    return elements;
  });
}

Value *Texels::pick(ArrayRef<Value *> options, Value *positions, unsigned byte) {
  Value *position = builder.CreateAnd(builder.CreateLShr(positions, 8 * byte), 0xff);
  Value *result = options.front();
  for (auto [index, option] : drop_begin(enumerate(options)))
    result = builder.CreateSelect(builder.CreateICmpEQ(position, builder.integer(index)), option,
                                  result);
  return result;
}

Values Texels::channels(ArrayRef<Value *> elements, TexelKind kind) {
  Values options;
  for (Value *element : elements)
    options.push_back(format ? scale(builder, element, format->typeRow()) : element);
  options.resize(5, builder.real(0));
  options.push_back(kind == TexelKind::Float
                        ? builder.real(1)
                        : builder.CreateBitCast(builder.integer(1), builder.getFloatTy()));
  Values result;
  for (const unsigned channel : seq(4))
    result.push_back(pick(options, formatField(&Format::reads), channel));
  return result;
}

void Texels::writeBits(Value *address, ArrayRef<Value *> bits, const ChannelTypeRow &row) {
  const unsigned width = 8 * row.bytes;
  if (!format) {
    // Backwards, so that the format's own last element overwrites those that it lacks.
    for (const unsigned element : reverse(seq(4)))
      builder.CreateAlignedStore(builder.CreateTrunc(bits[element], builder.getIntNTy(width)),
                                 elementAddress(address, element, row), Align(1));
    return;
  }
  Values words(divideCeil(format->bytes(), 4), builder.integer(0));
  for (auto [element, part] : enumerate(bits)) {
    Value *&word = words[element * width / 32];
    word = builder.CreateOr(word, builder.CreateShl(part, element * width % 32));
  }
  builder.CreateAlignedStore(
      builder.CreateTrunc(joinComponents(builder, words), wordsOf(builder, format->bytes())),
      address, Align(1));
}

void Texels::write(Value *address, ArrayRef<Value *> channels) {
  Values elements;
  for (const unsigned element : seq(format ? format->elements() : 4))
    elements.push_back(pick(channels, formatField(&Format::stores), element));
  builder.choose(formatField(&Format::type), channelTypes().size(), [&](unsigned index) {
    const ChannelTypeRow &row = channelTypes()[index];
    Values bits;
    for (Value *element : elements)
      bits.push_back(encode(builder, element, row));
    writeBits(address, bits, row);
    return Values();
  });
}

} // namespace lanewise::cpu
