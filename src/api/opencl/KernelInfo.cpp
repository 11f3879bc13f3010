// What a kernel says about itself, its parameters, its work-groups and its subgroups.
#include "api/opencl/Kernel.h"
#include "support/Limits.h"

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

cl_kernel_arg_address_qualifier addressQualifierOf(const Parameter &parameter) {
  switch (parameter.kind) {
  case Parameter::GlobalBuffer:
  case Parameter::Image:
    return CL_KERNEL_ARG_ADDRESS_GLOBAL;
  case Parameter::ConstantBuffer:
    return CL_KERNEL_ARG_ADDRESS_CONSTANT;
  case Parameter::LocalBuffer:
    return CL_KERNEL_ARG_ADDRESS_LOCAL;
  default:
    return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_type_qualifier typeQualifierOf(StringRef words) {
  return (words.contains("const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (words.contains("restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (words.contains("volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

size_t largestGroup(const Kernel &kernel) {
  const std::optional<Size3> &required = kernel.built->signature.requiredLocalSize;
  return std::min(required ? volume(*required) : limits::workGroupSize, limits::workGroupSize);
}

/// The dimensions of a list of sizes that has this many bytes, or 0 if there is no such list.
size_t dimensionsIn(size_t bytes) {
  return bytes % sizeof(size_t) == 0 && bytes <= 3 * sizeof(size_t) ? bytes / sizeof(size_t) : 0;
}

/// All zeros if the kernel cannot run with that many subgroups, in that many dimensions.
Size3 localSizeFor(const Kernel &kernel, size_t subgroups, size_t dimensions) {
  const size_t items = SaturatingMultiply(subgroups, kernel.subgroupSize());
  const Size3 local = kernel.built->signature.requiredLocalSize.value_or(Size3{items, 1, 1});
  const bool fits = subgroups != 0 && product_of(ArrayRef(local).drop_front(dimensions)) == 1 &&
                    volume(local) <= limits::workGroupSize &&
                    divideCeil(volume(local), kernel.subgroupSize()) == subgroups;
  return fits ? local : Size3{};
}

} // namespace

cl_int clGetKernelInfo(cl_kernel handle, cl_kernel_info name, size_t capacity, void *place,
                       size_t *size) {
  const Kernel *kernel = Kernel::from(handle);
  if (!kernel)
    return CL_INVALID_KERNEL;
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_KERNEL_FUNCTION_NAME:
    return reply.text(kernel->built->signature.name);
  case CL_KERNEL_NUM_ARGS:
    return reply.value<cl_uint>(kernel->arguments.size());
  case CL_KERNEL_REFERENCE_COUNT:
    return reply.value<cl_uint>(kernel->hostReferences());
  case CL_KERNEL_CONTEXT:
    return reply.value<cl_context>(kernel->program->context.get());
  case CL_KERNEL_PROGRAM:
    return reply.value<cl_program>(kernel->program.get());
  case CL_KERNEL_ATTRIBUTES:
    return reply.text(kernel->program->spirv() ||
                              std::holds_alternative<Binary>(kernel->program->origin)
                          ? ""
                          : kernel->built->attributes);
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetKernelArgInfo(cl_kernel handle, cl_uint index, cl_kernel_arg_info name, size_t capacity,
                          void *place, size_t *size) {
  const Kernel *kernel = Kernel::from(handle);
  if (!kernel)
    return CL_INVALID_KERNEL;
  if (index >= kernel->arguments.size())
    return CL_INVALID_ARG_INDEX;
  if (!kernel->program->latestBuild()->hasArgumentInfo)
    return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  const Parameter &parameter = kernel->built->signature.parameters[index];
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
    return reply.value<cl_kernel_arg_address_qualifier>(addressQualifierOf(parameter));
  case CL_KERNEL_ARG_ACCESS_QUALIFIER:
    return reply.value<cl_kernel_arg_access_qualifier>(parameter.kind == Parameter::Image
                                                           ? CL_KERNEL_ARG_ACCESS_READ_ONLY +
                                                                 unsigned(parameter.image.access)
                                                           : CL_KERNEL_ARG_ACCESS_NONE);
  case CL_KERNEL_ARG_TYPE_NAME:
    return reply.text(parameter.typeName);
  case CL_KERNEL_ARG_TYPE_QUALIFIER:
    return reply.value<cl_kernel_arg_type_qualifier>(
        typeQualifierOf(kernel->built->typeQualifiers[index]));
  case CL_KERNEL_ARG_NAME:
    return reply.text(parameter.name);
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetKernelWorkGroupInfo(cl_kernel handle, cl_device_id device,
                                cl_kernel_work_group_info name, size_t capacity, void *place,
                                size_t *size) {
  const Kernel *kernel = Kernel::from(handle);
  if (!kernel)
    return CL_INVALID_KERNEL;
  if (!kernel->program->suits(device))
    return CL_INVALID_DEVICE;
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_KERNEL_WORK_GROUP_SIZE:
    return reply.value<size_t>(largestGroup(*kernel));
  case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
    return reply.list<size_t>(kernel->built->signature.requiredLocalSize.value_or(Size3{}));
  case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return reply.value<size_t>(kernel->subgroupSize());
  case CL_KERNEL_LOCAL_MEM_SIZE:
    return reply.value<cl_ulong>(kernel->localBytes());
  case CL_KERNEL_PRIVATE_MEM_SIZE:
    return reply.value<cl_ulong>(kernel->built->memory.privateBytes);
  case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
    // Registers spill to the stack, and there is no memory set aside for them.
    return reply.value<cl_ulong>(0);
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetKernelSubGroupInfo(cl_kernel handle, cl_device_id device, cl_kernel_sub_group_info name,
                               size_t inputSize, const void *input, size_t capacity, void *place,
                               size_t *size) {
  const Kernel *kernel = Kernel::from(handle);
  if (!kernel)
    return CL_INVALID_KERNEL;
  if (!kernel->program->suits(device))
    return CL_INVALID_DEVICE;
  const ArrayRef<size_t> numbers(static_cast<const size_t *>(input),
                                 input ? dimensionsIn(inputSize) : 0);
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
    return numbers.empty() ? CL_INVALID_VALUE : reply.value<size_t>(kernel->subgroupSize());
  case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
    return numbers.empty()
               ? CL_INVALID_VALUE
               : reply.value<size_t>(divideCeil(product_of(numbers), kernel->subgroupSize()));
  case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
    const size_t dimensions = place ? dimensionsIn(capacity) : 3;
    if (numbers.size() != 1 || dimensions == 0)
      return CL_INVALID_VALUE;
    const Size3 local = localSizeFor(*kernel, numbers.front(), dimensions);
    return reply.list<size_t>(ArrayRef(local).take_front(dimensions));
  }
  case CL_KERNEL_MAX_NUM_SUB_GROUPS:
    return reply.value<size_t>(divideCeil(largestGroup(*kernel), kernel->subgroupSize()));
  case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
    return reply.value<size_t>(0);
  case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
    return reply.value<size_t>(kernel->built->requiredSubgroupSize.value_or(0));
  default:
    return CL_INVALID_VALUE;
  }
}
