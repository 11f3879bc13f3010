// Entry points. A shader's descriptors and push constants become the parameters of a kernel.
#include "frontend/spirv/Members.h"
#include "frontend/spirv/Memory.h"
#include "frontend/spirv/Module.h"
#include "frontend/spirv/Variables.h"

#include "abi/Launch.h"
#include "builtins/Expansions.h"
#include "image/ImageTypes.h"
#include "ir/Denormals.h"
#include "ir/Hlsl.h"
#include "ir/OpenGL.h"
#include "ir/Specialization.h"
#include "support/Limits.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using spv::Decoration;
using spv::StorageClass;

namespace lanewise::spirv {
namespace {

/// The binding of a descriptor that has none, which sorts last. The GLSL front end emits it too.
constexpr uint32_t noBinding = UINT32_MAX;

std::optional<Stage> stageFor(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  static constexpr std::pair<spv::ExecutionModel, Stage> stages[] = {
      {Kernel, Stage::Kernel},
      {GLCompute, Stage::Compute},
      {Vertex, Stage::Vertex},
      {TessellationControl, Stage::TessellationControl},
      {TessellationEvaluation, Stage::TessellationEvaluation},
      {Geometry, Stage::Geometry},
      {Fragment, Stage::Fragment},
      {TaskNV, Stage::Task},
      {TaskEXT, Stage::Task},
      {MeshNV, Stage::Mesh},
      {MeshEXT, Stage::Mesh},
      {RayGenerationKHR, Stage::RayGeneration},
      {IntersectionKHR, Stage::Intersection},
      {AnyHitKHR, Stage::AnyHit},
      {ClosestHitKHR, Stage::ClosestHit},
      {MissKHR, Stage::Miss},
      {CallableKHR, Stage::Callable}};
  const auto *entry = find_if(stages, [&](const auto &each) { return each.first == model; });
  return entry == std::end(stages) ? std::nullopt : std::optional(entry->second);
}

/// As OpenCL C spells a number or a vector; empty for any other type.
std::string spell(const DataType &type, bool isKernel) {
  if (type.kind == DataType::Vector) {
    const std::string component = spell(*type.element, isKernel);
    return component.empty() ? "" : component + utostr(type.count);
  }
  if (type.kind == DataType::Float)
    return ScalarType{ScalarType::Float, unsigned(type.size)}.name();
  // A kernel's integers have no sign.
  if (type.kind == DataType::Integer)
    return ScalarType{type.isSigned || isKernel ? ScalarType::Signed : ScalarType::Unsigned,
                      unsigned(type.size)}
        .name();
  return "";
}

/// The scalar type of all of a type's leaves, or null if they differ.
const DataType *onlyScalarOf(const DataType &type) {
  if (type.kind != DataType::Struct)
    return type.isAggregate() || type.kind == DataType::Vector ? onlyScalarOf(*type.element)
                                                               : &type;
  const DataType *scalar = nullptr;
  for (const StructMember &member : type.members) {
    const DataType *own = onlyScalarOf(*member.type);
    if (!own || (scalar && own != scalar))
      return nullptr;
    scalar = own;
  }
  return scalar;
}

/// The element type that a host sees for a buffer: the vector type if the block is just an array of
/// vectors, else the scalar type if it has only one, else `uint`.
std::string spellElement(const DataType &block) {
  if (block.members.size() == 1 && block.members[0].type->kind == DataType::Array) {
    const DataType &array = *block.members[0].type;
    if (array.element->kind == DataType::Vector && array.stride == array.element->size)
      return spell(*array.element, false);
  }
  const DataType *scalar = onlyScalarOf(block);
  const std::string name = scalar ? spell(*scalar, false) : "";
  return name.empty() ? "uint" : name;
}

bool endsInUnsizedArray(const DataType &block) {
  return !block.members.empty() && block.members.back().type->kind == DataType::Array &&
         block.members.back().type->count == 0;
}

/// The parameters of the LLVM function, and the variables of the module that they stand for.
struct FunctionParameters {
  struct Formal {
    std::string name;
    Type *type;
    /// For `kernel_arg_base_type`.
    std::string spelling = {};
    /// For a `byval` parameter, the type that it points to.
    const DataType *copied = nullptr;
    std::optional<Member> members = std::nullopt;
  };
  /// A descriptor or an array of them, as a range of `entries` and, if its length is read, of
  /// `sizes`.
  struct BoundDescriptor {
    const Statement *variable;
    size_t first;
    uint64_t count;
    std::optional<size_t> firstSize = std::nullopt;
  };
  struct PushConstant {
    Id variable;
    uint64_t offset;
    const DataType *type;
    size_t position;
  };

