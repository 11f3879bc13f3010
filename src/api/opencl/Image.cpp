#include "api/opencl/Image.h"

#include "abi/Arguments.h"
#include "api/opencl/Transfers.h"
#include "runtime/Allocations.h"

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

constexpr ImageKind kinds[] = {
    {CL_MEM_OBJECT_IMAGE1D, ImageDim::D1, 32768},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageDim::D1Array, 32768},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageDim::Buffer, 1 << 27},
    {CL_MEM_OBJECT_IMAGE2D, ImageDim::D2, 32768},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageDim::D2Array, 32768},
    {CL_MEM_OBJECT_IMAGE3D, ImageDim::D3, 2048},
};

const ImageKind *findKind(cl_mem_object_type type) {
  const auto *found = find_if(kinds, [&](const ImageKind &kind) { return kind.type == type; });
  return found == std::end(kinds) ? nullptr : found;
}

cl_image_format toOpenCL(ImageFormat format) {
  return {format.orderInfo().opencl, format.typeInfo().opencl};
}

std::vector<ImageFormat> formatsOf(const ImageKind &kind) {
  std::vector<ImageFormat> formats = imageFormats();
  if (imageDimension(kind.dimension).axes != 2)
    std::erase_if(formats, [](ImageFormat format) { return format.order == ChannelOrder::Depth; });
  return formats;
}

/// Whether OpenCL defines the format at all. A packed channel type allows only certain orders.
bool isLegalFormat(cl_channel_order order, cl_channel_type type) {
  if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 || type == CL_UNORM_INT_101010)
    return order == CL_RGB || order == CL_RGBx;
  if (type == CL_UNORM_INT_101010_2)
    return order == CL_RGBA;
  return order >= CL_R && order <= CL_ABGR && type >= CL_SNORM_INT8 && type < CL_UNORM_INT_101010_2;
}

cl_int readFormat(const cl_image_format &given, const ImageKind &kind, ImageFormat &format) {
  const auto [order, type] = given;
  for (const ImageFormat known : formatsOf(kind))
    if (known.orderInfo().opencl == order && known.typeInfo().opencl == type) {
      format = known;
      return CL_SUCCESS;
    }
  return isLegalFormat(order, type) ? CL_IMAGE_FORMAT_NOT_SUPPORTED
                                    : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
}

/// Validates an image descriptor, and fills `layout` with the sizes and the host memory's pitches.
cl_int readLayout(const cl_image_desc &given, const ImageKind &kind, bool hasHost,
                  ImageLayout &layout) {
  const ImageDimension &geometry = imageDimension(kind.dimension);
  layout.dimension = kind.dimension;
  layout.size = {given.image_width, geometry.axes > 1 ? given.image_height : 1,
                 geometry.hasLayer    ? given.image_array_size
                 : geometry.axes == 3 ? given.image_depth
                                      : 1};
  if (is_contained(layout.size, 0U) || *max_element(layout.size) > kind.largestSide ||
      (geometry.hasLayer && layout.size[2] > largestImageArray))
    return CL_INVALID_IMAGE_SIZE;
  if (layout.bytes() > allocationLimit() || !checkImageLayout(layout).empty())
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  layout.rowPitch = given.image_row_pitch;
  layout.slicePitch = geometry.hasLayer || geometry.axes == 3 ? given.image_slice_pitch : 0;
  const bool fits = (hasHost || given.buffer || (layout.rowPitch == 0 && layout.slicePitch == 0)) &&
                    checkImageLayout(layout).empty() &&
                    layout.slicePitch % layout.level(0).rowPitch == 0 &&
                    given.num_mip_levels == 0 && given.num_samples == 0 &&
                    (given.buffer != nullptr) == (kind.dimension == ImageDim::Buffer);
  return fits ? CL_SUCCESS : CL_INVALID_IMAGE_DESCRIPTOR;
}

Box wholeOf(const ImageLayout &layout) {
  const auto [offset, size, rowPitch, slicePitch] = layout.level(0);
  return {offset, {size[0] * layout.format.bytes(), size[1], size[2]}, rowPitch, slicePitch};
}

