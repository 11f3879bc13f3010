// The functions of a random kernel, and their control flow.
#include "random/kernel/RandomKernel.h"

#include "random/kernel/Partial.h"
#include "random/kernel/Protocols.h"
#include "random/kernel/Statements.h"

#include <llvm/ADT/STLExtras.h>

#include <vector>

using namespace llvm;

namespace lanewise::test {
namespace {

/// A function declares only those that it uses, which keeps kernels quick to compile.
struct Variable {
  StringLiteral name, declaration;
  /// What it adds to the function's result.
  StringLiteral result = "";
};

// clang-format off
/// A row may use those above it. The helper has them as parameters.
constexpr Variable kernelVariables[] = {
    {"id", "uint id = uint(PLACE(0) + get_global_size(0) * (PLACE(1) + get_global_size(1) * PLACE(2)));"},
    {"lid", "uint lid = uint(LOCAL_ID(0) + LOCAL_SIZE(0) * (LOCAL_ID(1) + LOCAL_SIZE(1) * LOCAL_ID(2)));"},
    {"group", "uint group = uint(GROUP_ID(0) + GROUPS(0) * (GROUP_ID(1) + GROUPS(1) * GROUP_ID(2)));"},
    {"n", "uint n = uint(get_global_size(0) * get_global_size(1) * get_global_size(2));"},
    {"size", "uint size = uint(LOCAL_SIZE(0) * LOCAL_SIZE(1) * LOCAL_SIZE(2));"},
    {"v0", "uint v0 = in[id];"},
    {"u0", "uint u0 = a;"},
    {"s", "S s; s.byte = uchar(1); s.word = b; s.pair = ushort2(ushort(2), ushort(3));"},
    {"tile", "TILE;"},
    {"cells", "CELLS; for (uint t = lid; t < 32; t += size) cells[t] = 0u; SYNC;"}};

constexpr Variable variables[] = {
    {"lx", "uint lx = uint(LOCAL_ID(0));"},
    {"ly", "uint ly = uint(LOCAL_ID(1));"},
    {"v0", "", "v0"},
    {"v1", "uint v1 = lid;", "v1"},
    {"v2", "uint v2 = b;", "v2"},
    {"u0", "", "u0"},
    {"u1", "uint u1 = group + 2;", "u1"},
    {"p0", "bool p0 = (v0 & 16) != 0;", "uint(p0)"},
    {"p1", "bool p1 = false;", "uint(p1)"},
    {"s", "", "uint(s.byte) + s.word + PACK32(s.pair)"},
    {"w", "uint4 w = uint4(id, a, 5u, v0);", "w.x + 3 * w.y + 5 * w.z + 7 * w.w"},
    {"f", "float f = 1.5f;", "FLOAT_BITS(f)"},
    {"arr", "uint arr[8] = {1u, 2u, a, 4u, id, 6u, 7u, b};",
     "arr[0] + 3 * arr[1] + 5 * arr[2] + 7 * arr[3] + 9 * arr[4] + 11 * arr[5] + 13 * arr[6] + 15 * arr[7]"}};

constexpr StringLiteral helperStart = "FUNCTION uint helper(BUFFERS uint a, uint b, uint id, uint lid, uint group, uint n, uint size, uint v0, uint u0, S s, REFERENCE(p)) {\n";
constexpr const char *kernelEnding = "out[id] = r; return;";
constexpr StringLiteral helperCall = "{ uint t = helper(PASS_BUFFERS a, b, id, lid, group, n, size, $E, $U, s, REFER_TO($V)); v1 += t; }";

/// Each name, what it stands for, and what it does where the whole launch stands in for one group.
constexpr std::array<StringLiteral, 3> groupQueries[] = {
    {"LOCAL_ID(", "get_local_id(", "PLACE("}, {"LOCAL_SIZE(", "get_local_size(", "get_global_size("},
    {"GROUP_ID(", "get_group_id(", "(0 * "}, {"GROUPS(", "get_num_groups(", "(1 + 0 * "}};
// clang-format on

Languages randomLanguages(Random &random) {
  const unsigned kind = random.below(100);
  return kind < 35 ? InAll : kind < 50 ? InC : kind < 88 ? InOpenCL : InGlsl;
}

class Generator {
public:
  explicit Generator(uint64_t seed)
      : random(seed), kernel{"", randomLanguages(random)}, grammar(random, kernel.languages) {}

