// Images and samplers: their formats, their commands, and kernels that take them.
#include "Host.h"

#include <numeric>
#include <set>

namespace host {
namespace {

using Triple = std::array<size_t, 3>;

constexpr Triple zero = {0, 0, 0};
constexpr cl_image_format ints = {CL_R, CL_SIGNED_INT32};
constexpr cl_image_format floats = {CL_R, CL_FLOAT};

struct Shape {
  cl_mem_object_type type;
  /// As a region of the API.
  Triple size;
  const char *openCLType;
  /// Of the work-item `i`, with rows of 4 and slices of 12.
  const char *coordinates;
};

constexpr Shape shapes[] = {
    {CL_MEM_OBJECT_IMAGE1D, {24, 1, 1}, "image1d_t", "i"},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, {24, 1, 1}, "image1d_buffer_t", "i"},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, {4, 6, 1}, "image1d_array_t", "(int2)(i % 4, i / 4)"},
    {CL_MEM_OBJECT_IMAGE2D, {4, 6, 1}, "image2d_t", "(int2)(i % 4, i / 4)"},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY,
     {4, 3, 2},
     "image2d_array_t",
     "(int4)(i % 4, i / 4 % 3, i / 12, 0)"},
    {CL_MEM_OBJECT_IMAGE3D, {4, 3, 2}, "image3d_t", "(int4)(i % 4, i / 4 % 3, i / 12, 0)"},
};

cl_image_desc describe(cl_mem_object_type type, Triple size) {
  const size_t layers = size[type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2];
  return {type, size[0], size[1], size[2], layers, 0, 0, 0, 0, {}};
}

std::vector<int> counting(size_t count, int first = 0) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

struct Images : HostTest {
  Owned<cl_mem> plane(size_t width, size_t height, cl_image_format format = ints,
                      cl_mem_flags flags = 0, void *host = nullptr) const {
    return make(clCreateImage2D, context, flags, &format, width, height, 0, host);
  }

  /// Its texels count from 0.
  Owned<cl_mem> countingImage(const Shape &shape) const {
    cl_image_desc description = describe(shape.type, shape.size);
    const Owned texels = buffer(counting(24));
    if (shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
      description.buffer = texels;
      return make(clCreateImage, context, 0, &ints, &description, nullptr);
    }
    return make(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &ints, &description,
                counting(24).data());
  }

  template <class T = int>
  std::vector<T> texels(cl_mem image, Triple region, Triple origin = zero) const {
    const auto bytes = info<size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    std::vector<T> contents(region[0] * region[1] * region[2] * bytes / sizeof(T));
    EXPECT_OK(clEnqueueReadImage(queue, image, true, origin.data(), region.data(), 0, 0,
                                 contents.data(), 0, nullptr, nullptr));
    return contents;
  }

  cl_int fill(cl_mem image, const void *colour, Triple origin, Triple region) const {
    return clEnqueueFillImage(queue, image, colour, origin.data(), region.data(), 0, nullptr,
                              nullptr);
  }

  cl_int copy(cl_mem source, cl_mem target, Triple from, Triple to, Triple region) const {
    return clEnqueueCopyImage(queue, source, target, from.data(), to.data(), region.data(), 0,
                              nullptr, nullptr);
  }

  std::vector<cl_image_format> formatsOf(cl_mem_object_type type, cl_mem_flags flags = 0) const {
    cl_uint count = 0;
    EXPECT_OK(clGetSupportedImageFormats(context, flags, type, 0, nullptr, &count));
    std::vector<cl_image_format> formats(count);
    EXPECT_OK(clGetSupportedImageFormats(context, flags, type, count, formats.data(), nullptr));
    return formats;
  }
};

