#include "exec/opencl/OpenCLDevice.h"

#include "abi/Arguments.h"
#include "compiler/Spirv.h"
#include "exec/opencl/Vendors.h"
#include "support/Diagnostic.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <dirent.h>
#include <unistd.h>

using namespace llvm;

namespace lanewise {
namespace {

template <auto release> struct Releaser {
  void operator()(auto *object) const { release(object); }
};
template <typename Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

/// Names the errors that a correct caller can get. Others are printed as numbers.
std::string statusName(cl_int status) {
  switch (status) {
#define NAMED(name)                                                                                \
  case name:                                                                                       \
    return #name;
    NAMED(CL_DEVICE_NOT_AVAILABLE)
    NAMED(CL_COMPILER_NOT_AVAILABLE)
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE)
    NAMED(CL_OUT_OF_RESOURCES)
    NAMED(CL_OUT_OF_HOST_MEMORY)
    NAMED(CL_BUILD_PROGRAM_FAILURE)
    NAMED(CL_INVALID_BUILD_OPTIONS)
    NAMED(CL_INVALID_KERNEL_NAME)
    NAMED(CL_INVALID_KERNEL_ARGS)
    NAMED(CL_INVALID_ARG_SIZE)
    NAMED(CL_INVALID_BUFFER_SIZE)
    NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED)
    NAMED(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)
    NAMED(CL_INVALID_IMAGE_SIZE)
    NAMED(CL_INVALID_OPERATION)
    NAMED(CL_INVALID_WORK_GROUP_SIZE)
    NAMED(CL_INVALID_WORK_ITEM_SIZE)
    NAMED(CL_INVALID_GLOBAL_OFFSET)
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE)
#undef NAMED
  default:
    return "error " + std::to_string(status);
  }
}

Error check(cl_int status, const Twine &action) {
  if (status == CL_SUCCESS)
    return Error::success();
  return usageError("the OpenCL driver could not " + action + ": " + statusName(status));
}

/// Calls one of the clGet...Info functions for a string.
std::string queryText(auto query, auto... subject) {
  size_t size = 0;
  query(subject..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  return StringRef(text.c_str()).trim().str();
}

/// Calls one of the clGet...IDs functions, which return an error code if they find nothing.
template <typename Id> std::vector<Id> queryIds(auto query, auto... subject) {
  cl_uint count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS)
    return {};
  std::vector<Id> ids(count);
  query(subject..., count, ids.data(), nullptr);
  return ids;
}

Expected<cl_device_id> findDevice(StringRef wanted) {
  isolateOpenCLDrivers();
  std::vector<std::string> names;
  for (cl_platform_id platform : queryIds<cl_platform_id>(clGetPlatformIDs)) {
    for (cl_device_id id : queryIds<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      names.push_back(queryText(clGetPlatformInfo, platform, CL_PLATFORM_NAME) + ": " +
                      queryText(clGetDeviceInfo, id, CL_DEVICE_NAME));
      if (StringRef(names.back()).contains_insensitive(wanted))
        return id;
    }
  }
  if (names.empty())
    return usageError("no OpenCL device was found; Debian's pocl-opencl-icd provides one");
  return usageError("no OpenCL device matches '" + wanted + "'; the choices are '" +
                    join(names, "', '") + "'");
}

struct BuildInput {
  std::string text;
  std::string options;
  /// The folders that the options name through /proc.
  std::vector<Owned<DIR *, closedir>> openFolders;
};

/// Drivers split options at spaces and disagree about quotes, so such a path goes through /proc.
void addIncludeFolder(BuildInput &input, std::string folder) {
  if (folder.find_first_of(" \t\"'\\") != std::string::npos) {
    DIR *open = opendir(folder.c_str());
    if (!open)
      return;
    input.openFolders.emplace_back(open);
    folder = formatv("/proc/{0}/fd/{1}", getpid(), dirfd(open));
  }
  input.options += "-I " + folder + ' ';
}

/// Macros become directives, because OpenCL has no `-U` and a value may hold spaces.
BuildInput buildInputFor(MemoryBufferRef source, ArrayRef<std::string> flags) {
  BuildInput input;
  raw_string_ostream text(input.text);
  const StringRef folder = sys::path::parent_path(source.getBufferIdentifier());
  addIncludeFolder(input, folder.empty() ? "." : folder.str());
  for (StringRef flag : flags) {
    if (flag.consume_front("-D"))
      text << "#define " << flag.split('=').first << ' '
           << (flag.contains('=') ? flag.split('=').second : "1") << '\n';
    else if (flag.consume_front("-U"))
      text << "#undef " << flag << '\n';
    else if (flag.consume_front("-I"))
      addIncludeFolder(input, flag.str());
    else if (!flag.starts_with("-spec=") && !flag.starts_with("-stage=") &&
             !flag.starts_with("-entry="))
      input.options += flag.str() + ' ';
  }
  StringRef body = source.getBuffer();
  body.consume_front("\xEF\xBB\xBF");
  text << "#line 1 \"";
  text.write_escaped(source.getBufferIdentifier()) << "\"\n" << body << '\n';
  return input;
}

