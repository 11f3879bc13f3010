#include "api/opencl/Kernel.h"

#include "api/opencl/Memory.h"
#include "api/opencl/Sampler.h"

#include <cstring>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

cl_kernel createKernel(Program &program, const std::shared_ptr<const Build> &build,
                       const BuiltKernel &built) {
  return (new Kernel(program, {build, &built}))->publish();
}

/// Some programs create kernels from an executable binary without calling clBuildProgram, which the
/// specification requires. This builds it for them.
std::shared_ptr<const Build> buildForKernels(Program &program) {
  if (!std::holds_alternative<Binary>(program.origin))
    return program.latestBuild();
  const std::scoped_lock lock(program.implicitBuild);
  if (const std::shared_ptr<const Build> build = program.latestBuild();
      build->status == CL_BUILD_NONE && build->binary && build->binary->kind == Binary::Executable)
    clBuildProgram(&program, 0, nullptr, nullptr, nullptr, nullptr);
  return program.latestBuild();
}

cl_int setBuffer(const Kernel &kernel, Kernel::KernelArgument &argument, size_t size,
                 const void *value) {
  if (size != sizeof(cl_mem))
    return CL_INVALID_ARG_SIZE;
  cl_mem handle = nullptr;
  if (value)
    std::memcpy(static_cast<void *>(&handle), value, size);
  if (handle) {
    const Memory *memory = Memory::buffer(handle);
    if (!memory)
      return CL_INVALID_MEM_OBJECT;
    if (memory->context != kernel.program->context)
      return CL_INVALID_CONTEXT;
    argument.memorySerial = memory->serial;
  }
  argument.memory = handle;
  argument.pointer = nullptr;
  return CL_SUCCESS;
}

template <class HandleType> cl_int readHandle(size_t size, const void *value, HandleType &handle) {
  if (size != sizeof(void *))
    return CL_INVALID_ARG_SIZE;
  if (!value)
    return CL_INVALID_ARG_VALUE;
  std::memcpy(static_cast<void *>(&handle), value, size);
  return CL_SUCCESS;
}

cl_int setImage(const Kernel &kernel, const ImageType &type, Kernel::KernelArgument &argument,
                size_t size, const void *value) {
  cl_mem handle = nullptr;
  if (const cl_int code = readHandle(size, value, handle))
    return code;
  const Memory *image = Memory::image(handle);
  if (!image || image->layout->dimension != type.dimension ||
      (type.isDepth && image->layout->format.order != ChannelOrder::Depth))
    return CL_INVALID_MEM_OBJECT;
  if (image->context != kernel.program->context)
    return CL_INVALID_CONTEXT;
  if ((type.access != ImageAccess::WriteOnly && (image->flags & CL_MEM_WRITE_ONLY)) ||
      (type.access != ImageAccess::ReadOnly && (image->flags & CL_MEM_READ_ONLY)))
    return CL_INVALID_ARG_VALUE;
  argument.memory = handle;
  argument.memorySerial = image->serial;
  return CL_SUCCESS;
}

cl_int setSampler(Kernel &kernel, const Kernel::KernelArgument &argument, size_t size,
                  const void *value) {
  cl_sampler handle = nullptr;
  if (const cl_int code = readHandle(size, value, handle))
    return code == CL_INVALID_ARG_VALUE ? CL_INVALID_SAMPLER : code;
  const Sampler *sampler = Sampler::from(handle);
  if (!sampler)
    return CL_INVALID_SAMPLER;
  if (sampler->context != kernel.program->context)
    return CL_INVALID_CONTEXT;
  const uint32_t bits = sampler->state.bits();
  std::memcpy(&kernel.values[argument.offset], &bits, sizeof bits);
  return CL_SUCCESS;
}

