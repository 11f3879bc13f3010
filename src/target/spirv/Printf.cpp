#include "target/spirv/Printf.h"

#include "ir/Builtins.h"
#include "ir/Components.h"
#include "support/Printf.h"
#include "target/spirv/Accesses.h"
#include "target/spirv/Arguments.h"
#include "target/spirv/Bits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// The addresses and texts of the literals that a pointer may be.
using Literals = SmallVector<std::pair<Constant *, StringRef>, 1>;

/// What a load from a table of constants may give, as in `names[i]`. Empty for any other load.
SmallVector<Value *> entriesOfTable(LoadInst &load) {
  auto *table = dyn_cast<GlobalVariable>(getUnderlyingObject(load.getPointerOperand()));
  if (!table || !table->isConstant() || !table->hasInitializer() ||
      !isa<ConstantArray>(table->getInitializer()))
    return {};
  return SmallVector<Value *>(table->getInitializer()->operand_values());
}

/// Nothing if the pointer may be anything but a literal or null.
std::optional<Literals> literalsOf(Value *pointer) {
  Literals literals;
  SmallSetVector<Value *, 4> sources;
  sources.insert(pointer);
  for (size_t next = 0; next < sources.size(); ++next) {
    Value *source = sources[next]->stripPointerCasts();
    if (StringRef text; isa<Constant>(source) && getConstantStringInfo(source, text))
      literals.emplace_back(cast<Constant>(source), text);
    else if (auto *select = dyn_cast<SelectInst>(source))
      sources.insert_range(drop_begin(select->operand_values()));
    else if (isa<PHINode, FreezeInst>(source))
      sources.insert_range(cast<Instruction>(source)->operand_values());
    else if (auto *load = dyn_cast<LoadInst>(source); load && !entriesOfTable(*load).empty())
      sources.insert_range(entriesOfTable(*load));
    else if (!isa<ConstantPointerNull, UndefValue>(source))
      return std::nullopt;
  }
  return literals;
}

/// C promotes a float to a double, which would keep a device without doubles from printing it.
Value *withoutPromotion(Value *operand) {
  auto *promotion = dyn_cast<FPExtInst>(operand);
  return promotion ? promotion->getOperand(0) : operand;
}

PrintfCall::Operand describe(const Type &type) {
  using enum PrintfCall::Operand::Kind;
  if (type.isPointerTy())
    return {Pointer, 64};
  return {type.isFPOrFPVectorTy() ? Float : Integer, type.getScalarSizeInBits(),
          componentCount(type)};
}

/// Whether the format fits the operands. If so, those that it prints with `%s` become strings.
bool matchFormat(StringRef format, MutableArrayRef<PrintfCall::Operand> operands) {
  using enum PrintfCall::Operand::Kind;
  constexpr PrintfOperand::Kind kinds[] = {PrintfOperand::Integer, PrintfOperand::Float,
                                           PrintfOperand::Pointer, PrintfOperand::Pointer};
  // In this trial, each operand's value is its position, counted from 1.
  SmallVector<PrintfOperand> trial;
  for (const PrintfCall::Operand &operand : operands)
    trial.push_back(
        {kinds[operand.kind], SmallVector<uint64_t, 1>(operand.components, trial.size() + 1)});
  const auto stringAt = [&](uint64_t position) {
    operands[position - 1] = {String};
    return std::string();
  };
  return formatPrintf(format, trial, stringAt).has_value();
}

class RecordWriter {
public:
  RecordWriter(CallInst &call, PrintfTable &table) : call(call), table(table), builder(&call) {}

  Error run() {
    std::optional<Literals> formats = literalsOf(call.getArgOperand(0));
    if (!formats)
      return refuse("the format of 'printf'");
    const auto values = map_to_vector(drop_begin(call.args()), withoutPromotion);
    std::vector<PrintfCall::Operand> operands;
    for (const Value *value : values)
      operands.push_back(describe(*value->getType()));
    if (any_of(operands,
               [](const auto &operand) { return operand.bits == 0 || operand.bits > 64; }))
      return errorAt(locationOf(call), "for Vulkan, an operand of 'printf' must be a pointer, or "
                                       "made of numbers of at most 64 bits");
    SmallVector<bool> fits;
    for (const auto &[address, format] : *formats)
      fits.push_back(matchFormat(format, operands));
    record.push_back(numberOf(call.getArgOperand(0), *formats, [&](size_t index) -> uint32_t {
      if (!fits[index])
        return PrintfCall::nullString;
      table.calls.push_back({(*formats)[index].second.str(), operands});
      return table.calls.size() - 1;
    }));
    for (const auto [value, operand] : zip(values, operands))
      if (operand.kind != PrintfCall::Operand::String)
        addNumbers(value, operand.bits);
      else if (Error error = addString(value))
        return error;
    replaceInstruction(call, append());
    return Error::success();
  }

private:
  Error refuse(const Twine &what) const {
    return errorAt(locationOf(call),
                   "for Vulkan, " + what + " must be a string literal, or a choice among literals");
  }

