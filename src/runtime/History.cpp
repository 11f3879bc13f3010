#include "runtime/History.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

using namespace llvm;

namespace lanewise {
namespace {

const link_map *objectAt(const void *address) {
  Dl_info symbol;
  void *object = nullptr;
  return dladdr1(address, &symbol, &object, RTLD_DL_LINKMAP) ? static_cast<link_map *>(object)
                                                             : nullptr;
}

} // namespace

CallChain CallChain::current() {
  std::array<void *, 24> addresses{};
  CallChain chain;
  chain.returnAddresses.assign(addresses.begin(),
                               addresses.begin() + backtrace(addresses.data(), addresses.size()));
  return chain;
}

std::string CallChain::encode() const {
  const link_map *own = objectAt(reinterpret_cast<const void *>(objectAt));
  std::string text;
  for (const void *address : returnAddresses) {
    const link_map *object = objectAt(address);
    SmallString<128> path;
    // The program itself has no name in the loader's list.
    if (object && object != own &&
        !sys::fs::real_path(*object->l_name ? object->l_name : "/proc/self/exe", path))
      text +=
          (utohexstr(reinterpret_cast<uintptr_t>(address) - 1 - object->l_addr) + " " + path + "\n")
              .str();
  }
  return text;
}

} // namespace lanewise