/// OpenCL has mip levels only by an extension, which none of the drivers for CPUs has.
Error checkIsPortable(const Parameter &parameter, const LaunchArgument &argument) {
  if (parameter.kind == Parameter::Image && argument.image.levels > 1)
    return usageError("'" + parameter.name +
                      "' has mip levels, which cannot be passed to an OpenCL driver");
  return Error::success();
}

cl_mem_object_type objectTypeOf(const ImageDimension &geometry) {
  if (geometry.id == ImageDim::Buffer)
    return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (geometry.axes == 1)
    return geometry.hasLayer ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
  return geometry.axes == 3  ? CL_MEM_OBJECT_IMAGE3D
         : geometry.hasLayer ? CL_MEM_OBJECT_IMAGE2D_ARRAY
                             : CL_MEM_OBJECT_IMAGE2D;
}

class OpenCLExecutable final : public Executable {
public:
  explicit OpenCLExecutable(const Signature &signature)
      : signature(signature), buffers(signature.parameters.size()) {}

  Error open(cl_device_id device) {
    cl_int status = CL_SUCCESS;
    context.reset(clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status));
    if (status == CL_SUCCESS)
      queue.reset(clCreateCommandQueue(context.get(), device, CL_QUEUE_PROFILING_ENABLE, &status));
    return check(status, "open the device");
  }

  Error build(cl_device_id device, const BuildInput &input, StringRef path) {
    cl_int status = CL_SUCCESS;
    const char *text = input.text.data();
    const size_t length = input.text.size();
    program.reset(clCreateProgramWithSource(context.get(), 1, &text, &length, &status));
    if (Error error = check(status, "take the source"))
      return error;
    return createKernel(device, input.options, {path.str()}, "the source");
  }

  Error build(cl_device_id device, ArrayRef<uint32_t> words) {
    cl_int status = CL_SUCCESS;
    program.reset(clCreateProgramWithIL(context.get(), words.data(),
                                        words.size() * sizeof(uint32_t), &status));
    if (Error error = check(status, "take the SPIR-V"))
      return error;
    return createKernel(device, "", {}, "the SPIR-V");
  }

  Expected<std::chrono::nanoseconds> launch(const NDRange &range,
                                            ArrayRef<LaunchArgument> arguments) override {
    if (Error error = checkArguments(signature, arguments))
      return error;
    for (auto [parameter, argument] : zip(signature.parameters, arguments))
      if (Error error = checkIsPortable(parameter, argument))
        return error;
    for (auto [index, parameter] : enumerate(signature.parameters))
      if (Error error = check(pass(index, arguments[index]), "take '" + parameter.name + "'"))
        return error;
    std::chrono::nanoseconds time{};
    if (Error error = check(runKernel(range, time), "run kernel '" + signature.name + "'"))
      return error;
    for (auto [index, parameter] : enumerate(signature.parameters))
      if (parameter.kind == Parameter::GlobalBuffer ||
          (parameter.kind == Parameter::Image && parameter.image.access != ImageAccess::ReadOnly))
        if (Error error = check(fetch(index, arguments[index]), "return '" + parameter.name + "'"))
          return error;
    return time;
  }