  RandomKernel run() {
    kernel.seesSubgroups = random.percent(35);
    // The CPU regroups the work-items of a kernel that cannot tell how they are grouped.
    kernel.seesGroups = kernel.seesSubgroups || random.percent(60);
    if (random.percent(25)) {
      kernel.text = helperStart.str() + body(random.between(2, 4), "return REFERENT(p) ^= r;");
      hasHelper = true;
    }
    usesBarriers = kernel.seesGroups && random.percent(50);
    usesCells = usesBarriers && random.percent(50);
    return finish(body(random.between(5, 12), kernelEnding));
  }

  RandomKernel runChain() {
    kernel.seesGroups = usesBarriers = true;
    usesCells = random.percent(30);
    if ((kernel.languages & InCuda) && random.percent(70))
      kernel.languages = InCuda;
    stages = random.percent(10) ? random.between(35, 45) : random.between(14, 24);
    return finish(body(random.between(0, 2), kernelEnding));
  }

private:
  RandomKernel finish(const std::string &main) {
    // Some macros use `lid` and `size`.
    kernel.text += "KERNEL {\n" + declarations(kernelVariables, main + "lid size") + main;
    for (const auto &[name, grouped, ungrouped] : groupQueries)
      kernel.text = replaced(kernel.text, name, kernel.seesGroups ? grouped : ungrouped);
    return kernel;
  }

  /// A statement that jumps out of a construct.
  struct Exit {
    std::string jump;
    /// The construct may hold barriers, so the work-group must take the jump together.
    bool together;
  };

  struct Context {
    /// The whole work-group is here, so barriers are legal and uniform variables stay uniform.
    bool together = false;
    /// It is not known which lanes are active together. In an irreducible cycle, for example, that
    /// is up to the implementation.
    bool hidesLanes = false;
    bool holdsLock = false;
    unsigned depth = 1;
    std::vector<Exit> exits = {};
    std::vector<std::string> counters = {};
    /// Those of the enclosures around this place.
    std::vector<std::string> statements = {};
  };

  StringRef memory() { return usesCells && random.percent(50) ? "cells" : "shared"; }

  void line(const Context &context, const std::string &pattern) {
    const std::string whole = grammar.expand(replaced(pattern, "$M", memory()), context.counters);
    text += std::string(2 * context.depth, ' ') + StringRef(whole).trim().str() + "\n";
  }

  bool hasSubgroups(const Context &context) const {
    return kernel.seesSubgroups && !context.hidesLanes;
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
    bool isEmpty = true;
    for (const char *label : {"case 0u:;", "case 1u: case 3u:;", "default:;", "case 2u:;"}) {
      if (!std::exchange(isEmpty, false) && random.percent(35))
        continue;
      line(context, label);
      addStatement(inner);
      if (random.percent(70))
        line(inner, "break;");
    }
    line(context, "}");
  }

  /// A loop with a uniform bound may still have divergent exits, unless it stays together. The
  /// braces around it let C++ jump past the counter.
  void addLoop(const Context &context, bool uniform) {
    Context inner = inside(context, uniform && random.percent(75));
    const std::string counter = fresh("i"), end = fresh("end");
    eraseLoopExits(inner);
    inner.exits.push_back({"break;", inner.together});
    inner.exits.push_back({"continue;", inner.together});
    if (grammar.allows(InC))
      inner.exits.push_back({"goto " + end + ";", inner.together});
    inner.counters.push_back(counter);
    std::string bound = random.percent(30) ? "3" : uniform ? "($U & 3)" : "($E & 3)";
    if (!inner.together && hasSubgroups(context) && random.percent(30))
      bound = grammar.pick({"(SUM($E) & 3)", "GREATEST($E & 3)", "(BALLOT($C) % 3)"});
    line(context, "{ uint " + counter + " = 0u;");
    const unsigned form = random.below(3);
    line(context, form == 0   ? "for (; " + counter + " < " + bound + "; ++" + counter + ") {"
                  : form == 1 ? "while (" + counter + "++ <= " + bound + ") {"
                              : "do {");
    const bool flagLivesOut = random.percent(50);
    if (flagLivesOut)
      line(inner, random.percent(50) ? "p0 = $C;" : "p0 = ((" + counter + " + $U) & 1) != 0;");
    addBlock(inner);
    if (random.percent(50))
      addJump(inner);
    line(context, form == 2 ? "} while (++" + counter + " < " + bound + ");" : "}");
    if (random.percent(50))
      line(context, "$V += " + counter + ";");
    if (flagLivesOut)
      line(context, "if (p0) $V += $K + 1;");
    line(context, "}");
    if (mentions(text, end))
      line(context, end + ":;");
  }

