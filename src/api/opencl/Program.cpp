#include "api/opencl/Program.h"

#include "runtime/Threads.h"

#include <llvm/ADT/StringExtras.h>

#include <cstring>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

cl_program_binary_type typeOf(const std::optional<Binary> &binary) {
  static_assert(Binary::Object == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT &&
                Binary::Library == CL_PROGRAM_BINARY_TYPE_LIBRARY &&
                Binary::Executable == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  return binary ? binary->kind : CL_PROGRAM_BINARY_TYPE_NONE;
}

std::string bytesOf(const Build &build) { return build.binary ? encodeBinary(*build.binary) : ""; }

/// The host passes a list of its own buffers, one for each device.
cl_int giveBinaries(const Build &build, size_t devices, const Reply &reply) {
  if (reply.place && reply.capacity < devices * sizeof(char *))
    return CL_INVALID_VALUE;
  for (char *buffer : ArrayRef(static_cast<char **>(reply.place), reply.place ? devices : 0))
    if (buffer)
      copy(bytesOf(build), buffer);
  give(reply.size, devices * sizeof(char *));
  return CL_SUCCESS;
}

cl_int executableInfo(const Build &build, cl_program_info name, const Reply &reply) {
  if (!build.isExecutable())
    return CL_INVALID_PROGRAM_EXECUTABLE;
  if (name == CL_PROGRAM_NUM_KERNELS)
    return reply.value<size_t>(build.loaded.kernels.size());
  if (name != CL_PROGRAM_KERNEL_NAMES)
    return reply.value<cl_bool>(CL_FALSE);
  const auto nameOf = [](const BuiltKernel &kernel) { return StringRef(kernel.signature.name); };
  return reply.text(join(map_range(build.loaded.kernels, nameOf), ";"));
}

} // namespace

Program::Program(Context &context, ProgramOrigin origin, const DeviceList &devices)
    : context(&context), devices(devices.empty() ? context.devices : devices),
      origin(std::move(origin)) {
  const auto first = std::make_shared<Build>();
  if (const auto *binary = std::get_if<Binary>(&this->origin))
    first->binary = *binary;
  build = first;
}

std::shared_ptr<const Build> Program::latestBuild() const {
  const std::scoped_lock lock(mutex);
  return build;
}

void Program::specialize(uint32_t id, uint64_t bits) {
  const std::scoped_lock lock(mutex);
  constants[id] = bits;
}

Specializations Program::specializations() const {
  const std::scoped_lock lock(mutex);
  return constants;
}

cl_int Program::rebuild(const char *options, function_ref<cl_int(Build &)> step) {
  const auto next = std::make_shared<Build>();
  next->options = StringRef(options);
  {
    const std::scoped_lock lock(mutex);
    if (build->status == CL_BUILD_IN_PROGRESS || kernelCount != 0)
      return CL_INVALID_OPERATION;
    build = std::make_shared<Build>(Build{CL_BUILD_IN_PROGRESS, next->options, "", {}, {}});
  }
  cl_int code = CL_OUT_OF_HOST_MEMORY;
  compileOnOwnThread([&] { code = step(*next); });
  next->status = code == CL_SUCCESS ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
  if (code != CL_SUCCESS)
    next->binary.reset();
  const std::scoped_lock lock(mutex);
  build = next;
  return code;
}

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *status) {
  Context *context = Context::from(handle);
  if (!context)
    return fail(status, CL_INVALID_CONTEXT);
  if (count == 0 || !strings || is_contained(ArrayRef(strings, count), nullptr))
    return fail(status, CL_INVALID_VALUE);
  std::string source;
  for (cl_uint index = 0; index < count; ++index)
    // A length often counts the terminating zero.
    source += lengths && lengths[index] != 0 ? StringRef(strings[index], lengths[index]).rtrim('\0')
                                             : StringRef(strings[index]);
  return succeed(status, (new Program(*context, std::move(source)))->publish());
}

cl_program clCreateProgramWithIL(cl_context handle, const void *bytes, size_t length,
                                 cl_int *status) {
  Context *context = Context::from(handle);
  if (!context)
    return fail(status, CL_INVALID_CONTEXT);
  if (!bytes || length == 0)
    return fail(status, CL_INVALID_VALUE);
  Expected<SpirvUnit> unit = acceptSpirv({static_cast<const char *>(bytes), length});
  if (!unit)
    return fail(status, context->report(CL_INVALID_VALUE, unit.takeError()));
  return succeed(status, (new Program(*context, std::move(*unit)))->publish());
}

