#include "witness/SloppyKernels.h"

#include "random/Random.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::test {
namespace {

class Writer {
public:
  explicit Writer(uint64_t seed) : random(seed), size(random.pick({32, 64, 96, 128})) {}

  std::string kernel() {
    line("__global__ void k(unsigned *g, const float *data, unsigned *out, unsigned n, unsigned m) "
         "{");
    line(formatv("__shared__ unsigned s[{0}];", size));
    line(formatv("__shared__ unsigned char bytes[{0}];", size));
    line("unsigned t = threadIdx.x, id = blockIdx.x * blockDim.x + t, v = id, i = 1;");
    line("s[t] = bytes[t] = 0;");
    line("__syncthreads();");
    block({}, random.between(2, 6));
    line("out[id] = v;");
    line("}");
    return text;
  }

private:
  struct Place {
    unsigned depth = 0;
    bool hasWholeBlock = true, hasWholeWarps = true, isUnderData = false;
  };

  void line(const std::string &code) { text += code + "\n"; }

  std::string index() {
    if (random.percent(4))
      return random.pick({"t + 1", "t - 1", "2 * t", "t + i"});
    if (random.percent(55))
      return "t";
    return formatv(
        "({0}) % {1}",
        random.pick({"t + 1", "t ^ 1", "t ^ 16", "t + 32", "t / 2", "t + i", "i", "t + n",
                     "t * 3 + m", "blockDim.x - 1 - t", "t & ~31u", "min(t, n)"}),
        size);
  }

  std::string element() {
    if (random.percent(15))
      return formatv("g[({0}) % {1}]",
                     random.pick({"id", "id", "id + 1", "t", "id + n", "blockIdx.x"}), sloppyWords);
    return formatv("{0}[{1}]", random.percent(85) ? "s" : "bytes", index());
  }

  void access() {
    const unsigned kind = random.below(10);
    line(kind < 4 ? formatv("v += {0};", element())
         : kind < 7
             ? formatv("{0} = {1};", element(), random.pick({"v", "t", "7", "i", "data[t + 1]"}))
         : kind < 9 ? formatv("{0} += v;", element()).str()
                    : formatv("atomicAdd(&s[{0}], 1);", index()).str());
  }

  void warpOperation() {
    const char *mask = random.percent(75) ? "~0u" : random.pick({"0xffffu", "0xffffu << (t & 16)"});
    line(random.percent(50)
             ? formatv("__syncwarp({0});", mask).str()
             : formatv("out[id] = __shfl{0}_sync({1}, v, {2});", random.pick({"", "_xor", "_down"}),
                       mask, random.pick({1, 16}))
                   .str());
  }

  void branch(Place place) {
    const unsigned kind = random.below(place.isUnderData ? 3 : 4);
    const std::array conditions{
        random.pick({"t == 0", "t % 2", "t < n", "id < n", "t < 16", "t >= i", "v % 3 == 0"}),
        random.pick({"t < 32", "t / 32 % 2"}), random.pick({"n > 8", "m % 2", "blockIdx.x == 0"}),
        random.pick({"data[0] > 0", "!(data[0] > 0)"})};
    place.hasWholeWarps &= kind != 0;
    place.hasWholeBlock &= kind > 1;
    place.isUnderData |= kind == 3;
    line(formatv("if ({0}) {{", conditions[kind]));
    block(place, random.between(1, 3));
    if (random.percent(30)) {
      line("} else {");
      block(place, random.between(1, 2));
    }
    line("}");
  }

  void loop(Place place) {
    const bool diverges = random.percent(25);
    place.hasWholeBlock &= !diverges;
    place.hasWholeWarps &= !diverges;
    line(formatv("for (unsigned {0}) {{",
                 diverges ? random.pick({"i = t; i < min(n, 300u); i += blockDim.x",
                                         "i = 0; i < t % 3; i++"})
                          : random.pick({"i = 0; i < 3; i++", "i = 16; i; i /= 2",
                                         "i = 0; i < min(n, 1024u); i += 256"})));
    block(place, random.between(1, 4));
    if (diverges && random.percent(30)) {
      line(formatv("if (t % 4 == i % 4) {0};", random.pick({"break", "continue"})));
      access();
    }
    line("}");
  }

  void block(Place place, unsigned statements) {
    ++place.depth;
    for (unsigned left = statements; left != 0; --left) {
      const unsigned kind = random.below(place.depth < 3 ? 10 : 6);
      if (kind == 5 && place.hasWholeWarps)
        warpOperation();
      else if (kind < 6)
        access();
      else if (kind < 8)
        branch(place);
      else
        loop(place);
      if (place.hasWholeBlock && random.percent(55))
        line("__syncthreads();");
    }
  }

  Random random;
  const unsigned size;
  std::string text;
};

} // namespace

std::string sloppyKernel(uint64_t seed) { return Writer(seed).kernel(); }

} // namespace lanewise::test
