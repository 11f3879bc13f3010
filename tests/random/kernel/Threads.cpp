#include "random/kernel/Threads.h"

#include "random/Random.h"
#include "random/kernel/Grammar.h"

using namespace llvm;

namespace lanewise::test {
namespace {

// clang-format off
constexpr StringLiteral opening = R"(extern "C" __device__ void __lanewise_grid_sync();
KERNEL {
const uint size = blockDim.x * blockDim.y * blockDim.z, groups = gridDim.x * gridDim.y * gridDim.z;
const uint lid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
const uint group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
const uint id = group * size + lid, n = groups * size, lane = lid % 32;
__shared__ uint words[8], slots[64];
uint v = in[id], alive = __ballot_sync(~0u, true);
if (lid == 0) for (uint i = 0; i < 8; ++i) words[i] = 0;
__syncthreads();
)";

/// `?` stands for a small random number, and KEY for one of these.
constexpr const char *keys[] = {"(v >> ?)", "(v >> 9)", "lane", "(lid / 4)", "(lane + a)", "(id * ? + b)", "(lid / 32)"};

constexpr const char *masks[] = {
    "~0u", "~0u", "~0u", "(0xffu << (lane & 24))", "(0xffffu << (lane & 16))", "(0x55555555u << (lane & 1))", "chosen"};

/// An operation among the lanes of MASK. SOURCE is one of them.
constexpr const char *operations[] = {
    "__shfl_sync(MASK, v + ?, SOURCE)", "__shfl_sync(MASK, v * ?, SOURCE)", "__ballot_sync(MASK, v >> ? & 1)",
    "uint(__shfl_sync(MASK, v * 0x10001000?ull, SOURCE) >> 20)", "__any_sync(MASK, v % 29 == ?)",
    "__match_any_sync(MASK, v >> ? & 3)", "__reduce_add_sync(MASK, v ^ ?)",
    "(slots[lid] = v + ?, __syncwarp(MASK), t = slots[lid - lane + SOURCE], __syncwarp(MASK), t)"};

/// In each of these, all threads do the same number of OPs.
constexpr const char *meetings[] = {
    "if (KEY & 1) v += OP; else v ^= OP;",
    "if (KEY % 3 == 0) { v += OP; v -= OP; } else for (uint i = 0; i < 2; ++i) v ^= OP;",
    "for (uint i = 0, k = KEY % 3; i < 3; ++i) if (i == k) v += OP;",
    "bool c = KEY & 2; if (c) v += OP; v = v * 5 + 1; if (!c) v -= OP;",
    "uint i = 0, k = KEY % 4; for (; i < k; ++i) v += OP; v ^= ?; for (; i < 3; ++i) v ^= OP;",
    "switch (KEY % 3) { case 0: v += OP; break; case 1: v ^= OP; break; default: v -= OP; }",
    "uint k = KEY % 2; for (uint j = 0; j < 2; ++j) for (uint i = 0; i < 1 + (j ^ k); ++i) v += OP;",
    "uint i = 0; if (KEY & 1) { v += OP; goto in@; } do { v ^= OP; in@: v += i; } while (++i < 2);",
    "v += OP;",
    "if (a & 1) v += OP;"};

constexpr const char *locks[] = {
    "while (atomicCAS(LOCK, 0, 1) != 0);", "while (atomicExch(LOCK, lid + 1) != 0);",
    "while (*(volatile uint *)(LOCK) != 0 || atomicOr(LOCK, 1) != 0);",
    "for (uint i = 0; i < 1u << 30; ++i) if (atomicCAS(LOCK, 0, 1) == 0) break;",
    "again@: if (atomicCAS(LOCK, 0, 1) != 0) goto again@;"};

constexpr const char *waits[] = {
    "while (atomicAdd(FLAG, 0) != turn);", "while (*(volatile uint *)(FLAG) != turn);",
    "for (uint i = 0; i < 1u << 30 && atomicOr(FLAG, 0) != turn; ++i);",
    "for (bool go = false; !go;) if (*(volatile uint *)(FLAG) == turn) go = true;"};

constexpr const char *criticalSections[] = {
    "uint *lock = shared + (KEY & 1); TAKE __threadfence(); lock[2] += v; __threadfence(); atomicExch(lock, 0);",
    "uint *lock = words; if (KEY & 2) { TAKE atomicAdd(shared + 4, v); words[1] += v; __threadfence_block(); *(volatile uint *)lock = 0; }"};

/// These need every thread.
constexpr const char *handOffs[] = {
    "uint *flag = words + 2, turn = size - 1 - lid; __syncthreads(); if (lid == 0) *flag = 0; __syncthreads();"
    " WAIT v = words[3] = words[3] * 3 + v; __threadfence_block(); atomicExch(flag, turn + 1);",
    "uint *flag = words + 2, turn = 1; __syncthreads(); if (lid == 0) *flag = 0; __syncthreads();"
    " if (lid == size - 1) { words[3] = v; __threadfence_block(); atomicExch(flag, 1); } else if (KEY & 1) { WAIT v += words[3]; }",
    "uint *flag = shared + 8 + @, turn = round * groups + groups - 1 - group;"
    " if (lid == 0) { WAIT __threadfence(); v = flag[16] = flag[16] * 3 + v; __threadfence(); atomicAdd(flag, 1); } __syncthreads();",
    "out[n + id] = v; __lanewise_grid_sync(); v += out[n + (id + ? * 7) % n]; __lanewise_grid_sync();",
    "__syncthreads(); uint count = (size + 31) / 32 * 32; slots[lid] = v;"
    " if (KEY & 1) { __nvvm_barrier_sync_cnt(1, count); v += slots[size - 1 - lid]; } else { __nvvm_barrier_sync_cnt(1, count); v ^= slots[0]; } __syncthreads();"};

/// These do not.
constexpr const char *others[] = {
    "__syncthreads(); slots[lid] = v; __syncthreads(); v += slots[lid - lane + __ffs(alive) - 1]; __syncthreads();",
    "v += __syncthreads_count(v & 4);",
    "for (uint i = 0, k = KEY % 4; i < k; ++i) v = v * 3 + in[(v + i) % 64];"};
// clang-format on

class Generator {
public:
  explicit Generator(uint64_t seed) : random(seed) {}

