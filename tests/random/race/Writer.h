// Writes the statements of a kernel in OpenCL C or CUDA, each with its weaker forms.
//
// In the kernel, `l` is the linear local id and `w` the linear id of the work-group. Data is in `g`
// and in the local array `s`. Flags and counters are in `f` and in the local array `t`.
#pragma once

#include "abi/Launch.h"
#include "random/Random.h"

#include <llvm/Support/FormatVariadic.h>

namespace lanewise::test::race {

/// Memory that one pattern has for itself, with a part for each work-group.
struct Region {
  bool isLocal;
  std::string array;
  unsigned start, words;

  /// A `uint` pointer to the part of that work-group.
  std::string of(const std::string &group = "w") const;
};

/// Element `index` of an array whose elements have `bytes` bytes.
struct Element {
  Region region;
  unsigned bytes;
  std::string index, group = "w";
};

struct Atomic {
  /// `TryLock` changes 0 to 1, and is true if it did.
  enum Operation : uint8_t { Load, Store, Add, Max, TryLock };
  /// Only an atomic that is `Explicit` can have an order. A `Volatile` one must also be wide.
  enum Spelling : uint8_t { Explicit, Classic, Volatile };

  Operation operation;
  bool isLocal;
  std::string pointer, operand = "";
  /// A load or a `TryLock` acquires, a store releases, and an update does as these say.
  bool acquires = false, releases = false;
  /// It must work between work-groups.
  bool crossesGroups = false;
  Spelling spelling = Explicit;
  bool isWide = true;
};

class Writer {
public:
  Writer(Random &random, bool isCuda, const NDRange &range, unsigned subgroupSize);

  Region data(bool isLocal, unsigned bytesPerItem = 16);
  Region flags(bool isLocal, unsigned words = 1);

  /// An empty one among `weaker` removes the line.
  void line(const std::string &text, std::vector<std::string> weaker = {});
  void open(const std::string &head);
  void close();

  void read(const Element &element);
  void write(const Element &element);
  /// An expression for a word that differs between lines in each byte, and between work-items.
  std::string freshValue();
  /// Picks a spelling and a scope that are strong enough. `statement` has `{0}` for the atomic.
  /// If `plain` is given, that is one of the weaker forms.
  void atomic(Atomic atomic, const std::string &statement, bool mayBeVolatile = false,
              const std::string &plain = "");
  /// These order local memory, or else global memory, and perhaps the other too.
  void fence(bool isLocal, bool crossesGroups);
  /// A barrier among aligned tiles of that many work-items. A tile is the work-group, a subgroup
  /// or, in CUDA, a power of two below that.
  void barrier(bool isLocal, unsigned tile);
  /// A barrier on which control flow relies, so that only its order of global memory can go.
  void barrierForControl();

  /// Adds the lines before and after the patterns.
  void finish();
  /// Returns the number of the line that it has weakened, or 0 if there is none to weaken.
  unsigned weaken();
  std::string text() const;
  std::array<unsigned, 3> bufferWords() const;

  /// The `tile` of a barrier for the whole work-group.
  static constexpr unsigned wholeGroup = 1024;

  Random &random;
  const bool isCuda;
  const unsigned items, groups, subgroupSize;
  unsigned accesses = 0;
  /// Some threads have returned, so no further pattern may follow.
  bool hasExits = false;

private:
  struct Line {
    unsigned depth;
    std::string text;
    std::vector<std::string> weaker;
  };

  std::string pointerType(bool isLocal, llvm::StringRef type) const;
  std::string spell(const Element &element);
  std::string spell(const Atomic &atomic) const;
  std::string fenceFlags(bool isLocal);
  void addHead();

  NDRange range;
  std::vector<Line> lines;
  unsigned depth = 1, stores = 0;
  /// The words that are taken, in global and in local memory.
  std::array<unsigned, 2> dataWords = {}, flagWords = {};
};

} // namespace lanewise::test::race