TEST_F(Images, AViewSharesTheTexelsOfAnImageInACompatibleOrder) {
  float values[] = {0.25, 0.5};
  const Owned red = plane(2, 1, floats, CL_MEM_COPY_HOST_PTR, values);
  cl_image_desc description = describe(CL_MEM_OBJECT_IMAGE2D, {2, 1, 1});
  description.buffer = red;
  const cl_image_format depths = {CL_DEPTH, CL_FLOAT};
  const Owned view = make(clCreateImage, context, 0, &depths, &description, nullptr);
  EXPECT_THAT(texels<float>(view, {2, 1, 1}), ElementsAre(0.25, 0.5));
  EXPECT_EQ(refusal(clCreateImage, context, 0, &ints, &description, nullptr),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  const Owned plain = buffer({0, 0});
  description.buffer = plain;
  EXPECT_EQ(refusal(clCreateImage, context, 0, &floats, &description, nullptr),
            CL_INVALID_OPERATION);

  const Owned k = kernel("kernel void k(read_only image2d_depth_t image) {}", "-cl-std=CL2.0");
  setArgument(k, 0, view);
  EXPECT_EQ(clSetKernelArg(k, 0, sizeof(cl_mem), std::array<cl_mem, 1>{red}.data()),
            CL_INVALID_MEM_OBJECT);
}

TEST_F(Images, ASliceHoldsWholeRows) {
  EXPECT_EQ(refusal(clCreateImage3D, context, CL_MEM_COPY_HOST_PTR, &ints, 2, 2, 2, 8, 20,
                    counting(10).data()),
            CL_INVALID_IMAGE_SIZE);
}

TEST_F(Images, EveryKindHasTheRequiredFormats) {
  std::set<std::pair<int, int>> required = {{CL_BGRA, CL_UNORM_INT8}};
  for (const int order : {CL_R, CL_RG, CL_RGBA})
    for (const int type :
         {CL_UNORM_INT8, CL_UNORM_INT16, CL_SIGNED_INT8, CL_SIGNED_INT16, CL_SIGNED_INT32,
          CL_UNSIGNED_INT8, CL_UNSIGNED_INT16, CL_UNSIGNED_INT32, CL_HALF_FLOAT, CL_FLOAT})
      required.emplace(order, type);
  for (const Shape &shape : shapes)
    for (const int flags : {CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY, CL_MEM_KERNEL_READ_AND_WRITE}) {
      auto missing = required;
      for (const auto [order, type] : formatsOf(shape.type, flags))
        missing.erase({order, type});
      EXPECT_THAT(missing, testing::IsEmpty()) << shape.openCLType;
    }
}

// A fill packs its colour on the host, apart from the code that kernels get.
TEST_F(Images, InEveryFormatAKernelWritesWhatAFillDoesAndReadsItBack) {
  const std::string source = R"(
    kernel void k(global int *x, read_only IMAGE in, write_only IMAGE out, TYPE colour) {
      WRITE(out, (int2)0, colour);
      WRITE(out, (int2)(1, 0), READ(in, (int2)0));
      *x = get_image_channel_order(in) << 16 | get_image_channel_data_type(out); })";
  const auto variant = [&](const std::string &image, const std::string &type, char letter) {
    return kernel(source, "-cl-std=CL3.0 -DIMAGE=" + image + " -DTYPE=" + type +
                              " -DREAD=read_image" + letter + " -DWRITE=write_image" + letter);
  };
  const Owned ofFloats = variant("image2d_t", "float4", 'f');
  const Owned ofSigned = variant("image2d_t", "int4", 'i');
  const Owned ofDepth = variant("image2d_depth_t", "float", 'f');
  const Owned ofUnsigned = kernel(source, "-DIMAGE=image2d_t -DTYPE=uint4 -DREAD=read_imageui "
                                          "-DWRITE=write_imageui");
  const std::array<float, 4> fractions = {0.3F, -0.7F, 2, 0.9F};
  const std::array<int, 4> numbers = {7, -300, 70000, 100};
  for (const cl_image_format format : formatsOf(CL_MEM_OBJECT_IMAGE2D)) {
    const auto [order, type] = format;
    SCOPED_TRACE(testing::Message() << std::hex << order << ' ' << type);
    const bool isWhole = type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
    const Owned<cl_kernel> &k = order == CL_DEPTH          ? ofDepth
                                : !isWhole                 ? ofFloats
                                : type >= CL_UNSIGNED_INT8 ? ofUnsigned
                                                           : ofSigned;
    const void *colour = isWhole ? static_cast<const void *>(&numbers) : &fractions;
    const Owned filled = plane(2, 1, format);
    const Owned written = plane(2, 1, format);
    EXPECT_OK(fill(filled, colour, zero, {2, 1, 1}));
    setArgument(k, 1, filled);
    setArgument(k, 2, written);
    EXPECT_OK(clSetKernelArg(k, 3, order == CL_DEPTH ? sizeof(float) : sizeof numbers, colour));
    EXPECT_THAT(run(k, 1), ElementsAre(order << 16 | type));
    EXPECT_EQ(texels<uint8_t>(written, {2, 1, 1}), texels<uint8_t>(filled, {2, 1, 1}));
  }
}

