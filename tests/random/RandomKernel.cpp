// The tables are a grammar, in which `$` and a letter stand for a random piece:
//
//     $E  a uint           $C  a condition          $V  a variable       $K  a constant
//     $U  a uniform uint   $D  a uniform condition  $P  a bool variable  $S  a number from 1 to 5
//     $I  an index of `in` $X  an id
//
// Arithmetic is unsigned wherever it could overflow. `id` and `lid` are the linear global and local
// ids, and `n` and `size` their bounds.
#include "random/RandomKernel.h"

#include "random/Random.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

using namespace llvm;

namespace lanewise::test {
namespace {

// clang-format off
constexpr StringLiteral constants[] = {
    "0u", "1u", "2u", "3u", "5u", "8u", "16u", "31u", "250u", "65530u", "0x7ffffffau", "0xfffffffdu"};

constexpr StringLiteral ids[] = {
    "id", "id", "id", "lid", "lid", "(uint)get_local_id(0)", "(uint)get_local_id(1)"};

constexpr StringLiteral uniformLeaves[] = {"a", "b", "u0", "u1", "u0", "u1", "$K", "group", "size"};

constexpr StringLiteral leaves[] = {
    "$V", "$V", "$V", "$V", "$X", "$X", "$U", "(uint)get_global_id(0)", "(uint)$P", "w.y", "s.word",
    "(uint)s.byte", "arr[$U & 7]", "in[$I]", "in[$I]"};

constexpr StringLiteral uniformOperations[] = {
    "($U + $U)", "($U * $U)", "($U ^ $U)", "($U - $K)", "($U >> $S)", "($U % $Su)", "in[$U & 255]",
    "($D ? $U : $U)"};

constexpr StringLiteral operations[] = {
    "($E + $E)", "($E + $E)", "($E - $E)", "($E * $E)", "($E * $K)", "($E ^ $E)", "($E & $E)",
    "($E | $K)", "($E << $E)", "($E >> $S)", "(uint)((int)$E >> $S)", "($E / ($E | 1))", "($E % $Su)",
    "(uint)((int)$E / $S)", "($C ? $E : $E)", "(uint)(uchar)$E", "(uint)(short)$E",
    "(uint)((ulong)$E * $E >> 20)", "(uint)((int)$X * $S - 7)", "min($E, $E)", "rotate($E, $E)",
    "popcount($E)", "add_sat($E, $E)", "mul_hi($E, $E)", "arr[$E & 7]", "w[$E & 3]",
    "(uint)((uchar *)arr)[$E & 31]", "(uint)((short *)arr)[$U & 15]", "table[$E & 3]",
    "(uint)convert_int_sat(f)", "as_uint(f)", "(uint)((global const uchar *)in)[$I]",
    "((global const uint4 *)in)[$X].z", "vload3($X, in).y", "(in + 128)[(char)($X + 120)]",
    "(in + 32768)[(short)($X + 32760)]", "(in + 100)[(int)($X - 5)]", "(in + 300)[-(int)$X]"};

constexpr StringLiteral indices[] = {
    "$X", "$X + ($U & 63)", "(int)$X + $S", "$X * $S", "2 * (int)$X + 1", "n - 1 - id", "$X / $S",
    "$X % $S", "$X >> 2", "$X ^ 1", "min($X, $U)", "clamp((int)$X - 2, 0, 20)", "(uchar)($X + 250)",
    "(uchar)($X * 3 + $U)", "(ushort)($X + 65530)", "(uchar)get_global_id(0)",
    "(ushort)get_global_id(0)", "($X + $U) & 15", "$V & 1023", "$U & 255",
    "$X ^ ($U & 63)", "$X ^ 16", "$X | ($U & 48)", "$X & ((1u << ($U & 7)) - 1)", "$X & -(1u << ($U & 7))",
    "$X >> ($U & 7)", "2 * lid - (lid & ((1u << $S) - 1))", "$X * ($U & 3)", "(int)$X * (int)($U & 1) + 3",
    "get_local_id(1) * get_local_size(0) + get_local_id(0)", "get_local_id(0) * 8 + get_local_id(1)"};

constexpr StringLiteral uniformConditions[] = {
    "($U & 1)", "$U < $U", "($U & 3) != 0", "a > $S", "$U % 3 == 1", "(int)$U >= 0"};

constexpr StringLiteral conditions[] = {
    "($E & 1)", "($E & 4)", "$E < $E", "(int)$E > (int)$U", "$E % 3 != 0", "$X < $U % 40", "$X == $S",
    "id < n - $S", "$X >= 16", "($V & 3) == ($U & 3)", "$P", "!$P", "$P", "($C && $C)", "($C || $D)",
    "f > 100.0f", "any(w > (uint4)($E))"};

/// Of the 16 n words of `out`, a work-item touches only those that these give it.
constexpr StringLiteral statements[] = {
    "$V = $E;", "$V += $E;", "$V ^= $E;", "$V = $V * 31 + $E;", "$V = $U;", "$V += in[$I];",
    "$V += in[$I];", "$P = $C;", "$P = $C;", "$P = !$P;", "$P = $D;", "$P |= $C;",
    "arr[$E & 7] = $E;", "arr[$U & 7] += $E;", "arr[$S] = $U;", "((uchar *)arr)[$E & 31] = $E;",
    "((ushort *)arr)[$U & 15] = $E;", "vstore2(w.xz, $E & 3, arr);", "w.xy += vload2(0, arr + $S);",
    "*($C ? &$V : arr + $S) += $E;",
    "w = w.yzwx + (uint4)($E);", "w.z ^= $E;", "w = select(w, w * 3, w > (uint4)($E));",
    "w += ((global const uint4 *)in)[$X];", "w.xy = as_uint2(as_uchar8(w.zw).s13570246);",
    "s.word += $E; s.byte = $E;", "{ S t = s; t.pair.y += $E; if ($C) s = t; }",
    "s.pair = s.pair.yx + convert_ushort2(w.xw);",
    "f = fmin(f * 0.7f + (float)($E & 255), 5000.0f);", "f = fabs(mad(floor(f), -0.5f, (float)($U & 63))) + 0.3f;",
    "out[n + id] = $E;", "out[n + id] += $U;", "out[3 * n - 1 - id] ^= $E;",
    "out[3 * n + 2 * id] = $E;", "out[3 * n + 2 * id + ($E & 1)] += $E;",
    "vstore3(w.xyz, id, out + 5 * n);", "$V += out[5 * n + 3 * id + 1];",
    "((global uint4 *)(out + 8 * n))[id] = w;", "((global uchar *)(out + 12 * n))[id] = $E;",
    "((global ushort *)(out + 13 * n))[id ^ 1] = $E;", "if (id % 2 == 0) out[14 * n + id / 2] = $E;",
    // Neighbours that become one access, rows, and counters that start from an id.
    "{ uint t = $I; $V += in[t] + 3 * in[t + 1] + 5 * in[t + 2]; }",
    "{ int t = 8 * (int)$X; $V += in[t + 4] + 3 * in[t + 1] + 5 * in[t + 2] + 7 * in[t + 3] + 9 * in[t]; }",
    "{ uchar t = $X + 250; $V += in[t] + 3 * in[(uchar)(t + 1)]; }",
    "{ global uint *t = out + 8 * n + 4 * id; t[1] = $V; t[0] = $V; t[2] = $K; t[1] = $V; t[3] = t[0]; }",
    "{ global uint *t = out + 5 * n + 3 * id; uint x = t[0]; t[1] = $V; $V += x + t[1] + 3 * t[2]; }",
    "w += vload8(0, in + ($I)).s7254;", "w.xy += vload2(0, in + ($I));", "w += vload4(0, in + 12 * $X);",
    "((global uint4 *)(out + 8 * n))[n - 1 - (n - 1 - id) % (n | 1024)] += w;",
    "((global uchar4 *)(out + 15 * n))[id] += convert_uchar4(w);",
    "w += convert_uint4(((global const ushort4 *)in)[$I & 4095]);",
    "for (int t = $X; t < 70; t += 20 + ($U & 15)) $V += in[t];",
    "for (global const uint *t = in + $X; t < in + 50; t += 17) $V += *t;",
    "atomic_add(shared, $E);", "atomic_add(shared, $U);", "atomic_inc(shared + 1);",
    "atomic_max(shared + 2, $E);", "atomic_xor(shared + 4 + ($E & 3), $E);",
    "if ($C) shared[8 + $S] = a + 1;", "if (lid == size / 2) shared[16 + group] += $E;",
    // Accesses and divisions that only the mask makes safe.
    "{ uint d = $E & 3; if (d != 0) $V += $E / d; }", "{ uint d = $U & 1; if ($C && d) $V += b % d; }",
    "{ int d = (int)($E & 3) - 1; if (d > 0) $V += (int)($E | 1u << 31) / d; }",
    "if (in[$X] == 0) $V += in[(ulong)(a + 1) << 36];", "if (in[$X] == 0) shared[(ulong)(a + 1) << 36] = b;",
    "if (in[$X] == 0) $V += b / (in[0] - 2654435761u);",
    "{ uint t = $X - $S; if (t < 200) $V += in[t]; }", "{ uint t = id - $S; if (t < n) out[15 * n + id] += in[t]; }",
    "{ int t = $X + 0x7ffffffau; if (t < 0) $V += in[t + 0x80000000L]; }",
    "{ uint t = get_global_id(0); if (t < 999) $V += in[t]; }"};

constexpr StringLiteral subgroupStatements[] = {
    "$V += sub_group_ballot($C).x;", "$V = $V * 3 + sub_group_ballot(1).x;",
    "$V += sub_group_non_uniform_reduce_add($E);", "$V ^= sub_group_non_uniform_reduce_max($E);",
    "$V += sub_group_non_uniform_scan_inclusive_add($E);",
    "$V += sub_group_non_uniform_scan_exclusive_min($E);", "$V += sub_group_broadcast_first($E);",
    "$P = sub_group_non_uniform_any($C);", "$P = sub_group_non_uniform_all($C);",
    "if (sub_group_elect()) $V += $E;", "$V += get_sub_group_local_id() + 64 * get_sub_group_id();",
    "$V += get_sub_group_size();"};

/// For where the whole work-group is together.
constexpr StringLiteral groupStatements[] = {
    "SYNC;", "tile[lid] = $E; SYNC; $V += tile[(lid + $S) % size]; SYNC;",
    "tile[size - 1 - lid] = $E; SYNC; $V ^= tile[lid]; SYNC;",
    "tile[lid] = $E; SYNC; u0 += tile[$U % size]; SYNC;", "$V += exchange(tile, lid, size, $E);",
    "if (lid == 0) tile[0] = $U; SYNC; atomic_add(tile, $E); SYNC; u1 = tile[0]; SYNC;",
    "tile[lid] = $E; SYNC; for (uint h = 4; h > 0; h /= 2) { if (lid < h && lid + h < size) tile[lid] += tile[lid + h]; SYNC; } $V += tile[0]; SYNC;"};

constexpr StringLiteral preamble = R"(typedef struct { uchar byte; uint word; ushort2 pair; } S;
constant uint table[4] = {3, 1, 0x80000000u, 77};
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
#define PLACE(d) (get_global_id(d) - get_global_offset(d))
uint exchange(local uint *tile, uint lid, uint size, uint x) { tile[lid] = x; SYNC; x = tile[size - 1 - lid]; SYNC; return x; }
)";

/// Makes the whole launch stand in for the one group.
constexpr StringLiteral withoutGroups = R"(#define get_local_id(d) PLACE(d)
#define get_local_size(d) get_global_size(d)
#define get_group_id(d) 0
#define get_num_groups(d) 1
#define local
)";