  static void eraseLoopExits(Context &context) {
    erase_if(context.exits,
             [](const Exit &exit) { return exit.jump == "break;" || exit.jump == "continue;"; });
  }

  void addIrreducible(const Context &context, bool uniform) {
    Context inner = inside(context, uniform);
    inner.hidesLanes = true;
    const std::string counter = fresh("i"), test = uniform ? "$D" : "$C";
    std::vector<std::string> labels(random.between(2, 3));
    for (std::string &label : labels)
      label = fresh("entry");
    line(context, "{ uint " + counter + " = 0u;");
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
    line(context, "}");
  }

  void addJump(const Context &context) {
    std::vector<Exit> exits = context.exits;
    erase_if(exits, [&](const Exit &exit) { return exit.together && !context.together; });
    if (exits.empty())
      return line(context, "$V += $E;");
    const Exit exit = random.pick(exits);
    const bool uniform = exit.together || random.percent(25);
    const Context inner = inside(context, uniform);
    line(context, uniform                                       ? "if ($D) {"
                  : hasSubgroups(context) && random.percent(25) ? "if (ANY($C) != $C) {"
                                                                : "if ($C) {");
    if (random.percent(40))
      addSimple(inner);
    line(inner, exit.jump);
    line(context, "}");
  }

  /// `inner` is the context that the statements between its lines have, apart from its own demands.
  void addEnclosure(const Context &context, Context inner, const Enclosure &enclosure) {
    const std::string number = fresh("");
    const StringRef array = memory();
    const auto bind = [&](StringRef pattern) {
      return replaced(replaced(pattern, "@", number), "$M", array);
    };
    kernel.waits |= enclosure.mustClose;
    if (enclosure.mustClose)
      inner.exits.clear();
    inner.holdsLock |= enclosure.holdsLock;
    inner.hidesLanes |= enclosure.hidesLanes;
    line(context, bind(enclosure.opening));
    // Some transformations apply only to a small body.
    const unsigned others = random.below(3);
    if (!enclosure.statements.empty() && (others == 0 || random.percent(50)))
      line(inner, bind(random.pick(enclosure.statements)));
    if (!enclosure.showsLanes)
      append_range(inner.statements, map_range(enclosure.statements, bind));
    for (unsigned left = others; left > 0; --left)
      addStatement(inner);
    if (inner.together && random.percent(70))
      line(inner, groupStatement(grammar));
    line(context, bind(enclosure.closing));
  }

  void addPartial(const Context &context) {
    addEnclosure(context, inside(context, /*uniform=*/true),
                 random.percent(context.together ? 25 : 50) ? partialVector(grammar, vectorRows)
                                                            : partialVariable(grammar));
  }

  void addProtocol(const Context &context) {
    Context inner = inside(context, /*uniform=*/false);
    eraseLoopExits(inner);
    const bool subgroups = hasSubgroups(context);
    if (context.together && random.percent(50))
      addEnclosure(context, inner, handOff(grammar, subgroups && random.percent(75)));
    else if (!context.holdsLock && random.percent(subgroups ? 25 : 65))
      addEnclosure(context, inner, lock(grammar));
    else
      addEnclosure(context, inner, turnLoop(grammar, subgroups));
  }

  void addSimple(const Context &context) {
    // The helper may have subgroup operations and locks.
    const bool mayCall =
        hasHelper && hasSubgroups(context) == kernel.seesSubgroups && !context.holdsLock;
    if (context.together && random.percent(35))
      line(context, groupStatement(grammar));
    else if (!context.statements.empty() && random.percent(30))
      line(context, random.pick(context.statements));
    else if (hasSubgroups(context) && random.percent(35))
      line(context, subgroupStatement(grammar));
    else if (mayCall && random.percent(35) && ++calls <= 2)
      line(context, helperCall.str());
    else if ((context.together || !usesBarriers) && random.percent(15))
      line(context, random.percent(50) ? "u0 += $U;" : "u1 = $U;");
    else
      line(context, plainStatement(grammar));
  }

