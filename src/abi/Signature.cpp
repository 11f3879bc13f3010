// Finds what a kernel takes: from clang's kernel_arg_* metadata if it is there, else from the IR.
#include "abi/Launch.h"
#include "abi/Variables.h"
#include "ir/ImageCalls.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace lanewise {
namespace {

const Metadata *metadataOf(const Argument &argument, StringRef kind) {
  const MDNode *node = argument.getParent()->getMetadata(kind);
  if (!node || node->getNumOperands() != argument.getParent()->arg_size())
    return nullptr;
  return node->getOperand(argument.getArgNo());
}

StringRef textOf(const Argument &argument, StringRef kind) {
  const auto *text = dyn_cast_or_null<MDString>(metadataOf(argument, kind));
  return text ? text->getString() : StringRef();
}

std::string nameOf(const Argument &argument) {
  if (const StringRef name = textOf(argument, "kernel_arg_name"); !name.empty())
    return name.str();
  return argument.hasName() ? argument.getName().str() : std::to_string(argument.getArgNo());
}

/// Reads a type as `kernel_arg_base_type` spells it: `uint*`, `_Atomic(unsigned int)*`, or
/// `float __attribute__((ext_vector_type(4)))`. Returns false for a struct.
bool describeNamed(StringRef name, Parameter &parameter) {
  name.consume_back("*");
  if (name.consume_front("_Atomic("))
    name.consume_back(")");
  auto [base, count] = name.split(" __attribute__((ext_vector_type(");
  if (count.empty()) {
    base = name.rtrim("0123456789");
    count = name.drop_front(base.size());
  }
  unsigned components = 1;
  if (!count.empty() && (count.consumeInteger(10, components) || components == 0))
    return false;
  const std::string word = base.consume_front("unsigned ") ? ("u" + base).str() : base.str();
  const auto scalar = ScalarType::named(word == "bool" || word == "void" ? "uchar" : word);
  if (!scalar)
    return false;
  parameter.scalar = scalar;
  parameter.components = components;
  parameter.elementBytes = scalar->bytes * PowerOf2Ceil(components);
  return true;
}

/// IR has no signedness, so an integer counts as signed.
void describe(Type &type, const DataLayout &layout, Parameter &parameter) {
  parameter.elementBytes = std::max<uint64_t>(layout.getTypeAllocSize(&type), 1);
  Type *component = type.getScalarType();
  if (!component->isIntegerTy() && !component->isFloatingPointTy())
    return;
  const unsigned bytes = layout.getTypeAllocSize(component);
  if (bytes > 8 || (type.isVectorTy() && component->getScalarSizeInBits() != 8 * bytes))
    return;
  parameter.scalar = {component->isIntegerTy() ? ScalarType::Signed : ScalarType::Float, bytes};
  if (const auto *vector = dyn_cast<FixedVectorType>(&type))
    parameter.components = vector->getNumElements();
}

/// The type that `user` loads or stores through `pointer`, or the struct that it indexes. Else
/// null.
Type *typeAccessedBy(const User &user, const Value &pointer) {
  if (isa<LoadInst>(user))
    return user.getType();
  if (const auto *store = dyn_cast<StoreInst>(&user))
    return store->getPointerOperand() == &pointer ? store->getValueOperand()->getType() : nullptr;
  if (const auto *atomic = dyn_cast<AtomicRMWInst>(&user))
    return atomic->getType();
  if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&user))
    return exchange->getCompareOperand()->getType();
  const auto *step = dyn_cast<GEPOperator>(&user);
  return step && step->getSourceElementType()->isStructTy() ? step->getSourceElementType()
                                                            : nullptr;
}

/// Visits the uses of a parameter, through address arithmetic, calls and local variables, until
/// `accept` returns true.
void followUses(const Argument &argument, function_ref<bool(const Use &)> accept) {
  SetVector<const Value *> values;
  values.insert(&argument);
  for (size_t next = 0; next < values.size(); ++next)
    for (const Use &use : values[next]->uses()) {
      const User *user = use.getUser();
      if (accept(use))
        return;
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user)) {
        values.insert(user);
      } else if (const auto *call = dyn_cast<CallInst>(user)) {
        const Function *callee = call->getCalledFunction();
        if (callee && use.getOperandNo() < callee->arg_size())
          values.insert(callee->getArg(use.getOperandNo()));
      } else if (const auto *store = dyn_cast<StoreInst>(user);
                 store && isa<AllocaInst>(store->getPointerOperand())) {
        for (const User *reader : store->getPointerOperand()->users())
          if (isa<LoadInst>(reader))
            values.insert(reader);
      }
    }
}

Type *elementTypeFromUses(const Argument &argument) {
  Type *type = nullptr;
  followUses(argument, [&](const Use &use) {
    type = typeAccessedBy(*use.getUser(), *use.get());
    return type != nullptr;
  });
  return type ? type : Type::getInt32Ty(argument.getContext());
}