cl_int clSetProgramSpecializationConstant(cl_program handle, cl_uint id, size_t size,
                                          const void *value) {
  Program *program = Program::from(handle);
  if (!program || !program->spirv())
    return CL_INVALID_PROGRAM;
  const auto constant = program->spirv()->constantBytes.find(id);
  if (constant == program->spirv()->constantBytes.end())
    return CL_INVALID_SPEC_ID;
  uint64_t bits = 0;
  if (!value || size != constant->second || size > sizeof bits)
    return CL_INVALID_VALUE;
  std::memcpy(&bits, value, size);
  program->specialize(id, bits);
  return CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *binaryStatus, cl_int *status) {
  Context *context = Context::from(handle);
  if (!context)
    return fail(status, CL_INVALID_CONTEXT);
  if (const cl_int code = context->checkDevices(count, devices))
    return fail(status, code);
  if (count == 0 || !lengths || !binaries)
    return fail(status, CL_INVALID_VALUE);
  Binary binary;
  cl_int failure = CL_SUCCESS;
  for (cl_uint index = 0; index < count; ++index) {
    cl_int code = CL_SUCCESS;
    if (lengths[index] == 0 || !binaries[index])
      code = CL_INVALID_VALUE;
    else if (Error error =
                 decodeBinary(toStringRef({binaries[index], lengths[index]})).moveInto(binary))
      code = context->report(CL_INVALID_BINARY, std::move(error));
    if (binaryStatus)
      binaryStatus[index] = code;
    if (code != CL_SUCCESS)
      failure = code;
  }
  if (failure != CL_SUCCESS)
    return fail(status, failure);
  DeviceList list;
  readDevices(count, devices, list);
  return succeed(status, (new Program(*context, std::move(binary), list))->publish());
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t capacity, void *place,
                        size_t *size) {
  const Program *program = Program::from(handle);
  if (!program)
    return CL_INVALID_PROGRAM;
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_PROGRAM_REFERENCE_COUNT:
    return reply.value<cl_uint>(program->hostReferences());
  case CL_PROGRAM_CONTEXT:
    return reply.value<cl_context>(program->context.get());
  case CL_PROGRAM_NUM_DEVICES:
    return reply.value<cl_uint>(program->devices.size());
  case CL_PROGRAM_DEVICES:
    return reply.list<cl_device_id>(handlesOf(program->devices));
  case CL_PROGRAM_SOURCE:
    return reply.text(program->source() ? *program->source() : "");
  case CL_PROGRAM_IL:
    return program->spirv() ? reply.list<uint8_t>(arrayRefFromStringRef(program->spirv()->bytes))
                            : reply.list<uint8_t>({});
  case CL_PROGRAM_BINARY_SIZES:
    return reply.list<size_t>(
        std::vector(program->devices.size(), bytesOf(*program->latestBuild()).size()));
  case CL_PROGRAM_BINARIES:
    return giveBinaries(*program->latestBuild(), program->devices.size(), reply);
  case CL_PROGRAM_NUM_KERNELS:
  case CL_PROGRAM_KERNEL_NAMES:
  case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
  case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
    return executableInfo(*program->latestBuild(), name, reply);
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                             size_t capacity, void *place, size_t *size) {
  const Program *program = Program::from(handle);
  if (!program)
    return CL_INVALID_PROGRAM;
  if (!isAmong(device, program->devices))
    return CL_INVALID_DEVICE;
  const std::shared_ptr<const Build> build = program->latestBuild();
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_PROGRAM_BUILD_STATUS:
    return reply.value<cl_build_status>(build->status);
  case CL_PROGRAM_BUILD_OPTIONS:
    return reply.text(build->options);
  case CL_PROGRAM_BUILD_LOG:
    return reply.text(build->log);
  case CL_PROGRAM_BINARY_TYPE:
    return reply.value<cl_program_binary_type>(typeOf(build->binary));
  case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
    return reply.value<size_t>(build->loaded.data ? build->loaded.data->bytes() : 0);
  default:
    return CL_INVALID_VALUE;
  }
}