  std::string kernel() {
    std::string text = opening.str();
    for (const unsigned step : seq(random.between(1, 4))) {
      if (random.percent(15)) {
        text += withChoices("if (KEY % 5 == 0) { out[id] = v; return; }\n");
        text += "alive = __ballot_sync(~0u, true);\n";
        hasExits = true;
      }
      const StringRef rounds = random.pick({"1", "1", "2", "1 + a % 2"});
      text += ("for (uint round = 0; round < " + rounds + "; ++round) { ").str() +
              replaced(withChoices(statement()), "@", std::to_string(step)) + " }\n";
    }
    return text + "out[id] = v;\n}\n";
  }

private:
  std::string statement() {
    const unsigned kind = random.below(100);
    if (kind < 50)
      return meeting();
    if (kind < 65)
      return replaced(random.pick(criticalSections), "TAKE",
                      replaced(random.pick(locks), "LOCK", "lock"));
    if (kind < 90 && !hasExits)
      return replaced(random.pick(handOffs), "WAIT", replaced(random.pick(waits), "FLAG", "flag"));
    return random.pick(others);
  }

  std::string meeting() {
    const StringRef mask = random.pick(masks);
    std::string text = replaced(random.pick(meetings), "OP", random.pick(operations));
    text = replaced(text, "SOURCE", "__ffs(MASK & alive & ~0u << (v % 2 * lane)) - 1");
    return (mask == "chosen" ? "uint t, chosen = __match_any_sync(~0u, KEY % 3); " : "uint t; ") +
           replaced(text, "MASK", mask) + " __syncwarp();";
  }

  /// Each placeholder gets a choice of its own.
  std::string withChoices(std::string text) {
    for (size_t place; (place = text.find("KEY")) != std::string::npos;)
      text.replace(place, 3, random.pick(keys));
    for (char &letter : text)
      if (letter == '?')
        letter = char('1' + random.below(9));
    return text;
  }

  Random random;
  bool hasExits = false;
};

} // namespace

RandomKernel randomThreadKernel(uint64_t seed) {
  return {Generator(seed).kernel(), InCuda, true, true, true};
}

} // namespace lanewise::test
