#include "random/race/Writer.h"

using namespace llvm;

namespace lanewise::test::race {
namespace {

constexpr const char *bothFlags = "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE";

std::string flagOf(bool isLocal) {
  return isLocal ? "CLK_LOCAL_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
}

std::string scopeOf(bool isWide) {
  return isWide ? "memory_scope_device" : "memory_scope_work_group";
}

std::string syncWarp(unsigned tile) {
  if (tile >= warpSize)
    return "__syncwarp();";
  return formatv("__syncwarp({0:x}U << (l & {1}));", maxUIntN(tile), warpSize - tile);
}

std::string classicInCuda(const Atomic &atomic) {
  // CUDA's classic functions have no load or store.
  static constexpr const char *forms[] = {"atomicAdd{0}({1}, 0U)", "atomicExch{0}({1}, {2})",
                                          "atomicAdd{0}({1}, {2})", "atomicMax{0}({1}, {2})",
                                          "(atomicCAS{0}({1}, 0U, 1U) == 0)"};
  return formatv(false, forms[atomic.operation], atomic.isWide ? "" : "_block", atomic.pointer,
                 atomic.operand);
}

std::string classicInOpenCL(const Atomic &atomic) {
  static constexpr const char *forms[] = {"atomic_or({0}, 0U)", "atomic_xchg({0}, {1})",
                                          "atomic_add({0}, {1})", "atomic_max({0}, {1})",
                                          "(atomic_cmpxchg({0}, 0U, 1U) == 0)"};
  return formatv(false, forms[atomic.operation], atomic.pointer, atomic.operand);
}

StringRef orderOf(const Atomic &atomic) {
  return atomic.acquires ? (atomic.releases ? "acq_rel" : "acquire")
                         : (atomic.releases ? "release" : "relaxed");
}

std::string explicitInCuda(const Atomic &atomic) {
  static constexpr const char *forms[] = {
      "__nv_atomic_load_n({0}, {2})", "__nv_atomic_store_n({0}, {1}, {2})",
      "__nv_atomic_fetch_add({0}, {1}, {2})", "__nv_atomic_fetch_max({0}, {1}, {2})",
      "(__nv_atomic_exchange_n({0}, 1U, {2}) == 0)"};
  return formatv(false, forms[atomic.operation], atomic.pointer, atomic.operand,
                 "__NV_ATOMIC_" + orderOf(atomic).upper() + ", __NV_THREAD_SCOPE_" +
                     (atomic.isWide ? "DEVICE" : "BLOCK"));
}

std::string explicitInOpenCL(const Atomic &atomic) {
  static constexpr const char *forms[] = {
      "atomic_load_explicit({0}, {2}, {3})", "atomic_store_explicit({0}, {1}, {2}, {3})",
      "atomic_fetch_add_explicit({0}, {1}, {2}, {3})",
      "atomic_fetch_max_explicit({0}, {1}, {2}, {3})",
      ("(e = 0, atomic_compare_exchange_strong_explicit({0}, &e, 1U, {2}, "
       "memory_order_relaxed, {3}))")};
  return formatv(
      false, forms[atomic.operation],
      formatv("({0} atomic_uint *)({1})", atomic.isLocal ? "local" : "global", atomic.pointer),
      atomic.operand, "memory_order_" + orderOf(atomic).str(), scopeOf(atomic.isWide));
}

} // namespace

std::string Region::of(const std::string &group) const {
  if (isLocal)
    return formatv("{0} + {1}", array, start);
  return formatv("{0} + {1} + {2} * ({3})", array, start, words, group);
}

Writer::Writer(Random &random, bool isCuda, const NDRange &range, unsigned subgroupSize)
    : random(random), isCuda(isCuda), items(volume(*range.local)),
      groups(volume(range.global) / items), subgroupSize(subgroupSize), range(range) {}

Region Writer::data(bool isLocal, unsigned bytesPerItem) {
  const Region region{isLocal, isLocal ? "s" : "g", dataWords[isLocal],
                      unsigned(alignTo(bytesPerItem * items, 16) / 4)};
  dataWords[isLocal] += region.words * (isLocal ? 1 : groups);
  return region;
}

Region Writer::flags(bool isLocal, unsigned words) {
  const Region region{isLocal, isLocal ? "t" : "f", flagWords[isLocal], words};
  flagWords[isLocal] += words * (isLocal ? 1 : groups);
  return region;
}

void Writer::line(const std::string &text, std::vector<std::string> weaker) {
  lines.push_back({depth, text, std::move(weaker)});
}

void Writer::open(const std::string &head) {
  line(head + " {");
  ++depth;
}

void Writer::close() {
  --depth;
  line("}");
}

std::string Writer::pointerType(bool isLocal, StringRef type) const {
  return formatv("{0}{1} *", isCuda ? "" : isLocal ? "local " : "global ", type);
}

std::string Writer::spell(const Element &element) {
  static constexpr const char *types[] = {"unsigned char", "unsigned short", "unsigned",
                                          "unsigned long", "uint4"};
  const Region &region = element.region;
  // Nothing polls `s`, so a volatile access to it is a plain one.
  const bool isVolatile = region.isLocal && element.bytes < 16 && random.percent(15);
  ++accesses;
  return formatv("(({0}{1})({2}))[{3}]", isVolatile ? "volatile " : "",
                 pointerType(region.isLocal, types[Log2_32(element.bytes)]),
                 region.of(element.group), element.index);
}

void Writer::read(const Element &element) {
  line(element.bytes == 16 ? "q = " + spell(element) + "; sum += q.x + q.y + q.z + q.w;"
                           : "sum += " + spell(element) + ";");
}

std::string Writer::freshValue() { return formatv("(v | {0:x}U)", ++stores % 16 * 0x10101010U); }

void Writer::write(const Element &element) {
  std::string value = freshValue();
  if (element.bytes == 8)
    value += " * 0x100000001UL";
  else if (element.bytes == 16)
    value = formatv(isCuda ? "make_uint4({0}, {0}, {0}, {0})" : "(uint4){0}", value);
  line(spell(element) + " = " + value + ";");
}

std::string Writer::spell(const Atomic &atomic) const {
  if (atomic.spelling == Atomic::Volatile)
    return formatv("*(volatile {0})({1}){2}", pointerType(atomic.isLocal, "unsigned"),
                   atomic.pointer, atomic.operation == Atomic::Load ? "" : " = " + atomic.operand);
  if (atomic.spelling == Atomic::Classic && (isCuda || atomic.isWide))
    return isCuda ? classicInCuda(atomic) : classicInOpenCL(atomic);
  return isCuda ? explicitInCuda(atomic) : explicitInOpenCL(atomic);
}

void Writer::atomic(Atomic atomic, const std::string &statement, bool mayBeVolatile,
                    const std::string &plain) {
  const bool isRelaxed = !atomic.acquires && !atomic.releases;
  atomic.isWide = atomic.crossesGroups || random.percent(50);
  if (isRelaxed && random.percent(70))
    atomic.spelling = mayBeVolatile && atomic.operation <= Atomic::Store && random.percent(50)
                          ? Atomic::Volatile
                          : Atomic::Classic;
  const auto inStatement = [&](const Atomic &form) {
    std::string text = statement;
    return text.replace(text.find("{0}"), 3, spell(form));
  };
  std::vector<std::string> weaker;
  for (bool Atomic::*strength : {&Atomic::acquires, &Atomic::releases, &Atomic::isWide}) {
    Atomic form = atomic;
    const bool hadIt = std::exchange(form.*strength, false);
    if (hadIt && (strength != &Atomic::isWide ||
                  (atomic.crossesGroups && atomic.spelling != Atomic::Volatile)))
      weaker.push_back(inStatement(form));
  }
  if (!plain.empty())
    weaker.push_back(plain);
  ++accesses;
  line(inStatement(atomic), weaker);
}

std::string Writer::fenceFlags(bool isLocal) {
  return random.percent(30) ? bothFlags : flagOf(isLocal);
}

void Writer::fence(bool isLocal, bool crossesGroups) {
  const auto form = [&](const std::string &flags, bool isWide) -> std::string {
    if (isCuda)
      return isWide ? "__threadfence();" : "__threadfence_block();";
    return formatv("atomic_work_item_fence({0}, memory_order_acq_rel, {1});", flags,
                   scopeOf(isWide));
  };
  const std::string flags = fenceFlags(isLocal);
  const bool isWide = crossesGroups || random.percent(50);
  std::vector<std::string> weaker = {""};
  if (crossesGroups)
    weaker.push_back(form(flags, false));
  if (!isCuda)
    weaker.push_back(form(flagOf(!isLocal), isWide));
  line(form(flags, isWide), weaker);
}

void Writer::barrier(bool isLocal, unsigned tile) {
  if (isCuda && tile == wholeGroup)
    return line("__syncthreads();", {"", syncWarp(warpSize)});
  if (isCuda) {
    const std::string call = syncWarp(tile);
    return line(random.percent(20) ? "if (l % 3 == 0) " + call + " else " + call : call,
                {"", syncWarp(tile / 2)});
  }
  const std::string name = tile == wholeGroup ? "barrier(" : "sub_group_barrier(";
  const std::string flags = fenceFlags(isLocal);
  std::vector<std::string> weaker = {"", name + flagOf(!isLocal) + ");"};
  if (tile == wholeGroup)
    weaker.push_back("sub_group_barrier(" + flags + ");");
  line(name + flags + ");", weaker);
}

void Writer::barrierForControl() {
  if (isCuda)
    return line("__syncthreads();");
  line(formatv("barrier({0});", bothFlags), {"barrier(CLK_LOCAL_MEM_FENCE);"});
}

void Writer::addHead() {
  const Size3 &local = *range.local;
  const auto linear = [&](StringRef cuda, StringRef openCL, uint64_t width, uint64_t height) {
    return formatv(isCuda ? "{0}.x + {1} * ({0}.y + {2} * {0}.z)"
                          : "{0}(0) + {1} * ({0}(1) + {2} * {0}(2))",
                   isCuda ? cuda : openCL, width, height)
        .str();
  };
  depth = 0;
  line("// The work-item that is `by` places after `l`, going round in its tile.");
  open(formatv("{0}unsigned peer(unsigned l, unsigned tile, unsigned by)",
               isCuda ? "__device__ " : ""));
  line(formatv("unsigned first = l / tile * tile, rest = {0} - first;", items));
  line("return first + (l - first + by) % (rest < tile ? rest : tile);");
  close();
  open(formatv("{0} void k({1}g, {1}f, {1}out)", isCuda ? "__global__" : "kernel",
               pointerType(false, "unsigned")));
  line("unsigned l = " + linear("threadIdx", "get_local_id", local[0], local[1]) + ";");
  line("unsigned w = " +
       linear("blockIdx", "get_group_id", range.global[0] / local[0], range.global[1] / local[1]) +
       ";");
  line(formatv("unsigned id = {0} * w + l, sum = 0, e, p;", items));
  line("unsigned v = (id % 13 | id / 13 % 16 << 8) * 0x10001U;");
  line("uint4 q;");
  for (const auto &[name, words] : {std::pair("s", dataWords[1]), std::pair("t", flagWords[1])}) {
    if (words == 0)
      continue;
    line(formatv("{0} unsigned {1}[{2}] __attribute__((aligned(16)));",
                 isCuda ? "__shared__" : "local", name, words));
    line(formatv("for (unsigned i = l; i < {0}; i += {1}) {2}[i] = 0;", words, items, name));
    ++accesses;
  }
  if (dataWords[1] + flagWords[1] != 0)
    line(isCuda ? "__syncthreads();" : "barrier(CLK_LOCAL_MEM_FENCE);");
}

void Writer::finish() {
  const std::vector<Line> patterns = std::exchange(lines, {});
  addHead();
  append_range(lines, patterns);
  line("out[id] = sum;");
  ++accesses;
  close();
}

unsigned Writer::weaken() {
  std::vector<unsigned> candidates;
  for (auto [index, each] : enumerate(lines))
    if (!each.weaker.empty())
      candidates.push_back(index);
  if (candidates.empty())
    return 0;
  const unsigned index = random.pick(candidates);
  lines[index].text = random.pick(lines[index].weaker) + " // was: " + lines[index].text;
  return index + 1;
}

std::string Writer::text() const {
  std::string all;
  for (const Line &each : lines)
    all += std::string(2 * each.depth, ' ') + each.text + "\n";
  return all;
}

std::array<unsigned, 3> Writer::bufferWords() const {
  return {std::max(dataWords[0], 1U), std::max(flagWords[0], 1U), items * groups};
}

} // namespace lanewise::test::race
