#include "Host.h"

#include <fstream>
#include <sstream>

// Under AddressSanitizer, LLVM's headers poison memory that its library, built without, then uses.
extern "C" const char *__asan_default_options() { return "allow_user_poisoning=0"; }

namespace host {

const std::filesystem::path &scratchFolder() {
  struct Folder {
    ~Folder() { std::filesystem::remove_all(path); }
    std::string pattern = testing::TempDir() + "lanewise-opencl-XXXXXX";
    std::filesystem::path path = mkdtemp(pattern.data());
  };
  static const Folder folder;
  return folder.path;
}

void writeFile(const std::filesystem::path &path, const std::string &text) {
  create_directories(path.parent_path());
  EXPECT_TRUE(std::ofstream(path) << text) << path;
}

std::string readFile(const std::filesystem::path &path) {
  std::ostringstream text;
  EXPECT_TRUE(text << std::ifstream(path).rdbuf()) << path;
  return text.str();
}

cl_device_id deviceOf(const std::string &name) {
  std::array<cl_platform_id, 2> platforms = {};
  EXPECT_OK(clGetPlatformIDs(platforms.size(), platforms.data(), nullptr));
  cl_device_id device = nullptr;
  for (cl_platform_id platform : platforms)
    if (platform &&
        info<std::string>(clGetPlatformInfo, platform, CL_PLATFORM_NAME).starts_with(name))
      EXPECT_OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  EXPECT_NE(device, nullptr) << name;
  return device;
}

Owned<cl_mem> Host::buffer(std::vector<int> contents, cl_mem_flags flags) const {
  return make(clCreateBuffer, context, flags | CL_MEM_COPY_HOST_PTR, contents.size() * sizeof(int),
              contents.data());
}

std::vector<int> Host::read(cl_mem buffer) const {
  const auto size = info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE);
  std::vector<int> contents(size / sizeof(int));
  EXPECT_OK(
      clEnqueueReadBuffer(queue, buffer, true, 0, size, contents.data(), 0, nullptr, nullptr));
  return contents;
}

Owned<cl_program> Host::fromSource(const std::string &source) const {
  const char *text = source.c_str();
  return make(clCreateProgramWithSource, context, 1, &text, nullptr);
}

Owned<cl_program> Host::fromBinary(const std::string &binary) const {
  const auto *bytes = reinterpret_cast<const unsigned char *>(binary.data());
  const size_t size = binary.size();
  return make(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr);
}

cl_int Host::build(cl_program program, const std::string &options) const {
  return clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr);
}

std::string Host::logOf(cl_program program) const {
  return info<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

std::string Host::binaryOf(cl_program program) const {
  std::string binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), 0);
  std::array<char *, 1> places = {binary.data()};
  EXPECT_OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof places, &places, nullptr));
  return binary;
}

Owned<cl_kernel> Host::kernelOf(cl_program program, const std::string &options) const {
  EXPECT_OK(build(program, options)) << logOf(program);
  Owned<cl_kernel> kernel;
  EXPECT_OK(clCreateKernelsInProgram(program, 1, kernel.address(), nullptr));
  return kernel;
}

cl_int Host::launch(cl_kernel kernel, size_t global, size_t local) const {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, local ? &local : nullptr, 0,
                                nullptr, nullptr);
}

std::vector<int> Host::run(cl_kernel kernel, size_t global, size_t local) const {
  const Owned results = buffer(std::vector<int>(global));
  setArgument(kernel, 0, results);
  EXPECT_OK(launch(kernel, global, local));
  return read(results);
}

} // namespace host

int main(int count, char **words) {
  testing::InitGoogleMock(&count, words);
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const std::filesystem::path &folder = host::scratchFolder();
  host::writeFile(folder / "vendors/lanewise.icd", DRIVER "\n");
  setenv("OCL_ICD_VENDORS", (folder / "vendors").c_str(), 1);
  setenv("LANEWISE_CACHE_DIR", (folder / "cache").c_str(), 1);
  unsetenv("LANEWISE_CACHE_MB");
  return RUN_ALL_TESTS();
}