/// A compiler is otherwise free to round a product that goes into a sum, or not to. The pragma is on
/// a line that no reduction removes. The product in the one `mad` is exact.
constexpr StringLiteral kernelStart = R"(_Pragma("OPENCL FP_CONTRACT OFF") kernel void k(global uint *out, global const uint *in, global uint *shared, uint a, uint b) {
  local uint tile[64];
  uint id = PLACE(0) + get_global_size(0) * (PLACE(1) + get_global_size(1) * PLACE(2));
  uint lid = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
  uint group = get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
  uint n = get_global_size(0) * get_global_size(1) * get_global_size(2);
  uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint v0 = in[id], u0 = a;
  S s = {1, b, (ushort2)(2, 3)};
)";

constexpr StringLiteral helperStart = R"(uint helper(global uint *out, global const uint *in, global uint *shared, uint a, uint b, uint id, uint lid, uint group, uint n, uint size, uint v0, uint u0, S s, uint *p) {
)";

constexpr StringLiteral variables = R"(  uint v1 = lid, v2 = b, u1 = group + 2;
  bool p0 = v0 & 16, p1 = false;
  uint4 w = (uint4)(id, a, 5, v0);
  float f = 1.5f;
  uint arr[8] = {1, 2, a, 4, id, 6, 7, b};
)";

