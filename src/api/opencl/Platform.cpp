#include "api/opencl/Platform.h"

#include "api/opencl/Device.h"
#include "frontend/opencl/OpenCL.h"
#include "runtime/Scheduler.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using namespace lanewise::opencl;

namespace lanewise::opencl {

cl_platform_id thePlatform() {
  static _cl_platform_id platform;
  return &platform;
}

std::string releaseVersion() { return LANEWISE_VERSION; }

cl_name_version named(StringRef name, cl_version version) {
  cl_name_version result{version, {}};
  copy(name.take_front(sizeof result.name - 1), result.name);
  return result;
}

} // namespace lanewise::opencl

std::vector<cl_name_version> lanewise::opencl::extensions() {
  std::vector<cl_name_version> list;
  for (const StringRef name : openCLExtensions())
    if (name.starts_with("cl_"))
      list.push_back(named(name, CL_MAKE_VERSION(1, 0, 0)));
  for (const StringRef name : {"cl_khr_icd", "cl_khr_il_program"})
    list.push_back(named(name, CL_MAKE_VERSION(1, 0, 0)));
  return list;
}

std::string lanewise::opencl::extensionNames() {
  return join(
      map_range(extensions(), [](const cl_name_version &each) { return StringRef(each.name); }),
      " ");
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  if (platforms ? capacity == 0 : !count)
    return CL_INVALID_VALUE;
  give(platforms, thePlatform());
  give(count, 1);
  return CL_SUCCESS;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  return clGetPlatformIDs(capacity, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity,
                         void *place, size_t *size) {
  if (platform && platform != thePlatform())
    return CL_INVALID_PLATFORM;
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_PLATFORM_PROFILE:
    return reply.text("FULL_PROFILE");
  case CL_PLATFORM_VERSION:
    return reply.text("OpenCL 3.0 lanewise " + releaseVersion());
  case CL_PLATFORM_NUMERIC_VERSION:
    return reply.value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
  case CL_PLATFORM_NAME:
  case CL_PLATFORM_VENDOR:
    return reply.text("lanewise");
  case CL_PLATFORM_EXTENSIONS:
    return reply.text(extensionNames());
  case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
    return reply.list<cl_name_version>(extensions());
  case CL_PLATFORM_HOST_TIMER_RESOLUTION:
    return reply.value<cl_ulong>(1);
  case CL_PLATFORM_ICD_SUFFIX_KHR:
    return reply.text("LANEWISE");
  default:
    return CL_INVALID_VALUE;
  }
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count) {
  if (platform && platform != thePlatform())
    return CL_INVALID_PLATFORM;
  if (devices ? capacity == 0 : !count)
    return CL_INVALID_VALUE;
  const cl_int code = checkDeviceType(type);
  give(count, code == CL_SUCCESS ? 1 : 0);
  if (code == CL_SUCCESS)
    give(devices, &Device::root());
  return code;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong *host) {
  return clGetDeviceAndHostTimer(device, host, host);
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong *onDevice, cl_ulong *onHost) {
  if (!Device::from(device))
    return CL_INVALID_DEVICE;
  if (!onDevice || !onHost)
    return CL_INVALID_VALUE;
  *onDevice = *onHost = lanewise::Scheduler::now();
  return CL_SUCCESS;
}

// The compiler keeps nothing between builds.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return platform == thePlatform() ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

void *clGetExtensionFunctionAddress(const char *name) {
  if (StringRef(name) == "clIcdGetPlatformIDsKHR")
    return reinterpret_cast<void *>(clIcdGetPlatformIDsKHR);
  if (StringRef(name) == "clCreateProgramWithILKHR")
    return reinterpret_cast<void *>(clCreateProgramWithIL);
  if (StringRef(name) == "clGetKernelSubGroupInfoKHR")
    return reinterpret_cast<void *>(clGetKernelSubGroupInfo);
  return nullptr;
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
  return platform == thePlatform() ? clGetExtensionFunctionAddress(name) : nullptr;
}
