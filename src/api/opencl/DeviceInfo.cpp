// What the device says about itself.
#include "abi/Launch.h"
#include "api/opencl/Device.h"
#include "api/opencl/Image.h"
#include "api/opencl/Platform.h"
#include "frontend/opencl/OpenCL.h"
#include "runtime/Resources.h"
#include "support/Limits.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/TargetParser/Host.h>

#include <unistd.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

// The cases use the specification's type names, some of which are the same C++ type.
// NOLINTBEGIN(bugprone-branch-clone)
namespace {

uint64_t lastLevelCache() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
}

/// The first core's value of a field in /proc/cpuinfo, or nothing.
std::string processorField(StringRef name) {
  if (const auto file = MemoryBuffer::getFileAsStream("/proc/cpuinfo"))
    for (const StringRef line : split((*file)->getBuffer(), '\n'))
      if (const auto [key, value] = line.split(':'); key.trim() == name)
        return value.trim().str();
  return "";
}

std::vector<cl_name_version> spirvVersions() {
  std::vector<cl_name_version> list;
  for (const unsigned minor : seq_inclusive(0U, 6U))
    list.push_back(named("SPIR-V", CL_MAKE_VERSION(1, minor, 0)));
  return list;
}

std::string spellVersion(const cl_name_version &language) {
  return formatv("{0}_{1}.{2}", StringRef(language.name), CL_VERSION_MAJOR(language.version),
                 CL_VERSION_MINOR(language.version));
}

std::vector<cl_name_version> languageFeatures() {
  std::vector<cl_name_version> list;
  for (const StringRef name : openCLExtensions())
    if (name.starts_with("__opencl_c_"))
      list.push_back(named(name, CL_MAKE_VERSION(3, 0, 0)));
  return list;
}

std::optional<cl_int> identityInfo(cl_device_info name, const Reply &reply) {
  switch (name) {
  case CL_DEVICE_TYPE:
    return reply.value<cl_device_type>(deviceType());
  case CL_DEVICE_PLATFORM:
    return reply.value<cl_platform_id>(thePlatform());
  case CL_DEVICE_NAME: {
    static const std::string &model = *new std::string(processorField("model name"));
    return reply.text("lanewise on " + (model.empty() ? sys::getHostCPUName().str() : model));
  }
  case CL_DEVICE_VENDOR:
    return reply.text("lanewise");
  case CL_DEVICE_VENDOR_ID:
    return reply.value<cl_uint>(0);
  case CL_DRIVER_VERSION:
    return reply.text(releaseVersion());
  case CL_DEVICE_PROFILE:
    return reply.text("FULL_PROFILE");
  case CL_DEVICE_VERSION:
    return reply.text("OpenCL 3.0 lanewise");
  case CL_DEVICE_NUMERIC_VERSION:
    return reply.value<cl_version>(CL_MAKE_VERSION(3, 0, 0));
  case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
    return reply.text("v0000-01-01-00");
  case CL_DEVICE_EXTENSIONS:
    return reply.text(extensionNames());
  case CL_DEVICE_EXTENSIONS_WITH_VERSION:
    return reply.list<cl_name_version>(extensions());
  case CL_DEVICE_AVAILABLE:
  case CL_DEVICE_ENDIAN_LITTLE:
    return reply.value<cl_bool>(CL_TRUE);
  default:
    return std::nullopt;
  }
}