constexpr StringLiteral results[] = {
    "v0 + 3 * v1 + 5 * v2", "7 * u0 + 9 * u1 + 11 * p0 + 13 * p1", "w.x + 3 * w.y + 5 * w.z + 7 * w.w",
    "s.byte + s.word + as_uint(s.pair) + as_uint(f)",
    "arr[0] + 3 * arr[1] + 5 * arr[2] + 7 * arr[3] + 9 * arr[4] + 11 * arr[5] + 13 * arr[6] + 15 * arr[7]"};
// clang-format on

class Generator {
public:
  explicit Generator(uint64_t seed) : random(seed) {}

  std::string run() {
    text = preamble;
    usesSubgroups = random.percent(25);
    // Such a kernel cannot tell how its work-items are grouped, so the CPU regroups them.
    const bool ignoresGroups = !usesSubgroups && random.percent(40);
    if (ignoresGroups)
      text += withoutGroups;
    if (random.percent(40)) {
      addFunction(helperStart, random.between(2, 5), "return *p ^= r;");
      hasHelper = true;
    }
    usesBarriers = !ignoresGroups && random.percent(40);
    addFunction(kernelStart, random.between(8, 18), "out[id] = r;");
    return text;
  }

private:
  /// A statement that jumps out of a construct.
  struct Exit {
    std::string jump;
    /// The construct may hold barriers, so the work-group must take the jump together.
    bool together;
  };

