#include "runtime/Fork.h"

#include <llvm/ADT/iterator_range.h>
#include <llvm/ADT/simple_ilist.h>

#include <pthread.h>
#include <thread>

namespace lanewise {
namespace {

/// A fork is the writer. It has priority, or threads that compile by turns could hold it off.
pthread_rwlock_t delays = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

class AllMutexes {
public:
  /// Never destroyed, as the host may release objects from its own static destructors.
  static AllMutexes &get() {
    static AllMutexes &instance = *new AllMutexes;
    return instance;
  }

  std::mutex mutex;
  llvm::simple_ilist<ForkSafeMutex> list;

private:
  AllMutexes() {
    pthread_atfork([] { get().prepare(); }, [] { get().inParent(); }, [] { get().inChild(); });
  }

  /// The locks have no common order, so this takes all of them or none.
  void prepare() {
    for (;; std::this_thread::yield()) {
      pthread_rwlock_wrlock(&delays);
      mutex.lock();
      auto next = list.begin();
      while (next != list.end() && next->try_lock())
        ++next;
      if (next == list.end())
        return;
      unlockBefore(next);
      pthread_rwlock_unlock(&delays);
    }
  }

  void inParent() {
    unlockBefore(list.end());
    pthread_rwlock_unlock(&delays);
  }

  void inChild() {
    for (const ForkSafeMutex &each : list)
      if (each.inChild)
        each.inChild();
    unlockBefore(list.end());
    // The lock knows its writer by an id that the child's thread does not have.
    delays = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
  }

  void unlockBefore(llvm::simple_ilist<ForkSafeMutex>::iterator end) {
    for (ForkSafeMutex &each : llvm::make_range(list.begin(), end))
      each.unlock();
    mutex.unlock();
  }
};

} // namespace

ForkSafeMutex::ForkSafeMutex(std::function<void()> inChild) : inChild(std::move(inChild)) {
  AllMutexes &all = AllMutexes::get();
  const std::scoped_lock lock(all.mutex);
  all.list.push_back(*this);
}

ForkSafeMutex::~ForkSafeMutex() {
  AllMutexes &all = AllMutexes::get();
  const std::scoped_lock lock(all.mutex);
  all.list.remove(*this);
}

ForkDelay::ForkDelay() {
  AllMutexes::get();
  pthread_rwlock_rdlock(&delays);
}

ForkDelay::~ForkDelay() { pthread_rwlock_unlock(&delays); }

} // namespace lanewise