void describeImage(const Argument &argument, Parameter &parameter) {
  parameter.image = *imageTypeOf(*argument.getType());
  std::optional<TexelKind> &texel = parameter.image.texel;
  followUses(argument, [&](const Use &use) {
    if (const auto call = imageCallOf(*use.getUser());
        !texel && call && call->operation.hasTexels())
      texel = call->operation.texel;
    return texel.has_value();
  });
}

std::string spell(const Parameter &parameter) {
  if (parameter.kind == Parameter::Image)
    return (parameter.image.dimensionInfo().name + " image").str();
  if (parameter.kind == Parameter::Sampler)
    return "sampler";
  std::string name = parameter.scalar ? parameter.scalar->name() : "";
  if (name.empty())
    name = "struct";
  if (parameter.components != 1)
    name += std::to_string(parameter.components);
  return parameter.kind == Parameter::Value ? name : name + '*';
}

std::optional<Parameter::Kind> kindOf(const Argument &argument) {
  Type *type = argument.getType();
  if (argument.hasByValAttr() || argument.hasByRefAttr())
    return Parameter::Value;
  if (imageTypeOf(*type))
    return Parameter::Image;
  if (isSamplerType(*type))
    return Parameter::Sampler;
  if (!type->isPointerTy()) {
    const bool plain = type->isSized() && !type->isScalableTy() && !type->isTargetExtTy() &&
                       !type->isPtrOrPtrVectorTy();
    return plain ? std::optional(Parameter::Value) : std::nullopt;
  }
  switch (type->getPointerAddressSpace()) {
  case GlobalSpace:
  case GenericSpace:
    return Parameter::GlobalBuffer;
  case ConstantSpace:
    return Parameter::ConstantBuffer;
  case LocalSpace:
    return Parameter::LocalBuffer;
  default:
    return std::nullopt;
  }
}

void describeVariable(const Argument &argument, Parameter &parameter) {
  const auto *entry = dyn_cast_or_null<MDNode>(metadataOf(argument, initialValuesMetadata));
  if (!entry || entry->getNumOperands() != 2)
    return;
  if (const auto *value = dyn_cast_or_null<MDString>(entry->getOperand(1))) {
    parameter.variableBytes = variableBytesOf(argument);
    parameter.initialValue = value->getString().take_front(parameter.variableBytes);
  }
}

Expected<Parameter> parameterOf(const Argument &argument) {
  const Function &kernel = *argument.getParent();
  Parameter parameter;
  parameter.name = nameOf(argument);
  const std::optional<Parameter::Kind> kind = kindOf(argument);
  if (!kind)
    return errorAt(locationOf(kernel), "parameter '" + parameter.name + "' of kernel '" +
                                           kernel.getName() +
                                           "' has a type that a host cannot pass");
  parameter.kind = *kind;

  const StringRef baseName = textOf(argument, "kernel_arg_base_type");
  const auto *bytes =
      mdconst::dyn_extract_or_null<ConstantInt>(metadataOf(argument, elementBytesMetadata));
  // CUDA's vectors of three have no padding.
  const auto describeFromName = [&](Parameter &named) {
    const bool known = describeNamed(baseName, named);
    if (known && bytes && bytes->equalsInt(uint64_t(named.components) * named.scalar->bytes))
      named.elementBytes = bytes->getZExtValue();
    return known;
  };
  if (parameter.kind == Parameter::Image) {
    describeImage(argument, parameter);
  } else if (parameter.kind == Parameter::Sampler) {
    describeNamed("uint", parameter);
  } else if (parameter.kind == Parameter::Value) {
    Type *inMemory = argument.getPointeeInMemoryValueType();
    describe(inMemory ? *inMemory : *argument.getType(), kernel.getDataLayout(), parameter);
    // The IR's type decides the size. The name is used only if it agrees, to add the signedness.
    if (Parameter named = parameter;
        describeFromName(named) && named.elementBytes == parameter.elementBytes)
      parameter = named;
  } else if (!describeFromName(parameter)) {
    if (bytes)
      parameter.elementBytes = std::max<uint64_t>(bytes->getLimitedValue(), 1);
    else
      describe(*elementTypeFromUses(argument), kernel.getDataLayout(), parameter);
  }
  describeVariable(argument, parameter);
  const StringRef typeName = textOf(argument, "kernel_arg_type");
  parameter.typeName = typeName.empty() ? spell(parameter) : typeName.str();
  return parameter;
}

} // namespace

Expected<Signature> signatureOf(const Function &kernel) {
  Signature signature{kernel.getName().str(), {}, requiredLocalSize(kernel)};
  signature.allowsPartialGroups = allowsPartialGroups(kernel);
  if (isCudaKernel(kernel))
    signature.largestGroup = largestBlock;
  for (const Argument &argument : kernel.args()) {
    Expected<Parameter> parameter = parameterOf(argument);
    if (!parameter)
      return parameter.takeError();
    signature.parameters.push_back(std::move(*parameter));
  }
  return signature;
}

} // namespace lanewise