TEST_F(Images, AFillRoundsSaturatesAndOrdersItsChannels) {
  const Owned image = plane(2, 1, {CL_BGRA, CL_UNORM_INT8});
  const std::array<float, 4> black = {};
  const std::array<float, 4> colour = {0.2F, -1, 2, 0.5F};
  EXPECT_OK(fill(image, &black, zero, {2, 1, 1}));
  EXPECT_OK(fill(image, &colour, {1, 0, 0}, {1, 1, 1}));
  EXPECT_THAT(texels<uint8_t>(image, {2, 1, 1}), ElementsAre(0, 0, 0, 0, 255, 0, 51, 128));
}

TEST_F(Images, KernelsReadAndWriteEveryKind) {
  for (const Shape &shape : shapes) {
    SCOPED_TRACE(shape.openCLType);
    const Owned image = countingImage(shape);
    const Owned k = kernel(R"(kernel void k(global int *x, read_write IMAGE image) {
        const int i = get_global_id(0);
        x[i] = read_imagei(image, AT).x;
        write_imagei(image, AT, i + get_image_width(image)); })",
                           std::string("-cl-std=CL3.0 -DIMAGE=") + shape.openCLType +
                               " '-DAT=" + shape.coordinates + "'");
    setArgument(k, 1, image);
    EXPECT_EQ(run(k, 24), counting(24));
    EXPECT_EQ(texels(image, shape.size), counting(24, shape.size[0]));
    EXPECT_EQ(info<cl_mem_object_type>(clGetMemObjectInfo, image, CL_MEM_TYPE), shape.type);
  }
}

TEST_F(Images, EveryKindIsMappedAndCopiedToAndFromBuffers) {
  for (const Shape &shape : shapes) {
    SCOPED_TRACE(shape.openCLType);
    const Owned image = countingImage(shape);
    const Triple last = {shape.size[0] - 2, shape.size[1] - 1, shape.size[2] - 1};
    const Triple two = {2, 1, 1};
    const Owned numbers = buffer({7, 8, 9});
    EXPECT_OK(clEnqueueCopyImageToBuffer(queue, image, numbers, last.data(), two.data(), 4, 0,
                                         nullptr, nullptr));
    EXPECT_THAT(read(numbers), ElementsAre(7, 22, 23));
    EXPECT_OK(clEnqueueCopyBufferToImage(queue, numbers, image, 0, last.data(), two.data(), 0,
                                         nullptr, nullptr));
    size_t rowPitch = 0;
    size_t slicePitch = 1;
    auto *mapped = static_cast<int *>(clEnqueueMapImage(queue, image, true, CL_MAP_READ,
                                                        last.data(), two.data(), &rowPitch,
                                                        &slicePitch, 0, nullptr, nullptr, nullptr));
    ASSERT_NE(mapped, nullptr);
    EXPECT_THAT(std::vector(mapped, mapped + 2), ElementsAre(7, 22));
    EXPECT_EQ(rowPitch, 4 * shape.size[0]);
    EXPECT_EQ(slicePitch, shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 16U
                          : shape.size[2] > 1                       ? 48U
                                                                    : 0U);
    EXPECT_OK(clEnqueueUnmapMemObject(queue, image, mapped, 0, nullptr, nullptr));
    EXPECT_EQ(copy(image, image, zero, last, {3, 1, 1}), CL_INVALID_VALUE);
  }
}