  std::vector<Formal> entries;
  std::vector<Formal> sizes;
  std::vector<BoundDescriptor> descriptors;
  std::vector<PushConstant> pushConstants;
  /// Owns what `IdValue::elements` points to.
  std::deque<std::vector<IdValue>> arrays;
};

bool isUniformBlock(Decoder &in, const IdValue &variable) {
  return variable.type->storage == StorageClass::Uniform &&
         in.outline.decoration(variable.pointee->withoutArrays().id, Decoration::Block);
}

/// Adds the parameters for variables that alias one descriptor. The first variable gives the name,
/// and the longest array the number of elements.
void addDescriptor(Decoder &in, ArrayRef<const Statement *> views, FunctionParameters &parameters) {
  in.current = views.front();
  const IdValue place = pointerTo(in, *in.current);
  const DataType &type = place.pointee->withoutArrays();
  const std::string name = nameOfVariable(in, *in.current);
  const bool isBuffer = place.type->storage != StorageClass::UniformConstant;
  const uint64_t given =
      in.options.descriptorCounts.contains(name) ? in.options.descriptorCounts.at(name) : 0;
  uint64_t count = 0;
  bool isArray = false, needsSize = false;
  for (const Statement *view : views) {
    const IdValue own = pointerTo(in, *view);
    const DataType &element = own.pointee->withoutArrays();
    if (!in.require(own.type->storage != StorageClass::UniformConstant
                        ? element.kind == DataType::Struct
                        : element.isDescriptor(),
                    "only a block, an image or a sampler can be a descriptor"))
      return;
    uint64_t stated = 1;
    for (const DataType *level = own.pointee; level != &element; level = level->element)
      stated = SaturatingMultiply(stated, level->count);
    count = std::max(count, stated != 0 ? stated : given);
    isArray |= own.pointee != &element;
    needsSize |= in.options.toRun && in.outline.asksForLengths && endsInUnsizedArray(element);
  }
  if (isArray && !in.options.toRun) {
    parameters.descriptors.emplace_back(in.current, parameters.entries.size(), 1);
    parameters.entries.push_back({name, in.builder.getPtrTy(ConstantSpace)});
    return;
  }
  if (!in.require(!in.options.toRun || type.kind != DataType::Handle,
                  "'" + name + "' is not supported in code that runs") ||
      !in.require(count != 0, "the array '" + name + "' has no size; 'lanewise run' takes " +
                                  "it from the arguments " + name + "[0], " + name +
                                  "[1] and so on") ||
      !in.require(count <= limits::descriptorArray,
                  "the array '" + name + "' is past the limit of " +
                      Twine(limits::descriptorArray) + " descriptors"))
    return;
  for (const Statement *view : views)
    parameters.descriptors.emplace_back(view, parameters.entries.size(), count,
                                        needsSize ? std::optional(parameters.sizes.size())
                                                  : std::nullopt);
  for (uint64_t index = 0; index < count && in.charge(type.distinctParts + views.size()); ++index) {
    const std::string own = isArray ? name + "[" + utostr(index) + "]" : name;
    if (isBuffer)
      parameters.entries.push_back(
          {own, in.builder.getPtrTy(isUniformBlock(in, place) ? ConstantSpace : GlobalSpace),
           spellElement(type) + "*", nullptr, describeMembers(in, type)});
    else
      parameters.entries.push_back(
          {own, type.kind == DataType::SampledImage ? type.element->ir : type.ir});
    if (type.kind == DataType::SampledImage)
      parameters.entries.push_back({own + ".sampler", getSamplerType(in.context)});
    if (needsSize)
      parameters.sizes.push_back({own + bufferSizeSuffix.str(), in.builder.getInt32Ty(), "uint"});
  }
}

/// Groups the variables that share a binding. Those of the same kind alias one descriptor.
/// Different kinds get separate descriptors, because OpenGL and HLSL number the bindings of uniform
/// blocks, buffers and images independently.
void addBinding(Decoder &in, ArrayRef<const Statement *> sharers, FunctionParameters &parameters) {
  MapVector<std::pair<const void *, unsigned>, SmallVector<const Statement *, 2>> descriptors;
  SmallVector<ImageType> storageImages;
  for (const Statement *variable : sharers) {
    in.current = variable;
    const IdValue place = pointerTo(in, *variable);
    const DataType &type = place.pointee->withoutArrays();
    const void *kind = type.kind == DataType::Struct ? nullptr : type.ir;
    // For analysis, only plain blocks are merged, so that a finding can name each image or array.
    if (!in.options.toRun && place.pointee->kind != DataType::Struct)
      kind = variable;
    descriptors[{kind, isUniformBlock(in, place)}].push_back(variable);

    const auto image = type.kind == DataType::Image ? imageTypeOf(*type.ir) : std::nullopt;
    if (!in.options.toRun || !image || image->usage != ImageUsage::Storage)
      continue;
    // Two images that differ only in whether they state a format should alias, but one parameter
    // cannot have both types.
    const auto differsOnlyInStating = [&](const ImageType &other) {
      return other.dimension == image->dimension && other.texel == image->texel &&
             (other.spirvFormat == 0) != (image->spirvFormat == 0);
    };
    if (!in.charge(storageImages.size()) ||
        !in.require(none_of(storageImages, differsOnlyInStating),
                    "of the images on one binding, all must state a format, or none"))
      return;
    storageImages.push_back(*image);
  }
  for (const auto &views : make_second_range(descriptors))
    addDescriptor(in, views, parameters);
}

void addPushConstants(Decoder &in, const IdValue &place, uint64_t offset, const std::string &name,
                      FunctionParameters &parameters, Id variable) {
  const DataType &type = *place.pointee;
  if (type.kind == DataType::Struct) {
    // Slang and DXC may wrap the user's structure in another.
    const bool isWrapper = type.members.size() == 1 && type.part(0).kind == DataType::Struct;
    for (const auto [index, member] : enumerate(type.members)) {
      const StringRef stated = in.outline.nameOf(type.id, index);
      const std::string own =
          stated.empty() ? "push" + utostr(offset + member.offset) : stated.str();
      if (in.charge(1))
        addPushConstants(in, {.pointee = member.type, .matrix = member.matrix},
                         offset + member.offset,
                         isWrapper      ? name
                         : name.empty() ? own
                                        : name + "." + own,
                         parameters, variable);
    }
    return;
  }
  parameters.pushConstants.push_back({variable, offset, &type, parameters.entries.size()});
  if (type.isAggregate()) {
    DataType &bytes = in.typeStore.emplace_back(type);
    bytes.size = sizeOf(type, place.matrix);
    bytes.ir = ArrayType::get(in.builder.getInt8Ty(), bytes.size);
    parameters.entries.push_back(
        {name, in.builder.getPtrTy(), "", &bytes, describeMembers(in, type, place.matrix)});
  } else if (type.kind == DataType::SampledImage) {
    parameters.entries.push_back({name, type.element->ir});
    parameters.entries.push_back({name + ".sampler", getSamplerType(in.context)});
  } else {
    const bool isBuffer = type.kind == DataType::Pointer && type.element;
    parameters.entries.push_back(
        {name, type.ir, isBuffer ? spellElement(*type.element) + "*" : spell(type, false)});
  }
}

/// OpenGL's uniforms outside a block are passed as push constants are.
bool isPlainUniform(const IdValue &variable) {
  return variable.type->storage == StorageClass::UniformConstant && variable.pointee &&
         !variable.pointee->withoutArrays().isDescriptor();
}

/// Descriptors come in the order of their sets and bindings, and then the push constants.
void addDescriptors(Decoder &in, const EntryPointInfo *entry, FunctionParameters &parameters) {
  // Before version 1.4, an entry point lists only its inputs and outputs.
  const bool onlyListed =
      entry && in.outline.entryPoints.size() > 1 && in.outline.binary->minorVersion() >= 4;
  const DenseSet<uint64_t> listed(llvm::from_range, entry ? entry->interface : Words());
  std::multimap<std::pair<uint32_t, uint32_t>, const Statement *> bound;
  std::vector<const Statement *> pushed;
  for (const auto &[id, variable] : in.variables) {
    const StorageClass storage = in.typeOf(variable->type).storage;
    if (!in.charge(1) || (onlyListed && !listed.contains(id)) ||
        !pointerTo(in, *variable).pointee || in.outline.literal(id, Decoration::BuiltIn))
      continue;
    if (storage == StorageClass::PushConstant || isPlainUniform(pointerTo(in, *variable)))
      pushed.push_back(variable);
    else if (storage == StorageClass::Uniform || storage == StorageClass::StorageBuffer ||
             storage == StorageClass::UniformConstant)
      bound.insert({{in.outline.literal(id, Decoration::DescriptorSet).value_or(0),
                     in.outline.literal(id, Decoration::Binding).value_or(noBinding)},
                    variable});
  }
  for (auto each = bound.begin(); each != bound.end() && !in.hasFailed();) {
    const auto end =
        each->first.second == noBinding ? std::next(each) : bound.upper_bound(each->first);
    addBinding(in, to_vector(make_second_range(make_range(each, end))), parameters);
    each = end;
  }
  for (const Statement *variable : pushed) {
    in.current = variable;
    const IdValue place = pointerTo(in, *variable);
    addPushConstants(in, place, 0, isPlainUniform(place) ? nameOfVariable(in, *variable) : "",
                     parameters, variable->result);
  }
}

void bindParameters(Decoder &in, FunctionParameters &parameters) {
  IRBuilderBase &builder = in.builder;
  const auto argument = [&](size_t position) { return in.root.function->getArg(position); };
  for (const FunctionParameters::BoundDescriptor &descriptor : parameters.descriptors) {
    IdValue place = pointerTo(in, *descriptor.variable);
    const DataType &type = place.pointee->withoutArrays();
    const bool isArray = place.pointee != &type;
    std::vector<IdValue> &elements = parameters.arrays.emplace_back();
    for (size_t index = 0, next = descriptor.first; index < descriptor.count; ++index) {
      IdValue &element = elements.emplace_back(place);
      element.ir = argument(next++);
      element.holdsDescriptor = type.isDescriptor() && (!isArray || in.options.toRun);
      if (type.kind == DataType::SampledImage && element.holdsDescriptor)
        element.ir = makePair(builder, element.ir, argument(next++));
      if (descriptor.firstSize)
        element.bufferBytes = argument(parameters.entries.size() + *descriptor.firstSize + index);
    }
    if (isArray) {
      place.ir = in.options.toRun ? PoisonValue::get(place.type->ir) : elements.front().ir;
      place.elements = in.options.toRun ? &elements : nullptr;
      place.descriptorIndex = ConstantPointerNull::get(builder.getPtrTy());
    }
    in.root.variables[descriptor.variable->result] = isArray ? place : elements.front();
  }
  for (const FunctionParameters::PushConstant &constant : parameters.pushConstants) {
    const auto [entry, isNew] = in.root.variables.try_emplace(constant.variable);
    IdValue &block = entry->second;
    if (isNew) {
      block = pointerTo(in, *in.variables.at(constant.variable));
      block.ir = allocate(in, *in.variables.at(constant.variable), *block.pointee);
    }
    Value *address = builder.CreateInBoundsPtrAdd(block.ir, builder.getInt64(constant.offset));
    if (const DataType *copied = parameters.entries[constant.position].copied)
      builder.CreateMemCpy(address, Align(), argument(constant.position), Align(), copied->size);
    else if (constant.type->kind == DataType::SampledImage)
      builder.CreateStore(
          makePair(builder, argument(constant.position), argument(constant.position + 1)), address);
    else
      store(in, {.ir = address, .pointee = constant.type}, argument(constant.position),
            std::nullopt);
  }
}

/// Whether the shader has what Vulkan forbids: a descriptor without a binding, a uniform outside a
/// block, or an origin at the lower left.
bool isForOpenGL(Decoder &in, const EntryPointInfo &entry) {
  return in.outline.mode(entry.function, spv::ExecutionMode::OriginLowerLeft) ||
         any_of(in.outline.declarations, [&](const Statement *each) {
           return each->op == spv::Op::OpVariable &&
                  (in.outline.hasLiteral(each->result, spv::Decoration::Binding, UINT32_MAX) ||
                   isPlainUniform(pointerTo(in, *each)));
         });
}

void describeEntry(Decoder &in, const EntryPointInfo &entry) {
  Function &function = *in.root.function;
  function.setCallingConv(CallingConv::SPIR_KERNEL);
  if (in.root.stage != Stage::Kernel)
    setStage(function, in.root.stage);
  else
    function.addFnAttr(uniformGroupsAttribute, "false");
  if (in.outline.isFromHlsl)
    function.setMetadata(hlslMetadata, MDNode::get(in.context, {}));
  else if (!in.outline.isKernel && isForOpenGL(in, entry))
    function.setMetadata(openGLMetadata, MDNode::get(in.context, {}));
  if (const auto size = in.outline.mode(entry.function, spv::ExecutionMode::SubgroupSize);
      size && size->size() == 1)
    setRequiredSubgroupSize(function, size->front());
  if (in.options.toRun)
    in.root.flushedWidths =
        in.outline.widthsInMode(entry.function, spv::ExecutionMode::DenormFlushToZero);
  if (const auto widths =
          in.outline.widthsInMode(entry.function, spv::ExecutionMode::DenormPreserve);
      !widths.empty())
    function.setMetadata(keepsDenormalsMetadata, integersNode(in.context, widths));

  SmallVector<uint32_t, 3> size(
      in.outline.mode(entry.function, spv::ExecutionMode::LocalSize).value_or(Words()));
  Words ids = in.outline.mode(entry.function, spv::ExecutionMode::LocalSizeId).value_or(Words());
  if (!in.outline.workGroupSizes.empty() && hasWorkGroups(in.root.stage))
    ids = in.outline.workGroupSizes.back()->operands;
  if (!ids.empty())
    size = map_to_vector<3>(ids, [&](Id id) { return uint32_t(in.constantOf(id)); });
  if (!in.require(size.empty() || (size.size() == 3 && !is_contained(size, 0U)),
                  "the size of a work-group is not three positive numbers"))
    return;
  if (any_of(ids, [&](Id id) { return in.isOpen(id); }))
    function.setMetadata(defaultLocalSizeMetadata, integersNode(in.context, size));
  else if (!size.empty())
    setRequiredLocalSize(function, {size[0], size[1], size[2]});
  for (const auto [dimension, id] : enumerate(ids))
    if (const auto number = in.outline.literal(id, Decoration::SpecId))
      in.root.sizeDimensions.try_emplace(*number, dimension);
}

} // namespace

void translateFunction(Decoder &in, const FunctionOutline &routine, const EntryPointInfo *entry,
                       StringRef name) {
  IRBuilderBase &builder = in.builder;
  in.root = {};
  in.at = *in.current;
  const std::optional<Stage> stage = entry ? stageFor(entry->model) : Stage::Kernel;
  if (!in.require(stage.has_value(), "the execution model is not known") ||
      !in.require(!in.options.toRun || stage <= Stage::Compute,
                  "a " + nameOf(stage.value_or(Stage::Kernel)) +
                      " shader can be analyzed and checked, but only a compute shader compiles") ||
      !in.require(!name.empty() && !name.starts_with("llvm.") && !name.starts_with("lw."),
                  "a function cannot have the name '" + name + "'"))
    return;
  in.root.stage = *stage;
  FunctionParameters parameters;
  for (const Statement *parameter : routine.parameters) {
    in.current = parameter;
    const DataType &type = in.typeOf(parameter->type);
    in.require(!type.ir->isVoidTy(), "a parameter cannot be void");
    const DataType *pointee = type.ir->isPointerTy() ? type.element : nullptr;
    const bool isCopy = pointee && !pointee->ir->isVoidTy() &&
                        in.outline.hasLiteral(parameter->result, Decoration::FuncParamAttr,
                                              uint32_t(spv::FunctionParameterAttribute::ByVal));
    // Compilers emit a pointer to bytes for an untyped pointer, so that gives no element type.
    const std::string element = pointee && pointee->size > 1 ? spell(*pointee, true) : "";
    parameters.entries.push_back({in.outline.nameOf(parameter->result).str(), type.ir,
                                  element.empty() ? spell(type, true) : element + "*",
                                  isCopy ? pointee : nullptr});
  }
  if (!in.outline.isKernel)
    addDescriptors(in, entry, parameters);
  in.current = entry ? entry->statement : routine.statement;
  Type *result = in.typeOf(routine.statement->type).ir;
  if (!in.require(!entry || result->isVoidTy(), "an entry point cannot return a value"))
    return;

  std::vector<FunctionParameters::Formal> all = parameters.entries;
  append_range(all, parameters.sizes);
  const auto types =
      map_to_vector(all, [](const FunctionParameters::Formal &each) { return each.type; });
  if (GlobalVariable *namesake = in.module.getNamedGlobal(name))
    namesake->setName(name + ".variable");
  in.root.function = Function::Create(FunctionType::get(result, types, false),
                                      GlobalValue::ExternalLinkage, name, in.module);
  SmallVector<Metadata *> spellings;
  for (auto [argument, parameter] : zip(in.root.function->args(), all)) {
    argument.setName(parameter.name);
    spellings.push_back(MDString::get(in.context, parameter.spelling));
    if (parameter.members)
      setMembers(argument, *parameter.members);
    if (parameter.copied) {
      argument.addAttr(Attribute::getWithByValType(in.context, parameter.copied->ir));
      argument.addAttr(Attribute::getWithAlignment(in.context, parameter.copied->alignment));
    }
  }
  in.root.function->setMetadata("kernel_arg_base_type", MDNode::get(in.context, spellings));
  if (entry)
    describeEntry(in, *entry);
  in.lines.begin(*in.root.function, routine);

  builder.SetInsertPoint(BasicBlock::Create(in.context, "entry", in.root.function));
  builder.SetCurrentDebugLocation(
      DILocation::get(in.context, 0, 0, in.root.function->getSubprogram()));
  BasicBlock *start = BasicBlock::Create(in.context, "start", in.root.function);
  in.root.prologue = builder.CreateBr(start);
  builder.SetInsertPoint(in.root.prologue);
  bindParameters(in, parameters);
  SmallVector<IdValue> arguments;
  for (auto [parameter, argument] : zip(routine.parameters, in.root.function->args())) {
    const DataType &type = in.typeOf(parameter->type);
    arguments.push_back(itemFor(&argument, type));
  }
  builder.SetInsertPoint(start);
  translateBody(in, routine, arguments);
}

} // namespace lanewise::spirv
