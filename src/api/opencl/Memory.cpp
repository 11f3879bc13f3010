#include "api/opencl/Memory.h"

#include "abi/Launch.h"
#include "api/opencl/Image.h"
#include "api/opencl/SharedMemory.h"
#include "runtime/Allocations.h"
#include "runtime/Scheduler.h"

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

constexpr cl_mem_flags kernelAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags hostAccess =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags placement =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

} // namespace

bool opencl::areValidFlags(cl_mem_flags flags) {
  return !(flags & ~(kernelAccess | hostAccess | placement)) &&
         popcount(flags & kernelAccess) <= 1 && popcount(flags & hostAccess) <= 1 &&
         (!(flags & CL_MEM_USE_HOST_PTR) || (flags & placement) == CL_MEM_USE_HOST_PTR);
}

std::optional<cl_mem_flags> opencl::flagsOfPart(cl_mem_flags flags, cl_mem_flags whole) {
  if (!areValidFlags(flags) || (flags & placement))
    return std::nullopt;
  for (const cl_mem_flags group : {kernelAccess, hostAccess}) {
    const bool restricted = whole & group & ~CL_MEM_READ_WRITE;
    if (!(flags & group))
      flags |= whole & group;
    else if (restricted && !(flags & group & (whole | CL_MEM_HOST_NO_ACCESS)))
      return std::nullopt;
  }
  return flags | (whole & placement);
}

Memory *Memory::buffer(cl_mem handle) {
  Memory *memory = from(handle);
  return memory && !memory->layout ? memory : nullptr;
}

Memory *Memory::image(cl_mem handle) {
  Memory *memory = from(handle);
  return memory && memory->layout ? memory : nullptr;
}

Memory::~Memory() {
  std::byte *owned = parent || (flags & CL_MEM_USE_HOST_PTR) ? nullptr : bytes.data();
  if (destructorCallbacks.empty()) {
    allocations::release(owned);
    return;
  }
  // The lambda holds references, so the parent and the context outlive the callbacks.
  Scheduler::get().callOutsideTasks(
      [call = destructorCallbacks.caller(this), owned, whole = parent, home = context] {
        call();
        allocations::release(owned);
      });
}

void Memory::addMapping(const void *address) {
  const std::scoped_lock lock(mutex);
  mappings.push_back(address);
}

bool Memory::removeMapping(const void *address) {
  const std::scoped_lock lock(mutex);
  const auto found = find(mappings, address);
  if (found == mappings.end())
    return false;
  mappings.erase(found);
  return true;
}

size_t Memory::mappingCount() const {
  const std::scoped_lock lock(mutex);
  return mappings.size();
}

