// Each operation on the types that SPIR-V lacks gives the interpreter's bits on lavapipe.
#include "compiler/Load.h"
#include "compiler/Spirv.h"
#include "exec/vulkan/Load.h"
#include "exec/vulkan/VulkanKernel.h"
#include "random/Trial.h"

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

/// A kernel in which each work-item applies many operations to its `%a` and `%b`, and adds up the
/// bits of the results. `%few` is below the width of a component, and `%positive` above zero.
class OddKernel {
public:
  OddKernel(unsigned bits, unsigned count) : bits(bits), count(count) {
    const std::string type = typeOf(bits);
    add("%a = load {0}, ptr addrspace(1) %first, align 4", type);
    add("%loaded = load {0}, ptr addrspace(1) %second, align 1", type);
    add("%b = select i1 %same, {0} %a, {0} %loaded", type);
    add("%few = and {0} %b, {1}", type, number(bit_floor(bits) - 1));
    for (const char *operation : {"add", "sub", "mul", "and", "xor"})
      keep(formatv("{0} {1} %a, %b", operation, type), bits);
    for (const char *operation : {"shl", "lshr", "ashr"})
      keep(formatv("{0} {1} %a, %few", operation, type), bits);
    for (const char *predicate : {"eq", "ult", "uge", "slt", "sge"})
      keep(formatv("icmp {0} {1} %a, %b", predicate, type), 1);
    for (const unsigned other : {1, 5, 16, 40, 64, 100})
      if (other != bits)
        keep(formatv("{0} {1} %a to {2}", other < bits ? "trunc" : "sext", type, typeOf(other)),
             other);
    if (bits > 1 && bits <= 64) {
      add("%halved = lshr {0} %b, {1}", type, number(bits / 2));
      add("%positive = or {0} %halved, {1}", type, number(1));
      for (const char *operation : {"udiv", "sdiv", "urem", "srem"})
        keep(formatv("{0} {1} %a, %positive", operation, type), bits);
    }
    // Through private memory, at a place that no pass can know.
    add("store {0} %a, ptr %place, align 1", type);
    add("store i8 0, ptr %elsewhere");
    keep(formatv("load {0}, ptr %place, align 1", type), bits);
  }

  std::string text() const {
    return formatv(R"(
      target triple = "spir64"
      declare i64 @_Z13get_global_idj(i32)
      define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in,
                                 ptr addrspace(1) %shared, i32 %zero, i32 %far) {{
        %own = alloca [256 x i8]
        %id = call i64 @_Z13get_global_idj(i32 0)
        %first = getelementptr [61 x i32], ptr addrspace(1) %in, i64 %id
        %second = getelementptr [1001 x i8], ptr addrspace(1) %in, i64 %id
        %same = icmp eq i64 %id, 5
        %place = getelementptr i8, ptr %own, i64 %id
        %elsewhere = getelementptr i8, ptr %own, i32 %far
        %sum0 = add i64 0, 0
        {0}
        %result = getelementptr i64, ptr addrspace(1) %out, i64 %id
        store i64 %sum{1}, ptr addrspace(1) %result
        ret void
      })",
                   body, sums);
  }

private:
  std::string typeOf(unsigned width) const {
    return count ? formatv("<{0} x i{1}>", count, width).str() : formatv("i{0}", width).str();
  }

  std::string number(unsigned value) const {
    return count ? formatv("splat (i{0} {1})", bits, value).str() : std::to_string(value);
  }

  void add(const char *format, const auto &...values) {
    body += formatv(format, values...).str() + "\n";
  }

  void keep(const std::string &instruction, unsigned width) {
    const unsigned value = sums;
    add("%value{0} = {1}", value, instruction);
    for (unsigned position = 0; position < std::max(count, 1U); ++position) {
      const unsigned at = ++sums;
      if (count)
        add("%part{0} = extractelement {1} %value{2}, i32 {3}", at, typeOf(width), value, position);
      else
        add("%part{0} = freeze i{1} %value{2}", at, width, value);
      add("%all{0} = {1} i{2} %part{0} to i128", at, width < 128 ? "zext" : "bitcast", width);
      add("%top{0} = lshr i128 %all{0}, 61\n%both{0} = add i128 %all{0}, %top{0}", at);
      add("%word{0} = trunc i128 %both{0} to i64", at);
      add("%old{0} = mul i64 %sum{1}, 31\n%sum{0} = add i64 %old{0}, %word{0}", at, at - 1);
    }
  }

  unsigned bits, count;
  std::string body;
  unsigned sums = 0;
};

void expectAgreement(unsigned bits, unsigned count, const spirv::Capabilities &without = {}) {
  SCOPED_TRACE(formatv("{0} components of {1} bits", count, bits).str());
  SourceOptions options;
  options.path = "odd.ll";
  Expected<SourceModule> program = loadText(OddKernel(bits, count).text(), options, Form::KernelIR);
  ASSERT_TRUE(bool(program)) << toString(program.takeError());
  const Function &kernel = *program->module->getFunction("k");
  EXPECT_EQ(toString(compileToSpirv(kernel, {}).takeError()), "");

  const Trial trial{{.global = {32, 1, 1}, .local = Size3{32, 1, 1}}, 0, 255};
  EXPECT_EQ(checkOnDevice(kernel, trial, defaultSubgroupSize,
                          [&]() -> Expected<std::unique_ptr<Executable>> {
                            auto device = VulkanDevice::open("llvmpipe");
                            if (!device)
                              return device.takeError();
                            spirv::Profile profile = (*device)->profile();
                            profile.forbidden.insert(without.begin(), without.end());
                            Expected<SpirvModule> module = compileToSpirv(kernel, profile);
                            if (!module)
                              return module.takeError();
                            return loadVulkanKernel(*device, module->words,
                                                    module->kernels.front());
                          }),
            "");
}

TEST(OddTypes, IntegersOfAnyWidth) {
  for (const unsigned bits : {1, 3, 8, 16, 24, 33, 63, 64, 65, 96, 128})
    expectAgreement(bits, 0);
}

TEST(OddTypes, VectorsOfAnyLength) {
  for (const auto &[bits, count] :
       {std::pair(32, 1), {32, 5}, {1, 4}, {1, 8}, {24, 2}, {8, 3}, {16, 8}, {128, 2}})
    expectAgreement(bits, count);
}

TEST(OddTypes, LongsWithoutTheirCapability) {
  for (const auto &[bits, count] : {std::pair(33, 0), {64, 0}, {96, 0}, {64, 2}})
    expectAgreement(bits, count, {spv::Capability::Int64});
}

TEST(OddTypes, BytesAndShortsWithoutTheirCapabilities) {
  using enum spv::Capability;
  for (const auto &[bits, count] : {std::pair(8, 0), {16, 0}, {8, 4}, {16, 3}}) {
    expectAgreement(bits, count, {Int8, Int16});
    expectAgreement(bits, count, {StorageBuffer8BitAccess, StorageBuffer16BitAccess});
  }
}

} // namespace