  /// Emits the number that `assign` gives to the literal which `pointer` is, or `nullString`.
  Value *numberOf(Value *pointer, const Literals &literals, function_ref<uint32_t(size_t)> assign) {
    Value *number = builder.getInt32(PrintfCall::nullString);
    for (const auto [index, literal] : enumerate(literals)) {
      if (literal.first == pointer->stripPointerCasts())
        return builder.getInt32(assign(index));
      Value *isIt = builder.CreateICmpEQ(
          pointer, builder.CreatePointerBitCastOrAddrSpaceCast(literal.first, pointer->getType()));
      number = builder.CreateSelect(isIt, builder.getInt32(assign(index)), number);
    }
    return number;
  }

  Error addString(Value *pointer) {
    const std::optional<Literals> literals = literalsOf(pointer);
    if (!literals)
      return refuse("the operand for '%s'");
    record.push_back(numberOf(pointer, *literals, [&](size_t index) {
      table.strings.push_back((*literals)[index].second.str());
      return table.strings.size() - 1;
    }));
    return Error::success();
  }

  void addNumbers(Value *value, unsigned bits) {
    for (Value *component : splitComponents(builder, value)) {
      BitString string(builder);
      string.put(component);
      for (unsigned offset = 0; offset < bits; offset += 32)
        record.push_back(string.get(builder.getInt32Ty(), offset));
    }
  }

  /// Returns the result of `printf`, which is 0, or -1 if it prints nothing.
  Value *append() {
    Value *buffer = readFromBlock(builder, builder.getPtrTy(GlobalSpace), table.offset);
    const auto field = [&](size_t offset) {
      return builder.CreatePtrAdd(buffer, builder.getInt64(offset));
    };
    const auto update = [&](AtomicRMWInst::BinOp operation, size_t offset, Value *operand) {
      return builder.CreateAtomicRMW(operation, field(offset), operand, Align(4),
                                     AtomicOrdering::Monotonic);
    };
    Value *capacity =
        builder.CreateLoad(builder.getInt32Ty(), field(offsetof(PrintfHeader, capacity)));
    Value *isValid = builder.CreateICmpNE(record[0], builder.getInt32(PrintfCall::nullString));
    Value *size =
        builder.CreateSelect(isValid, builder.getInt32(record.size()), builder.getInt32(0));
    Value *start = update(AtomicRMWInst::Add, offsetof(PrintfHeader, used), size);
    Value *fits = builder.CreateICmpULE(builder.CreateAdd(start, size), capacity);
    Value *prints = builder.CreateAnd(isValid, fits);
    Value *result = builder.CreateSExt(builder.CreateNot(prints), builder.getInt32Ty());

    builder.SetInsertPoint(SplitBlockAndInsertIfThen(prints, call.getIterator(), false));
    Value *words = builder.CreateGEP(builder.getInt32Ty(), field(sizeof(PrintfHeader)),
                                     builder.CreateZExt(start, builder.getInt64Ty()));
    for (const auto [index, word] : enumerate(record))
      builder.CreateStore(word, builder.CreateConstGEP1_64(builder.getInt32Ty(), words, index));

    // Every later claim fails too. This keeps `used` from wrapping around, and leaves it past the
    // capacity. The first claim to fail starts where the records end.
    builder.SetInsertPoint(&call);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateNot(fits), call.getIterator(), false));
    update(AtomicRMWInst::UMin, offsetof(PrintfHeader, used),
           builder.CreateAdd(capacity, builder.getInt32(1)));
    update(AtomicRMWInst::UMin, offsetof(PrintfHeader, end), start);
    return result;
  }

  CallInst &call;
  PrintfTable &table;
  IRBuilder<> builder;
  SmallVector<Value *> record;
};

} // namespace

Error printIntoBuffer(Function &function, KernelInterface *interface) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(function)))) {
    if (!isBuiltinCall(*instruction, BuiltinId::Printf))
      continue;
    if (!interface)
      return errorAt(locationOf(*instruction), "'printf' needs a kernel's argument block, so '" +
                                                   function.getName() +
                                                   "' cannot be exported for Vulkan");
    if (!interface->printing)
      interface->printing = PrintfTable{reserveInBlock(*interface, 8, Align(8))};
    if (Error error = RecordWriter(cast<CallInst>(*instruction), *interface->printing).run())
      return error;
  }
  return Error::success();
}

} // namespace lanewise::spirv