  void addStatement(const Context &context) {
    const bool uniform = random.percent(context.together ? 60 : 35);
    const unsigned kind = --budget <= 0 || context.depth > 4 ? 100 : random.below(100);
    if (kind < 12)
      addIf(context, uniform);
    else if (kind < 25)
      addLoop(context, uniform);
    else if (kind < 28)
      addSwitch(context, uniform);
    else if (kind < 32 && grammar.allows(InC))
      addIrreducible(context, uniform);
    else if (kind < 41)
      addProtocol(context);
    else if (kind < 50 && context.depth > 1)
      addJump(context);
    else if (kind >= 50 && kind < (context.together ? 72 : 62))
      addPartial(context);
    else
      addSimple(context);
  }

  /// One link of a chain: barriers that the group may skip, and code that runs either way.
  void addStage(const Context &context) {
    const Context inner = inside(context, /*uniform=*/true);
    line(context, random.percent(95) ? "if ($D) {" : "for (uint t = $U & 3; t > 0; --t) {");
    line(inner, groupStatement(grammar));
    if (random.percent(15)) {
      line(inner, "if ($D) {");
      line(inside(inner, /*uniform=*/true), groupStatement(grammar));
      line(inner, "}");
    }
    line(context, "}");
    if (random.percent(80))
      addSimple(random.percent(20) ? context : inside(context, /*uniform=*/false));
    // CUDA lets threads exit before a barrier. Some of these conditions take whole vectors.
    // They write nothing as they exit, or transform/Warps.h would replace all barriers by a few.
    if (kernel.languages == InCuda && random.percent(20))
      line(context, "if (" +
                        grammar.pick({"lid / 4 == $U % 4", "lid >= size / 2", "lid < 4 * $S && $D",
                                      "($E & 7) == 0"}) +
                        ") return;");
  }

  /// Adds the stages, some of them inside a loop. Work-items that have left write no more to the
  /// tile, so it is filled first.
  void addChain(const Context &context) {
    const unsigned first = random.below(stages), last = first + random.below(2 * stages);
    line(context, "tile[lid] = $E; SYNC;");
    for (const unsigned stage : seq(stages)) {
      if (stage == first && last < stages)
        line(context, "for (uint round = 0u; round < 2; ++round) {");
      addStage(context);
      if (stage == last)
        line(context, "}");
    }
  }

  /// Those of `all` that `users` needs, also through another's declaration.
  static std::string declarations(ArrayRef<Variable> all, const std::string &users) {
    std::string lines;
    for (const Variable &variable : reverse(all))
      if (!variable.declaration.empty() && mentions(lines + users, variable.name))
        lines.insert(0, "  " + variable.declaration.str() + "\n");
    return lines;
  }

  /// All of a function after its opening brace. `ending` takes its result from `r`.
  std::string body(int size, const std::string &ending) {
    text.clear();
    Context context;
    context.together = usesBarriers;
    context.exits = {{"{ uint r = $V; " + ending + " }", usesBarriers}};
    if (grammar.allows(InC))
      context.exits.push_back({"goto done;", usesBarriers});
    for (budget = size; budget > 0;)
      addStatement(context);
    if (stages > 0)
      addChain(context);
    const std::string statements = text;
    if (mentions(statements, "done"))
      text += "done:;\n";
    line(context, "uint r = 0u;");
    for (const Variable &variable : variables)
      if (!variable.result.empty() && mentions(statements, variable.name))
        line(context, "r = r * 31 + " + variable.result.str() + ";");
    if (mentions(statements, "cells"))
      line(context, "SYNC; for (uint t = lid; t < 32; t += size) r = r * 31 + cells[t];");
    line(context, ending + " }");
    return declarations(variables, text) + text;
  }

  Random random;
  RandomKernel kernel;
  Grammar grammar;
  VectorRows vectorRows;
  /// The statements of the function that is being written.
  std::string text;
  bool usesBarriers = false, usesCells = false, hasHelper = false;
  /// The statements that may still be added before constructs stop nesting.
  int budget = 0;
  unsigned names = 0, calls = 0;
  /// The length of the chain of skippable barriers that ends the kernel.
  unsigned stages = 0;
};

} // namespace

RandomKernel randomKernel(uint64_t seed) { return Generator(seed).run(); }

RandomKernel randomBarrierChain(uint64_t seed) { return Generator(seed).runChain(); }

} // namespace lanewise::test