private:
  struct DeviceArgument {
    Owned<cl_mem, clReleaseMemObject> memory;
    size_t size = 0;
    /// For a buffer image, this is a view of `memory`.
    Owned<cl_mem, clReleaseMemObject> image;
    Owned<cl_sampler, clReleaseSampler> sampler;
  };

  Error createKernel(cl_device_id device, const std::string &options, const SourceLocation &file,
                     StringRef form) {
    cl_int status = clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS)
      return errorAt(
          file, "the OpenCL driver could not build " + form + ": " + statusName(status) + "\n" +
                    queryText(clGetProgramBuildInfo, program.get(), device, CL_PROGRAM_BUILD_LOG));
    kernel.reset(clCreateKernel(program.get(), signature.name.c_str(), &status));
    return check(status, "create kernel '" + signature.name + "'");
  }

  cl_int pass(unsigned index, const LaunchArgument &argument) {
    const MutableArrayRef<std::byte> bytes = argument.bytes;
    const Parameter::Kind kind = signature.parameters[index].kind;
    if (kind == Parameter::Value)
      return clSetKernelArg(kernel.get(), index, bytes.size(), bytes.data());
    if (kind == Parameter::LocalBuffer)
      return clSetKernelArg(kernel.get(), index, argument.localBytes, nullptr);
    if (kind == Parameter::Sampler)
      return passSampler(index, *samplerOf(argument));
    if (kind == Parameter::Image && argument.image.dimension != ImageDim::Buffer)
      return passImage(index, argument);
    // OpenCL has no empty buffers, so the kernel gets a null pointer.
    if (bytes.empty())
      return clSetKernelArg(kernel.get(), index, sizeof(cl_mem), nullptr);

    cl_int status = CL_SUCCESS;
    DeviceArgument &buffer = buffers[index];
    if (!buffer.memory || buffer.size != bytes.size()) {
      buffer.size = bytes.size();
      buffer.memory.reset(
          clCreateBuffer(context.get(), CL_MEM_READ_WRITE, buffer.size, nullptr, &status));
    }
    cl_mem memory = buffer.memory.get();
    if (status == CL_SUCCESS)
      status = clEnqueueWriteBuffer(queue.get(), memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0,
                                    nullptr, nullptr);
    if (status != CL_SUCCESS)
      return status;
    return kind == Parameter::Image ? passImage(index, argument) : passObject(index, memory);
  }

  cl_int passObject(unsigned index, void *object) {
    return clSetKernelArg(kernel.get(), index, sizeof object, static_cast<void *>(&object));
  }

  cl_int passSampler(unsigned index, const SamplerState &state) {
    cl_int status = CL_SUCCESS;
    auto &sampler = buffers[index].sampler;
    sampler.reset(clCreateSampler(context.get(), state.normalized,
                                  CL_ADDRESS_NONE + unsigned(state.addressing),
                                  CL_FILTER_NEAREST + unsigned(state.filter), &status));
    return status == CL_SUCCESS ? passObject(index, sampler.get()) : status;
  }

  cl_int passImage(unsigned index, const LaunchArgument &argument) {
    const ImageLayout &layout = argument.image;
    const ImageDimension &geometry = imageDimension(layout.dimension);
    const cl_image_format format{layout.format.orderInfo().opencl, layout.format.typeInfo().opencl};
    cl_image_desc description{};
    description.image_type = objectTypeOf(geometry);
    description.image_width = layout.size[0];
    description.image_height = layout.size[1];
    description.image_depth = description.image_array_size = layout.size[2];
    description.buffer = buffers[index].memory.get();
    constexpr cl_mem_flags byAccess[] = {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_READ_WRITE};
    cl_int status = CL_SUCCESS;
    auto &image = buffers[index].image;
    image.reset(clCreateImage(context.get(),
                              byAccess[size_t(signature.parameters[index].image.access)], &format,
                              &description, nullptr, &status));
    if (status == CL_SUCCESS && !description.buffer)
      status = copyImage(clEnqueueWriteImage, index, argument);
    return status == CL_SUCCESS ? passObject(index, image.get()) : status;
  }

  cl_int copyImage(auto enqueue, unsigned index, const LaunchArgument &argument) {
    const ImageDimension &geometry = imageDimension(argument.image.dimension);
    const ImageLevel level = argument.image.level(0);
    const Size3 origin = {0, 0, 0};
    Size3 region = level.size;
    if (geometry.id == ImageDim::D1Array)
      std::swap(region[1], region[2]);
    return enqueue(queue.get(), buffers[index].image.get(), CL_TRUE, origin.data(), region.data(),
                   level.rowPitch, geometry.hasLayer || geometry.axes == 3 ? level.slicePitch : 0,
                   argument.bytes.data(), 0, nullptr, nullptr);
  }

  cl_int fetch(unsigned index, const LaunchArgument &argument) {
    if (argument.bytes.empty())
      return CL_SUCCESS;
    if (!buffers[index].memory)
      return copyImage(clEnqueueReadImage, index, argument);
    return clEnqueueReadBuffer(queue.get(), buffers[index].memory.get(), CL_TRUE, 0,
                               argument.bytes.size(), argument.bytes.data(), 0, nullptr, nullptr);
  }

  /// The time is the driver's own figure, from the kernel's start to its end.
  cl_int runKernel(const NDRange &range, std::chrono::nanoseconds &time) {
    const std::optional<Size3> &local = range.local ? range.local : signature.requiredLocalSize;
    cl_event event = nullptr;
    cl_int status = clEnqueueNDRangeKernel(queue.get(), kernel.get(), range.dimensions,
                                           range.offset.data(), range.global.data(),
                                           local ? local->data() : nullptr, 0, nullptr, &event);
    const Owned<cl_event, clReleaseEvent> owner(event);
    const auto timeOf = [&](cl_profiling_info moment) {
      cl_ulong value = 0;
      if (status == CL_SUCCESS)
        status = clGetEventProfilingInfo(event, moment, sizeof value, &value, nullptr);
      return std::chrono::nanoseconds(value);
    };
    if (status == CL_SUCCESS)
      status = clFinish(queue.get());
    time = timeOf(CL_PROFILING_COMMAND_END) - timeOf(CL_PROFILING_COMMAND_START);
    return status;
  }

  Signature signature;
  Owned<cl_context, clReleaseContext> context;
  Owned<cl_command_queue, clReleaseCommandQueue> queue;
  Owned<cl_program, clReleaseProgram> program;
  Owned<cl_kernel, clReleaseKernel> kernel;
  std::vector<DeviceArgument> buffers;
};