cl_mem createOn(Memory &whole, cl_mem_flags requested, const ImageLayout &layout,
                ArrayRef<cl_mem_properties> properties, cl_int *status) {
  const std::optional<cl_mem_flags> flags = flagsOfPart(requested, whole.flags);
  if (!flags)
    return fail(status, CL_INVALID_VALUE);
  auto *image = new Memory(*whole.context, *flags, whole.bytes.take_front(layout.bytes()), &whole,
                           properties, layout);
  return succeed(status, image->publish());
}

cl_mem createOnBuffer(Context &context, cl_mem handle, cl_mem_flags flags,
                      const ImageLayout &layout, ArrayRef<cl_mem_properties> properties,
                      cl_int *status) {
  Memory *buffer = Memory::buffer(handle);
  if (!buffer || buffer->context.get() != &context || buffer->bytes.size() < layout.bytes())
    return fail(status, CL_INVALID_IMAGE_DESCRIPTOR);
  return createOn(*buffer, flags, layout, properties, status);
}

/// Maps orders that have the same layout in memory, such as sRGBA and RGBA, to one value.
cl_channel_order plainOrderOf(ImageFormat format) {
  switch (const cl_channel_order order = format.orderInfo().opencl) {
  case CL_DEPTH:
    return CL_R;
  case CL_sRGBA:
    return CL_RGBA;
  case CL_sBGRA:
    return CL_BGRA;
  default:
    return order;
  }
}

/// Creates a 2D image that shares the texels of another, with a compatible channel order.
cl_mem createView(Context &context, const cl_image_desc &given, cl_mem_flags flags,
                  ImageFormat format, ArrayRef<cl_mem_properties> properties, cl_int *status) {
  if (Memory::buffer(given.buffer))
    return fail(status, CL_INVALID_OPERATION);
  Memory *image = Memory::image(given.buffer);
  if (!image || image->context.get() != &context)
    return fail(status, CL_INVALID_IMAGE_DESCRIPTOR);
  ImageLayout layout = *image->layout;
  if (layout.dimension != ImageDim::D2 || given.image_width != layout.size[0] ||
      given.image_height != layout.size[1] ||
      !is_contained({uint64_t(0), layout.level(0).rowPitch}, given.image_row_pitch) ||
      given.num_mip_levels != 0 || given.num_samples != 0)
    return fail(status, CL_INVALID_IMAGE_DESCRIPTOR);
  if (format.type != layout.format.type || plainOrderOf(format) != plainOrderOf(layout.format))
    return fail(status, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  layout.format = format;
  return createOn(*image, flags, layout, properties, status);
}

/// clCreateImage2D and 3D predate CL_INVALID_IMAGE_DESCRIPTOR, and use CL_INVALID_IMAGE_SIZE.
cl_mem createOldStyle(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                      cl_mem_object_type type, Size3 size, size_t rowPitch, size_t slicePitch,
                      void *host, cl_int *status) {
  const cl_image_desc description{type,     size[0],    size[1], size[2], 0,
                                  rowPitch, slicePitch, 0,       0,       {}};
  cl_int code = CL_SUCCESS;
  cl_mem image = clCreateImage(context, flags, format, &description, host, &code);
  give(status, code == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : code);
  return image;
}

} // namespace

const ImageKind &opencl::imageKindOf(ImageDim dimension) {
  return *find_if(kinds, [&](const ImageKind &kind) { return kind.dimension == dimension; });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint capacity, cl_image_format *formats, cl_uint *count) {
  if (const cl_int code = Context::check(context))
    return code;
  const ImageKind *kind = findKind(type);
  if (!kind || !areValidFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE) || (formats && capacity == 0))
    return CL_INVALID_VALUE;
  const std::vector<ImageFormat> supported = formatsOf(*kind);
  if (formats)
    transform(ArrayRef(supported).take_front(capacity), formats, toOpenCL);
  give(count, supported.size());
  return CL_SUCCESS;
}