cl_int opencl::checkOperand(const Submission &submission, const Memory *memory) {
  if (submission.error)
    return submission.error;
  if (!memory)
    return CL_INVALID_MEM_OBJECT;
  return memory->context == submission.queue->context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

cl_mem clCreateBufferWithProperties(cl_context handle, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *status) {
  Context *context = Context::from(handle);
  if (!context)
    return fail(status, CL_INVALID_CONTEXT);
  if (properties && *properties != 0)
    return fail(status, CL_INVALID_PROPERTY);
  // That flag is in the table of valid ones, though only the query of image formats uses it.
  if (!areValidFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE))
    return fail(status, CL_INVALID_VALUE);
  if (size == 0 || size > allocationLimit())
    return fail(status, CL_INVALID_BUFFER_SIZE);
  if (bool(host) != bool(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
    return fail(status, CL_INVALID_HOST_PTR);
  if (const auto shared = flags & CL_MEM_USE_HOST_PTR ? sharedAllocationAt(host) : std::nullopt;
      shared && size > size_t(shared->bytes.end() - static_cast<std::byte *>(host)))
    return fail(status, CL_INVALID_BUFFER_SIZE);

  std::byte *bytes = flags & CL_MEM_USE_HOST_PTR ? static_cast<std::byte *>(host)
                                                 : allocations::allocate(size, Allocation::Buffer,
                                                                         "clCreateBuffer", context);
  if (!bytes)
    return fail(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (flags & CL_MEM_COPY_HOST_PTR) {
    std::memcpy(bytes, host, size);
    allocations::markSet(bytes, size);
  }
  auto *buffer = new Memory(*context, flags, {bytes, size}, nullptr, propertyList(properties));
  return succeed(status, buffer->publish());
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status) {
  return clCreateBufferWithProperties(context, nullptr, flags, size, host, status);
}

cl_mem clCreateSubBuffer(cl_mem handle, cl_mem_flags requested, cl_buffer_create_type type,
                         const void *info, cl_int *status) {
  Memory *whole = Memory::buffer(handle);
  if (!whole || whole->parent)
    return fail(status, CL_INVALID_MEM_OBJECT);
  const std::optional<cl_mem_flags> flags = flagsOfPart(requested, whole->flags);
  if (!flags || type != CL_BUFFER_CREATE_TYPE_REGION || !info)
    return fail(status, CL_INVALID_VALUE);
  const auto [origin, size] = *static_cast<const cl_buffer_region *>(info);
  if (!whole->contains(origin, size))
    return fail(status, CL_INVALID_VALUE);
  if (size == 0)
    return fail(status, CL_INVALID_BUFFER_SIZE);
  if (origin % bufferAlignment != 0)
    return fail(status, CL_MISALIGNED_SUB_BUFFER_OFFSET);
  auto *part = new Memory(*whole->context, *flags, whole->bytes.slice(origin, size), whole, {});
  return succeed(status, part->publish());
}

cl_int clSetMemObjectDestructorCallback(cl_mem handle,
                                        DestructorCallbacks<cl_mem>::Function function,
                                        void *data) {
  Memory *memory = Memory::from(handle);
  return memory ? memory->destructorCallbacks.add(function, data) : CL_INVALID_MEM_OBJECT;
}

cl_int clGetMemObjectInfo(cl_mem handle, cl_mem_info name, size_t capacity, void *place,
                          size_t *size) {
  const Memory *memory = Memory::from(handle);
  if (!memory)
    return CL_INVALID_MEM_OBJECT;
  const Reply reply{capacity, place, size};
  std::byte *start = memory->bytes.data();
  switch (name) {
  case CL_MEM_TYPE:
    return reply.value<cl_mem_object_type>(
        memory->layout ? imageKindOf(memory->layout->dimension).type : CL_MEM_OBJECT_BUFFER);
  case CL_MEM_FLAGS:
    return reply.value<cl_mem_flags>(memory->flags);
  case CL_MEM_SIZE:
    return reply.value<size_t>(memory->bytes.size());
  case CL_MEM_HOST_PTR:
    return reply.value<void *>(memory->flags & CL_MEM_USE_HOST_PTR ? start : nullptr);
  case CL_MEM_MAP_COUNT:
    return reply.value<cl_uint>(memory->mappingCount());
  case CL_MEM_REFERENCE_COUNT:
    return reply.value<cl_uint>(memory->hostReferences());
  case CL_MEM_CONTEXT:
    return reply.value<cl_context>(memory->context.get());
  case CL_MEM_ASSOCIATED_MEMOBJECT:
    return reply.value<cl_mem>(memory->parent.get());
  case CL_MEM_OFFSET:
    return reply.value<size_t>(memory->parent ? start - memory->parent->bytes.data() : 0);
  case CL_MEM_USES_SVM_POINTER:
    return reply.value<cl_bool>((memory->flags & CL_MEM_USE_HOST_PTR) && sharedAllocationAt(start));
  case CL_MEM_PROPERTIES:
    return reply.list<cl_mem_properties>(memory->properties);
  default:
    return CL_INVALID_VALUE;
  }
}