  struct Context {
    /// The whole work-group is here, so barriers are legal and uniform variables stay uniform.
    bool together = false;
    /// Where lanes meet in an irreducible cycle is up to the implementation.
    bool irreducible = false;
    unsigned depth = 1;
    std::vector<Exit> exits = {};
    std::vector<std::string> counters = {};
  };

  std::string piece(char letter, const Context &context, unsigned depth) {
    const bool leaf = depth >= 2 || random.percent(45);
    const auto from = [&](ArrayRef<StringLiteral> table) {
      return expand(random.pick(table), context, depth + 1);
    };
    switch (letter) {
    case 'E':
      return leaf ? from(leaves) : from(operations);
    case 'U':
      if (!context.counters.empty() && random.percent(30))
        return random.pick(context.counters);
      return leaf || random.percent(30) ? from(uniformLeaves) : from(uniformOperations);
    case 'C':
      return "(" + from(conditions) + ")";
    case 'D':
      return "(" + from(uniformConditions) + ")";
    case 'I':
      return from(indices);
    case 'X':
      return from(ids);
    case 'K':
      return from(constants);
    case 'V':
      return "v" + std::to_string(random.below(3));
    case 'P':
      return "p" + std::to_string(random.below(2));
    default:
      return std::to_string(random.between(1, 5));
    }
  }

  std::string expand(StringRef pattern, const Context &context, unsigned depth = 0) {
    std::string result;
    for (size_t at = 0; at < pattern.size(); ++at)
      result +=
          pattern[at] == '$' ? piece(pattern[++at], context, depth) : std::string(1, pattern[at]);
    return result;
  }

  void line(const Context &context, const std::string &pattern) {
    text += std::string(2 * context.depth, ' ') + expand(pattern, context) + "\n";
  }

  std::string fresh(const char *prefix) { return prefix + std::to_string(names++); }

  static Context inside(Context context, bool uniform) {
    context.together &= uniform;
    ++context.depth;
    return context;
  }

  void addBlock(const Context &context) {
    for (unsigned left = random.between(1, 3); left > 0; --left)
      addStatement(context);
  }

  void addIf(const Context &context, bool uniform) {
    line(context, uniform ? "if ($D) {" : "if ($C) {");
    addBlock(inside(context, uniform));
    if (random.percent(45)) {
      line(context, "} else {");
      addBlock(inside(context, uniform));
    }
    line(context, "}");
  }

  /// `break` in the cases means the switch, whatever it meant outside.
  void addSwitch(const Context &context, bool uniform) {
    Context inner = inside(context, uniform);
    erase_if(inner.exits, [](const Exit &exit) { return exit.jump == "break;"; });
    inner.exits.push_back({"break;", inner.together});
    line(context, uniform ? "switch ($U % 5) {" : "switch ($E % 5) {");
    for (const char *label : {"case 0:;", "case 1: case 3:;", "default:;", "case 2:;"}) {
      if (random.percent(25))
        continue;
      line(context, label);
      addStatement(inner);
      if (random.percent(70))
        line(inner, "break;");
    }
    line(context, "}");
  }