cl_mem clCreateImageWithProperties(cl_context handle, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *description, void *host, cl_int *status) {
  Context *context = Context::from(handle);
  if (!context)
    return fail(status, CL_INVALID_CONTEXT);
  if (properties && *properties != 0)
    return fail(status, CL_INVALID_PROPERTY);
  if (!areValidFlags(flags))
    return fail(status, CL_INVALID_VALUE);
  if (!format)
    return fail(status, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const ImageKind *kind = description ? findKind(description->image_type) : nullptr;
  if (!kind)
    return fail(status, CL_INVALID_IMAGE_DESCRIPTOR);
  if (bool(host) != bool(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
    return fail(status, CL_INVALID_HOST_PTR);
  ImageLayout given;
  if (const cl_int code = readFormat(*format, *kind, given.format))
    return fail(status, code);
  if (description->buffer && kind->dimension == ImageDim::D2)
    return createView(*context, *description, flags, given.format, propertyList(properties),
                      status);
  if (const cl_int code = readLayout(*description, *kind, host != nullptr, given))
    return fail(status, code);
  if (description->buffer)
    return createOnBuffer(*context, description->buffer, flags, given, propertyList(properties),
                          status);

  const bool inPlace = flags & CL_MEM_USE_HOST_PTR;
  const ImageLayout layout =
      inPlace ? given : ImageLayout{given.dimension, given.format, given.size};
  std::byte *bytes =
      inPlace ? static_cast<std::byte *>(host)
              : allocations::allocate(layout.bytes(), Allocation::Image, "clCreateImage", context);
  if (!bytes)
    return fail(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (flags & CL_MEM_COPY_HOST_PTR)
    copyBox(static_cast<std::byte *>(host), wholeOf(given), bytes, wholeOf(layout));
  auto *image = new Memory(*context, flags, {bytes, layout.bytes()}, nullptr,
                           propertyList(properties), layout);
  return succeed(status, image->publish());
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *description, void *host, cl_int *status) {
  return clCreateImageWithProperties(context, nullptr, flags, format, description, host, status);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t rowPitch, void *host, cl_int *status) {
  return createOldStyle(context, flags, format, CL_MEM_OBJECT_IMAGE2D, {width, height, 1}, rowPitch,
                        0, host, status);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                       size_t width, size_t height, size_t depth, size_t rowPitch,
                       size_t slicePitch, void *host, cl_int *status) {
  return createOldStyle(context, flags, format, CL_MEM_OBJECT_IMAGE3D, {width, height, depth},
                        rowPitch, slicePitch, host, status);
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info name, size_t capacity, void *place,
                      size_t *size) {
  const Memory *image = Memory::image(handle);
  if (!image)
    return CL_INVALID_MEM_OBJECT;
  const ImageLayout &layout = *image->layout;
  const ImageDimension &geometry = imageDimension(layout.dimension);
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_IMAGE_FORMAT:
    return reply.value<cl_image_format>(toOpenCL(layout.format));
  case CL_IMAGE_ELEMENT_SIZE:
    return reply.value<size_t>(layout.format.bytes());
  case CL_IMAGE_ROW_PITCH:
    return reply.value<size_t>(layout.level(0).rowPitch);
  case CL_IMAGE_SLICE_PITCH:
    return reply.value<size_t>(geometry.hasLayer || geometry.axes == 3 ? layout.level(0).slicePitch
                                                                       : 0);
  case CL_IMAGE_WIDTH:
    return reply.value<size_t>(layout.size[0]);
  case CL_IMAGE_HEIGHT:
    return reply.value<size_t>(geometry.axes > 1 ? layout.size[1] : 0);
  case CL_IMAGE_DEPTH:
    return reply.value<size_t>(geometry.axes == 3 ? layout.size[2] : 0);
  case CL_IMAGE_ARRAY_SIZE:
    return reply.value<size_t>(geometry.hasLayer ? layout.size[2] : 0);
  case CL_IMAGE_BUFFER:
    return reply.value<cl_mem>(image->parent.get());
  case CL_IMAGE_NUM_MIP_LEVELS:
  case CL_IMAGE_NUM_SAMPLES:
    return reply.value<cl_uint>(0);
  default:
    return CL_INVALID_VALUE;
  }
}