std::optional<cl_int> executionInfo(cl_device_info name, const Reply &reply) {
  switch (name) {
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: {
    static const cl_uint megahertz = std::strtoul(processorField("cpu MHz").c_str(), nullptr, 10);
    return reply.value<cl_uint>(megahertz);
  }
  case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
    return reply.value<cl_uint>(3);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    return reply.value<size_t>(limits::workGroupSize);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES:
    return reply.list<size_t>(std::vector<size_t>(3, limits::workGroupSize));
  case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
    return reply.value<size_t>(defaultSubgroupSize);
  case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    return reply.value<cl_bool>(CL_TRUE);
  case CL_DEVICE_MAX_NUM_SUB_GROUPS:
    return reply.value<cl_uint>(limits::workGroupSize);
  case CL_DEVICE_SUB_GROUP_SIZES_INTEL: {
    std::vector<size_t> sizes;
    for (size_t size = 1; size <= limits::subgroupSize; size *= 2)
      sizes.push_back(size);
    return reply.list<size_t>(sizes);
  }
  case CL_DEVICE_MAX_PARAMETER_SIZE:
    return reply.value<size_t>(4096);
  case CL_DEVICE_PRINTF_BUFFER_SIZE:
    return reply.value<size_t>(16 << 20);
  case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
    return reply.value<size_t>(1);
  case CL_DEVICE_EXECUTION_CAPABILITIES:
    return reply.value<cl_device_exec_capabilities>(CL_EXEC_KERNEL | CL_EXEC_NATIVE_KERNEL);
  case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
    return reply.value<cl_command_queue_properties>(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                                    CL_QUEUE_PROFILING_ENABLE);
  case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
  case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    return reply.value<cl_bool>(CL_TRUE);
  default:
    return std::nullopt;
  }
}

std::optional<cl_int> memoryInfo(cl_device_info name, const Reply &reply) {
  switch (name) {
  case CL_DEVICE_ADDRESS_BITS:
    return reply.value<cl_uint>(64);
  case CL_DEVICE_GLOBAL_MEM_SIZE:
    return reply.value<cl_ulong>(usableMemory());
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    return reply.value<cl_ulong>(allocationLimit());
  // Programs take these figures for the size of a table in their source, and they share one limit.
  case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
    return reply.value<cl_ulong>(limits::constantBytes / 4);
  case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
  case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
    return reply.value<size_t>(limits::constantBytes / 4);
  case CL_DEVICE_SVM_CAPABILITIES:
    return reply.value<cl_device_svm_capabilities>(
        CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
        CL_DEVICE_SVM_FINE_GRAIN_SYSTEM | CL_DEVICE_SVM_ATOMICS);
  case CL_DEVICE_MAX_CONSTANT_ARGS:
    return reply.value<cl_uint>(512);
  case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
    return reply.value<cl_uint>(8 * bufferAlignment);
  case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
    return reply.value<cl_uint>(bufferAlignment);
  case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
    return reply.value<cl_device_mem_cache_type>(CL_READ_WRITE_CACHE);
  case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
    return reply.value<cl_uint>(64);
  case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
    return reply.value<cl_ulong>(lastLevelCache());
  case CL_DEVICE_LOCAL_MEM_TYPE:
    return reply.value<cl_device_local_mem_type>(CL_GLOBAL);
  // Programs size their tiles by this, so it is what a core's cache holds. Kernels may take more.
  case CL_DEVICE_LOCAL_MEM_SIZE:
    return reply.value<cl_ulong>(256 << 10);
  case CL_DEVICE_HOST_UNIFIED_MEMORY:
    return reply.value<cl_bool>(CL_TRUE);
  // Zero means the size of the type.
  case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
  case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
    return reply.value<cl_uint>(0);
  case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
  case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
    return reply.value<cl_device_atomic_capabilities>(
        CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
        CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
        CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES);
  default:
    return std::nullopt;
  }
}