cl_int setArgument(Kernel &kernel, const Parameter &parameter, Kernel::KernelArgument &argument,
                   size_t size, const void *value) {
  switch (parameter.kind) {
  case Parameter::GlobalBuffer:
  case Parameter::ConstantBuffer:
    return setBuffer(kernel, argument, size, value);
  case Parameter::LocalBuffer:
    if (value)
      return CL_INVALID_ARG_VALUE;
    if (size == 0)
      return CL_INVALID_ARG_SIZE;
    argument.localBytes = size;
    return CL_SUCCESS;
  case Parameter::Value:
    if (!value)
      return CL_INVALID_ARG_VALUE;
    if (size != parameter.elementBytes)
      return CL_INVALID_ARG_SIZE;
    std::memcpy(&kernel.values[argument.offset], value, size);
    return CL_SUCCESS;
  case Parameter::Image:
    return setImage(kernel, parameter.image, argument, size, value);
  case Parameter::Sampler:
    return setSampler(kernel, argument, size, value);
  }
  return CL_INVALID_ARG_VALUE;
}

} // namespace

Kernel::Kernel(Program &program, std::shared_ptr<const BuiltKernel> definition)
    : program(&program), built(std::move(definition)),
      arguments(built->signature.parameters.size()) {
  ++program.kernelCount;
  for (auto [parameter, argument] : zip(built->signature.parameters, arguments))
    if (parameter.kind == Parameter::Value || parameter.kind == Parameter::Sampler) {
      // A type's alignment divides its size.
      const Align alignment = commonAlignment(Align(cpu::scratchAlignment), parameter.elementBytes);
      valueAlignment = std::max(valueAlignment, alignment);
      argument.offset = alignTo(values.size(), alignment);
      values.resize(argument.offset + parameter.elementBytes);
    }
}

uint64_t Kernel::localBytes() const {
  uint64_t bytes = built->memory.localBytes;
  for (const KernelArgument &argument : arguments)
    bytes = SaturatingAdd(bytes, argument.localBytes);
  return bytes;
}

cl_kernel clCreateKernel(cl_program handle, const char *name, cl_int *status) {
  Program *program = Program::from(handle);
  if (!program)
    return fail(status, CL_INVALID_PROGRAM);
  const std::shared_ptr<const Build> build = buildForKernels(*program);
  if (!build->isExecutable())
    return fail(status, CL_INVALID_PROGRAM_EXECUTABLE);
  if (!name)
    return fail(status, CL_INVALID_VALUE);
  for (const BuiltKernel &built : build->loaded.kernels)
    if (built.signature.name == name)
      return succeed(status, createKernel(*program, build, built));
  return fail(status, CL_INVALID_KERNEL_NAME);
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint capacity, cl_kernel *kernels,
                                cl_uint *count) {
  Program *program = Program::from(handle);
  if (!program)
    return CL_INVALID_PROGRAM;
  const std::shared_ptr<const Build> build = buildForKernels(*program);
  if (!build->isExecutable())
    return CL_INVALID_PROGRAM_EXECUTABLE;
  if (kernels && capacity < build->loaded.kernels.size())
    return CL_INVALID_VALUE;
  if (kernels)
    for (const BuiltKernel &built : build->loaded.kernels)
      *kernels++ = createKernel(*program, build, built);
  give(count, build->loaded.kernels.size());
  return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int *status) {
  const Kernel *original = Kernel::from(handle);
  if (!original)
    return fail(status, CL_INVALID_KERNEL);
  auto *clone = new Kernel(*original->program, original->built);
  clone->arguments = original->arguments;
  clone->values = original->values;
  return succeed(status, clone->publish());
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void *value) {
  Kernel *kernel = Kernel::from(handle);
  if (!kernel)
    return CL_INVALID_KERNEL;
  if (index >= kernel->arguments.size())
    return CL_INVALID_ARG_INDEX;
  Kernel::KernelArgument &argument = kernel->arguments[index];
  const cl_int code =
      setArgument(*kernel, kernel->built->signature.parameters[index], argument, size, value);
  argument.isSet |= code == CL_SUCCESS;
  return code;
}