TEST_F(Images, TheHostsPitchesAreKeptAndItsPaddingIsLeftAlone) {
  std::vector<int> host = counting(16);
  const Owned image =
      make(clCreateImage3D, context, CL_MEM_USE_HOST_PTR, &ints, 2, 2, 2, 12, 36, host.data());
  EXPECT_THAT(texels(image, {2, 2, 2}), ElementsAre(0, 1, 3, 4, 9, 10, 12, 13));
  const Owned k = kernel("kernel void k(global int *x, write_only image3d_t image) {"
                         "  write_imagei(image, (int4)(0, 1, 1, 0), -1); }");
  setArgument(k, 1, image);
  run(k, 1);
  const Triple right = {1, 0, 0};
  const Triple column = {1, 2, 2};
  EXPECT_OK(clEnqueueWriteImage(queue, image, true, right.data(), column.data(), 8, 20,
                                counting(8, 100).data(), 0, nullptr, nullptr));
  EXPECT_THAT(host, ElementsAre(0, 100, 2, 3, 102, 5, 6, 7, 8, 9, 105, 11, -1, 107, 14, 15));
}

TEST_F(Images, CopiesGoBetweenKindsButNotBetweenFormatsOrOntoThemselves) {
  const Owned layers = countingImage(shapes[2]);
  const Owned volume = countingImage(shapes[5]);
  EXPECT_OK(copy(layers, volume, {1, 0, 0}, {0, 1, 1}, {2, 2, 1}));
  EXPECT_THAT(texels(volume, {3, 2, 1}, {0, 1, 1}), ElementsAre(1, 2, 18, 5, 6, 22));
  EXPECT_OK(copy(volume, volume, zero, {2, 0, 0}, {2, 3, 2}));
  EXPECT_EQ(copy(volume, volume, zero, {1, 1, 1}, {2, 2, 2}), CL_INVALID_VALUE);
  EXPECT_EQ(copy(volume, volume, zero, {1, 1, 0}, {2, 2, 2}), CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(copy(volume, plane(1, 1, floats), zero, zero, {1, 1, 1}), CL_IMAGE_FORMAT_MISMATCH);
  EXPECT_EQ(copy(volume, buffer({1}), zero, zero, {1, 1, 1}), CL_INVALID_MEM_OBJECT);
}

TEST_F(Images, OneKernelFollowsEachSamplerThatItIsGiven) {
  std::array<float, 4> row = {16, 32, 48, 64};
  const Owned image = plane(4, 1, floats, CL_MEM_COPY_HOST_PTR, row.data());
  const Owned k =
      kernel(R"(kernel void k(global int *x, image2d_t image, sampler_t s, float2 unit) {
      const float at[] = {-1.25f, 1.75f, 4.25f};
      x[get_global_id(0)] = read_imagef(image, s, (float2)(at[get_global_id(0)], 0.5f) / unit).x; })");
  setArgument(k, 1, image);
  const auto sample = [&](bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
    setArgument(k, 2, make(clCreateSampler, context, normalized, addressing, filter));
    setArgument(k, 3, std::array<float, 2>{normalized ? 4.F : 1.F, 1});
    return run(k, 3);
  };
  EXPECT_THAT(sample(false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST), ElementsAre(0, 32, 0));
  EXPECT_THAT(sample(false, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR), ElementsAre(0, 36, 16));
  EXPECT_THAT(sample(true, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR), ElementsAre(16, 36, 64));
  EXPECT_THAT(sample(true, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST), ElementsAre(48, 32, 16));
  EXPECT_THAT(sample(true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR), ElementsAre(52, 36, 28));
  EXPECT_THAT(sample(true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR), ElementsAre(28, 36, 64));
}