Expected<std::unique_ptr<Executable>> openAndBuild(StringRef deviceName, const Signature &signature,
                                                   const auto &...input) {
  Expected<cl_device_id> device = findDevice(deviceName);
  if (!device)
    return device.takeError();
  auto executable = std::make_unique<OpenCLExecutable>(signature);
  if (Error error = executable->open(*device))
    return error;
  if (Error error = executable->build(*device, input...))
    return error;
  return executable;
}

/// The SPIR-V version and capabilities of the named device. Fails if it does not accept SPIR-V.
Expected<spirv::Profile> openCLProfile(StringRef deviceName) {
  Expected<cl_device_id> device = findDevice(deviceName);
  if (!device)
    return device.takeError();
  spirv::Profile profile;
  const std::string versions = queryText(clGetDeviceInfo, *device, CL_DEVICE_IL_VERSION);
  for (const unsigned minor : seq(spirv::newestVersion.minor + 1))
    if (is_contained(split(versions, ' '), "SPIR-V_1." + utostr(minor)))
      profile.version = {minor};
  if (!profile.version)
    return usageError("the OpenCL device '" + queryText(clGetDeviceInfo, *device, CL_DEVICE_NAME) +
                      "' takes no SPIR-V, only OpenCL C with --via source");

  // From "The OpenCL SPIR-V Environment Specification".
  using enum spv::Capability;
  static constexpr std::pair<spv::Capability, StringLiteral> needs[] = {
      {Float16, "cl_khr_fp16"},
      {Float64, "cl_khr_fp64"},
      {Int64Atomics, "cl_khr_int64_base_atomics"},
      {ImageMipmap, "cl_khr_mipmap_image"},
      {GroupNonUniformVote, "cl_khr_subgroup_non_uniform_vote"},
      {GroupNonUniformBallot, "cl_khr_subgroup_ballot"},
      {GroupNonUniformArithmetic, "cl_khr_subgroup_non_uniform_arithmetic"},
      {GroupNonUniformShuffle, "cl_khr_subgroup_shuffle"}};
  const std::string extensions = queryText(clGetDeviceInfo, *device, CL_DEVICE_EXTENSIONS);
  for (const auto &[capability, extension] : needs)
    if (!is_contained(split(extensions, ' '), extension))
      profile.forbidden.insert(capability);
  // Only OpenCL 3.0 has this query. Older devices that accept SPIR-V always have generic pointers.
  cl_bool hasGeneric = CL_TRUE;
  clGetDeviceInfo(*device, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, sizeof hasGeneric, &hasGeneric,
                  nullptr);
  if (!hasGeneric)
    profile.forbidden.insert(GenericPointer);
  cl_bool hasImages = CL_FALSE;
  clGetDeviceInfo(*device, CL_DEVICE_IMAGE_SUPPORT, sizeof hasImages, &hasImages, nullptr);
  if (!hasImages)
    profile.forbidden.insert(ImageBasic);
  return profile;
}

} // namespace

Expected<std::unique_ptr<Executable>>
loadOnOpenCL(MemoryBufferRef source, const Signature &signature, const OpenCLOptions &options) {
  return openAndBuild(options.device, signature, buildInputFor(source, options.flags),
                      source.getBufferIdentifier());
}

Expected<std::unique_ptr<Executable>>
loadOnOpenCLAsSpirv(const Function &kernel, StringRef deviceName, const PassOptions &options) {
  Expected<Signature> signature = signatureOf(kernel);
  if (!signature)
    return signature.takeError();
  Expected<spirv::Profile> profile = openCLProfile(deviceName);
  if (!profile)
    return profile.takeError();
  // OpenCL has no portable way to ask which sizes of subgroups a device has.
  if (isCudaKernel(kernel))
    profile->emulateWarps();
  Expected<SpirvModule> module = compileToSpirv(kernel, *profile, {}, options);
  if (!module)
    return module.takeError();
  return openAndBuild(deviceName, *signature, module->words);
}

} // namespace lanewise
