// A test that needs several threads at once makes them wait for each other, so it hangs if it
// fails.
#include "runtime/ThreadPool.h"

#include "runtime/ThreadScratch.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <latch>
#include <set>
#include <sys/wait.h>
#include <thread>

using namespace lanewise;

namespace {

TEST(ThreadPool, EveryThreadJoinsAJobWithItsOwnScratchMemory) {
  ThreadPool pool(4, ThreadPool::Plain);
  std::latch all(4);
  std::mutex mutex;
  std::set<void *> blocks;
  pool.run(
      [&] {
        const ThreadScratch scratch(100);
        all.arrive_and_wait();
        const std::scoped_lock lock(mutex);
        blocks.insert(scratch.start);
      },
      8);
  EXPECT_EQ(blocks.size(), 4U);
}

TEST(ThreadPool, AJobGetsNoMoreHelpersThanItAsksFor) {
  ThreadPool pool(6, ThreadPool::Plain);
  for (int round = 0; round < 20; ++round) {
    std::latch two(2);
    std::atomic<int> calls = 0;
    pool.run(
        [&] {
          if (++calls <= 2)
            two.arrive_and_wait();
          std::this_thread::sleep_for(std::chrono::microseconds(200));
        },
        1);
    EXPECT_EQ(calls, 2);
  }
}

TEST(ThreadPool, TwoJobsHaveHelpersAtOnce) {
  ThreadPool pool(4, ThreadPool::Plain);
  std::latch all(4);
  const auto launch = [&] { pool.run([&] { all.arrive_and_wait(); }, 1); };
  const std::jthread other(launch);
  launch();
  EXPECT_TRUE(all.try_wait());
}

TEST(ThreadPool, ManyCallersEachGetAllTheirWorkDoneOnce) {
  ThreadPool pool(3, ThreadPool::Plain);
  std::array<std::jthread, 20> callers;
  for (std::jthread &caller : callers)
    caller = std::jthread([&] {
      for (int round = 0; round < 200; ++round) {
        std::array<int, 50> done{};
        std::atomic<size_t> next = 0;
        pool.run(
            [&] {
              for (size_t piece = next++; piece < done.size(); piece = next++)
                ++done[piece];
            },
            2);
        EXPECT_EQ(std::ranges::count(done, 1), 50);
      }
    });
}

TEST(ThreadPool, HasWorkersAgainInTheChildOfAFork) {
  if (__has_feature(thread_sanitizer))
    GTEST_SKIP() << "ThreadSanitizer does not let such a child start threads";
  ThreadPool pool(3, ThreadPool::Plain);
  const auto meet = [&] {
    std::latch all(3);
    pool.run([&] { all.arrive_and_wait(); }, 2);
  };
  meet();
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    meet();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

} // namespace
