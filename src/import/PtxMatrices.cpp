// PTX's `mma` and `ldmatrix`, whose matrices are spread over the registers of a warp.
//
// They are made of tiles of 8 rows by 4 registers. Lane `4 * row + column` holds one register of a
// tile, which packs up to four neighbouring elements. The tiles of A run down and then across, and
// those of B, which is held transposed, across. A lane has two neighbours in each 8 rows of C.
#include "import/PtxEmitter.h"

using namespace llvm;

namespace lanewise::ptx {
namespace {

using Values = SmallVector<Value *>;

/// This lane's row and column in a tile.
std::pair<Value *, Value *> placeInTile(Emitter &emitter) {
  Value *lane = emitter.nvvm("read.ptx.sreg.laneid");
  return {emitter.CreateLShr(lane, 2), emitter.CreateAnd(lane, 3)};
}

/// Reads 32 or 64 bits from lane `scale * index + offset`.
Value *fromLane(Emitter &emitter, Value *value, Value *index, unsigned scale, unsigned offset) {
  Value *lane = emitter.CreateAdd(emitter.CreateMul(index, emitter.getInt32(scale)),
                                  emitter.getInt32(offset));
  Values words;
  for (const unsigned word : seq(value->getType()->getIntegerBitWidth() / 32))
    words.push_back(
        emitter.nvvm("shfl.sync.idx.i32", {emitter.getInt32(~0U), partOf(emitter, value, word, 32),
                                           lane, emitter.getInt32(31)}));
  return concatenate(emitter, words);
}

unsigned registerBits(const DataType &type) { return std::max(type.bits, 32U); }

Values readRegisters(Emitter &emitter, unsigned index, unsigned count, const DataType &type) {
  Values registers;
  for (const Operand &part : emitter.parts(index, count))
    registers.push_back(emitter.read(part, type.bits < 32 ? *typeNamed("b32") : type));
  return registers;
}

/// Appends the elements of a register as i32, float or double.
void unpack(Emitter &emitter, Value *bits, const DataType &type, Values &elements) {
  if (type.name == "tf32")
    bits = emitter.CreateAnd(bits, maskLeadingOnes<uint32_t>(19));
  for (const unsigned index : seq(registerBits(type) / type.bits)) {
    Value *element = partOf(emitter, bits, index, type.bits);
    elements.push_back(type.isFloat()
                           ? toReals(emitter, element, type)[0]
                           : emitter.CreateIntCast(element, emitter.getInt32Ty(), type.isSigned()));
  }
}

/// The elements of the row whose registers start at lane `scale * index + offset` in each tile.
Values gatherRow(Emitter &emitter, ArrayRef<Value *> tiles, const DataType &type, Value *index,
                 unsigned scale, unsigned offset) {
  Values elements;
  for (Value *tile : tiles)
    for (const unsigned column : seq(4U))
      unpack(emitter, fromLane(emitter, tile, index, scale, offset + column), type, elements);
  return elements;
}

Value *addProducts(Emitter &emitter, Value *sum, ArrayRef<Value *> row, ArrayRef<Value *> column) {
  for (const auto [a, b] : zip_equal(row, column))
    sum = sum->getType()->isIntegerTy() ? emitter.CreateAdd(sum, emitter.CreateMul(a, b))
                                        : emitter.call(BuiltinId::Fma, {a, b, sum});
  return sum;
}

void writeSums(Emitter &emitter, ArrayRef<Value *> sums, const DataType &type) {
  const unsigned each = registerBits(type) / type.bits;
  for (const auto [index, target] : enumerate(emitter.parts(0, sums.size() / each)))
    emitter.write(target, type.isFloat() ? fromReals(emitter, sums.slice(index * each, each), type)
                                         : sums[index]);
}

/// Whether the types of D, A, B and C belong together.
bool fitTogether(const DataType &d, const DataType &a, const DataType &b, const DataType &c) {
  const auto accumulates = [&](const DataType &sum) {
    return a.bits == 8    ? sum.name == "s32"
           : a.bits == 64 ? sum.name == "f64"
                          : a.isFloat() && (sum.name == "f32" || sum.name == "f16");
  };
  return (a.name == b.name || (a.bits == 8 && b.bits == 8)) && accumulates(d) && accumulates(c);
}

} // namespace

void multiplyMatrices(Emitter &emitter) {
  const DataType d = emitter.type(0), a = emitter.type(1), b = emitter.type(2), c = emitter.type(3);
  const StringRef shape = emitter.require("m8n8k4 m8n8k16 m16n8k4 m16n8k8 m16n8k16 m16n8k32");
  emitter.require("row");
  emitter.require("col");
  unsigned depth = 0;
  shape.split('k').second.getAsInteger(10, depth);
  const unsigned down = shape.starts_with("m16") ? 2 : 1;
  const unsigned across = depth * a.bits / (4 * registerBits(a));
  if (across == 0 || !fitTogether(d, a, b, c))
    return emitter.refuse();

  const auto [row, column] = placeInTile(emitter);
  const Values tilesOfA = readRegisters(emitter, 1, down * across, a);
  const Values tilesOfB = readRegisters(emitter, 2, across, b);
  const Values columns[] = {gatherRow(emitter, tilesOfB, b, column, 8, 0),
                            gatherRow(emitter, tilesOfB, b, column, 8, 4)};
  Values sums;
  for (Value *bits : readRegisters(emitter, 3, 2 * down * c.bits / registerBits(c), c))
    unpack(emitter, bits, c, sums);
  for (const unsigned half : seq(down)) {
    Values tiles;
    for (const unsigned tile : seq(across))
      tiles.push_back(tilesOfA[tile * down + half]);
    const Values elements = gatherRow(emitter, tiles, a, row, 4, 0);
    for (const unsigned side : seq(2U))
      sums[2 * half + side] = addProducts(emitter, sums[2 * half + side], elements, columns[side]);
  }
  writeSums(emitter, sums, d);
}

/// Lane `8 * tile + row` has the address of that row.
void loadMatrices(Emitter &emitter) {
  const unsigned count = emitter.require("x1 x2 x4").back() - '0';
  const bool transposes = emitter.take("trans");
  Value *address = sharedOffset(emitter, pointerAt(emitter, 1, takeSpace(emitter)));
  const auto loadAt = [&](Value *start, Value *index, unsigned bytes) -> Value * {
    Value *offset = emitter.CreateAdd(start, emitter.CreateMul(index, emitter.getInt32(bytes)));
    return emitter.CreateLoad(emitter.getIntNTy(8 * bytes), sharedPointer(emitter, offset));
  };
  const auto [row, column] = placeInTile(emitter);
  for (const auto [tile, target] : enumerate(emitter.parts(0, count)))
    emitter.write(
        target,
        transposes
            ? concatenate(emitter,
                          {loadAt(fromLane(emitter, address, column, 2, 8 * tile), row, 2),
                           loadAt(fromLane(emitter, address, column, 2, 8 * tile + 1), row, 2)})
            : loadAt(fromLane(emitter, address, row, 1, 8 * tile), column, 4));
}

} // namespace lanewise::ptx