TEST_F(Images, SamplersHaveTheSpecifiedDefaultsAndRefuseOtherProperties) {
  const cl_sampler_properties linear[] = {CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  const Owned sampler = make(clCreateSamplerWithProperties, context, linear);
  const auto ask = [&](cl_sampler_info name) { return info<int>(clGetSamplerInfo, sampler, name); };
  EXPECT_EQ(ask(CL_SAMPLER_NORMALIZED_COORDS), CL_TRUE);
  EXPECT_EQ(ask(CL_SAMPLER_ADDRESSING_MODE), CL_ADDRESS_CLAMP);
  EXPECT_EQ(ask(CL_SAMPLER_FILTER_MODE), CL_FILTER_LINEAR);
  const cl_sampler_properties mips[] = {CL_SAMPLER_MIP_FILTER_MODE, CL_FILTER_LINEAR, 0};
  EXPECT_EQ(refusal(clCreateSamplerWithProperties, context, mips), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(clCreateSampler, context, true, 0, CL_FILTER_LINEAR), CL_INVALID_VALUE);
}

TEST_F(Images, WrongDescriptionsHaveTheirErrorCodes) {
  const auto create = [&](cl_image_desc description, cl_image_format format = ints) {
    return refusal(clCreateImage, context, 0, &format, &description, nullptr);
  };
  const cl_image_desc small = describe(CL_MEM_OBJECT_IMAGE2D, {2, 2, 1});
  const auto widest = info<size_t>(clGetDeviceInfo, device, CL_DEVICE_IMAGE2D_MAX_WIDTH);
  EXPECT_EQ(create(describe(CL_MEM_OBJECT_IMAGE2D, {widest + 1, 1, 1})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(create(describe(CL_MEM_OBJECT_IMAGE3D, {1, 1, SIZE_MAX})), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(create(describe(CL_MEM_OBJECT_BUFFER, {1, 1, 1})), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(create(describe(CL_MEM_OBJECT_IMAGE1D_BUFFER, {1, 1, 1})), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(create(small, {CL_RGB, CL_UNORM_SHORT_565}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(create(small, {CL_RGBA, CL_UNORM_INT_101010_2}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(create(small, {CL_RGBA, CL_UNORM_SHORT_565}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(create(small, {CL_RGB, CL_UNORM_INT_101010_2}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(create(small, {CL_FLOAT, CL_R}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  for (const size_t pitch : {size_t(4), size_t(9), SIZE_MAX - 3})
    EXPECT_EQ(refusal(clCreateImage2D, context, CL_MEM_USE_HOST_PTR, &ints, 2, 2, pitch, &device),
              CL_INVALID_IMAGE_SIZE);
}

TEST_F(Images, OneOnABufferMayStateItsPitch) {
  const Owned texels = buffer(std::vector<int>(4));
  cl_image_desc description{CL_MEM_OBJECT_IMAGE1D_BUFFER, 4, 0, 0, 0, 16, 0, 0, 0, {texels}};
  const Owned image = make(clCreateImage, context, 0, &ints, &description, nullptr);
  EXPECT_EQ(info<size_t>(clGetImageInfo, image, CL_IMAGE_WIDTH), 4U);
  description.image_row_pitch = 12;
  EXPECT_EQ(refusal(clCreateImage, context, 0, &ints, &description, nullptr),
            CL_INVALID_IMAGE_DESCRIPTOR);
}

TEST_F(Images, AnArgumentMustBeOfTheParametersKindAndAllowItsAccess) {
  const Owned k = kernel("kernel void k(global int *x, write_only image2d_t out, sampler_t s) {}");
  const auto set = [&](cl_uint index, Owned<cl_mem> memory) {
    return clSetKernelArg(k, index, sizeof memory, static_cast<void *>(memory.address()));
  };
  EXPECT_EQ(set(0, plane(1, 1)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(1, buffer({1})), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(1, nullptr), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(1, countingImage(shapes[0])), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(set(1, plane(1, 1, ints, CL_MEM_READ_ONLY)), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(set(2, plane(1, 1)), CL_INVALID_SAMPLER);
  EXPECT_EQ(clSetKernelArg(k, 2, sizeof(cl_sampler), nullptr), CL_INVALID_SAMPLER);
}

} // namespace
} // namespace host