  /// A loop with a uniform bound may still have divergent exits, unless it stays together.
  void addLoop(const Context &context, bool uniform) {
    Context inner = inside(context, uniform && random.percent(75));
    const std::string counter = fresh("i"), end = fresh("end");
    erase_if(inner.exits,
             [](const Exit &exit) { return exit.jump == "break;" || exit.jump == "continue;"; });
    for (const std::string &jump :
         {std::string("break;"), std::string("continue;"), "goto " + end + ";"})
      inner.exits.push_back({jump, inner.together});
    inner.counters.push_back(counter);
    const std::string bound = random.percent(30) ? "3" : uniform ? "($U & 3)" : "($E & 3)";
    line(context, "uint " + counter + " = 0;");
    const unsigned form = random.below(3);
    line(context, form == 0   ? "for (; " + counter + " < " + bound + "; ++" + counter + ") {"
                  : form == 1 ? "while (" + counter + "++ <= " + bound + ") {"
                              : "do {");
    const bool flagLivesOut = random.percent(50);
    if (flagLivesOut)
      line(inner, random.percent(50) ? "p0 = $C;" : "p0 = (" + counter + " + $U) & 1;");
    addBlock(inner);
    if (random.percent(50))
      addJump(inner);
    line(context, form == 2 ? "} while (++" + counter + " < " + bound + ");" : "}");
    if (random.percent(50))
      line(context, "$V += " + counter + ";");
    if (flagLivesOut)
      line(context, "if (p0) $V += $K + 1;");
    line(context, end + ":;");
  }

  void addIrreducible(const Context &context, bool uniform) {
    Context inner = inside(context, uniform);
    inner.irreducible = true;
    const std::string counter = fresh("i"), test = uniform ? "$D" : "$C";
    std::vector<std::string> labels(random.between(2, 3));
    for (std::string &label : labels)
      label = fresh("entry");
    line(context, "uint " + counter + " = 0;");
    for (const std::string &label : drop_begin(labels))
      line(context, "if (" + test + ") goto " + label + ";");
    inner.counters.push_back(counter);
    for (const std::string &label : labels) {
      line(context, label + ": {");
      addStatement(inner);
      line(context, "}");
      if (&label == &labels.back())
        line(context, "if (++" + counter + " < 2 + " + test + " % 2) goto " + labels[0] + ";");
      else if (random.percent(40))
        line(context,
             "if (++" + counter + " < 4 && " + test + ") goto " + random.pick(labels) + ";");
    }
  }

  void addJump(const Context &context) {
    std::vector<Exit> exits = context.exits;
    erase_if(exits, [&](const Exit &exit) { return exit.together && !context.together; });
    if (exits.empty())
      return line(context, "$V += $E;");
    const Exit exit = random.pick(exits);
    const bool uniform = exit.together || random.percent(25);
    line(context, uniform ? "if ($D) {" : "if ($C) {");
    if (random.percent(40))
      addSimple(inside(context, uniform));
    line(inside(context, uniform), exit.jump);
    line(context, "}");
  }

  void addSimple(const Context &context) {
    const bool convergent = usesSubgroups && !context.irreducible;
    if (context.together && random.percent(35))
      line(context, random.pick(groupStatements).str());
    else if (convergent && random.percent(35))
      line(context, random.pick(subgroupStatements).str());
    else if (hasHelper && convergent == usesSubgroups && random.percent(20) && ++calls <= 2)
      line(context,
           "v1 += helper(out, in, shared, a, b, id, lid, group, n, size, $E, $U, s, &$V);");
    else if ((context.together || !usesBarriers) && random.percent(15))
      line(context, random.percent(50) ? "u0 += $U;" : "u1 = $U;");
    else
      line(context, random.pick(statements).str());
  }

  void addStatement(const Context &context) {
    const bool uniform = random.percent(context.together ? 60 : 35);
    const unsigned kind = --budget <= 0 || context.depth > 4 ? 100 : random.below(100);
    if (kind < 15)
      addIf(context, uniform);
    else if (kind < 31)
      addLoop(context, uniform);
    else if (kind < 35)
      addSwitch(context, uniform);
    else if (kind < 39)
      addIrreducible(context, uniform);
    else if (kind < 50 && context.depth > 1)
      addJump(context);
    else
      addSimple(context);
  }

  void addFunction(StringRef start, int size, const std::string &ending) {
    text += start;
    text += variables;
    Context context;
    context.together = usesBarriers;
    context.exits = {
        {"goto done;", usesBarriers},
        {"{ uint r = $V; " + ending + (start == kernelStart ? " return; }" : " }"), usesBarriers}};
    for (budget = size; budget > 0;)
      addStatement(context);
    text += "done:;\n  uint r = 0;\n";
    for (const StringRef result : results)
      line(context, "r = r * 31 + " + result.str() + ";");
    text += "  " + ending + " }\n";
  }

  Random random;
  std::string text;
  bool usesSubgroups = false, usesBarriers = false, hasHelper = false;
  /// The statements that may still be added before constructs stop nesting.
  int budget = 0;
  unsigned names = 0, calls = 0;
};

} // namespace

std::string randomKernel(uint64_t seed) { return Generator(seed).run(); }

} // namespace lanewise::test
