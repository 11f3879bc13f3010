// Tells from a subgroup's atomic and volatile reads when it is probably waiting for somebody.
#pragma once

#include <llvm/ADT/APInt.h>

#include <map>

namespace lanewise::interp {

class PollHistory {
public:
  void note(unsigned lane, uint64_t address, const llvm::APInt &value);
  /// Whether others should run before a loop goes on. If so, the next turn begins.
  bool endsTurn();

private:
  /// The hash of what each lane last read at each address.
  std::map<std::pair<unsigned, uint64_t>, size_t> seen;
  /// For each lane, its reads since the last one that gave something new.
  std::map<unsigned, unsigned> repeats;
  bool isStale = false;
  unsigned reads = 0;
};

} // namespace lanewise::interp