std::optional<cl_int> languageInfo(cl_device_info name, const Reply &reply) {
  constexpr cl_device_fp_config ieee = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
  switch (name) {
  case CL_DEVICE_COMPILER_AVAILABLE:
  case CL_DEVICE_LINKER_AVAILABLE:
  case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
  case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
    return reply.value<cl_bool>(CL_TRUE);
  case CL_DEVICE_OPENCL_C_VERSION:
    return reply.text("OpenCL C 1.2 lanewise");
  case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
    return reply.list<cl_name_version>(
        {named("OpenCL C", CL_MAKE_VERSION(1, 0, 0)), named("OpenCL C", CL_MAKE_VERSION(1, 1, 0)),
         named("OpenCL C", CL_MAKE_VERSION(1, 2, 0)), named("OpenCL C", CL_MAKE_VERSION(3, 0, 0))});
  case CL_DEVICE_OPENCL_C_FEATURES:
    return reply.list<cl_name_version>(languageFeatures());
  case CL_DEVICE_IL_VERSION:
    return reply.text(join(map_range(spirvVersions(), spellVersion), " "));
  case CL_DEVICE_ILS_WITH_VERSION:
    return reply.list<cl_name_version>(spirvVersions());
  case CL_DEVICE_HALF_FP_CONFIG:
    return reply.value<cl_device_fp_config>(ieee);
  case CL_DEVICE_SINGLE_FP_CONFIG:
    return reply.value<cl_device_fp_config>(ieee | CL_FP_FMA | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
  case CL_DEVICE_DOUBLE_FP_CONFIG:
    return reply.value<cl_device_fp_config>(ieee | CL_FP_FMA | CL_FP_ROUND_TO_ZERO |
                                            CL_FP_ROUND_TO_INF);
  // The vectorizer fills SIMD lanes with work-items, so a kernel gains nothing from vector types.
  // Programs consult either the preferred or the native width, so both are 1.
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
    return reply.value<cl_uint>(1);
  default:
    return std::nullopt;
  }
}

std::optional<cl_int> imageInfo(cl_device_info name, const Reply &reply) {
  switch (name) {
  case CL_DEVICE_IMAGE_SUPPORT:
    return reply.value<cl_bool>(CL_TRUE);
  case CL_DEVICE_MAX_READ_IMAGE_ARGS:
  case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
  case CL_DEVICE_MAX_SAMPLERS:
    return reply.value<cl_uint>(128);
  case CL_DEVICE_IMAGE2D_MAX_WIDTH:
  case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    return reply.value<size_t>(imageKindOf(ImageDim::D2).largestSide);
  case CL_DEVICE_IMAGE3D_MAX_WIDTH:
  case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
  case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    return reply.value<size_t>(imageKindOf(ImageDim::D3).largestSide);
  case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
    return reply.value<size_t>(imageKindOf(ImageDim::Buffer).largestSide);
  case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
    return reply.value<size_t>(largestImageArray);
  default:
    return std::nullopt;
  }
}

/// All that differs between the device and its sub-devices.
std::optional<cl_int> partitionInfo(const Device &device, cl_device_info name, const Reply &reply) {
  using Property = cl_device_partition_property;
  switch (name) {
  case CL_DEVICE_MAX_COMPUTE_UNITS:
    return reply.value<cl_uint>(device.cores);
  case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
    return reply.value<cl_uint>(device.cores > 1 ? device.cores : 0);
  case CL_DEVICE_PARTITION_PROPERTIES:
    return device.cores > 1
               ? reply.list<Property>({CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS})
               : reply.value<Property>(0);
  case CL_DEVICE_PARTITION_TYPE:
    return device.parent ? reply.list<Property>(device.partition) : reply.value<Property>(0);
  case CL_DEVICE_PARENT_DEVICE:
    return reply.value<cl_device_id>(device.parent.get());
  case CL_DEVICE_REFERENCE_COUNT:
    return reply.value<cl_uint>(device.hostReferences());
  default:
    return std::nullopt;
  }
}

/// The answers that stand for an optional feature's absence.
std::optional<cl_int> absentInfo(cl_device_info name, const Reply &reply) {
  switch (name) {
  case CL_DEVICE_PIPE_SUPPORT:
  case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
    return reply.value<cl_bool>(CL_FALSE);
  case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
  case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
  case CL_DEVICE_MAX_PIPE_ARGS:
  case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
  case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
  case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
  case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
  case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
    return reply.value<cl_uint>(0);
  case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
  case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
  case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
    return reply.value<cl_bitfield>(0);
  case CL_DEVICE_BUILT_IN_KERNELS:
    return reply.text("");
  case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
    return reply.list<cl_name_version>({});
  default:
    return std::nullopt;
  }
}

} // namespace
// NOLINTEND(bugprone-branch-clone)

cl_int clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t capacity, void *place,
                       size_t *size) {
  const Device *device = Device::from(handle);
  if (!device)
    return CL_INVALID_DEVICE;
  for (const auto answer :
       {identityInfo, executionInfo, memoryInfo, languageInfo, imageInfo, absentInfo})
    if (const std::optional<cl_int> code = answer(name, {capacity, place, size}))
      return *code;
  return partitionInfo(*device, name, {capacity, place, size}).value_or(CL_INVALID_VALUE);
}
