// A test that needs several threads at once makes them wait for each other, so it hangs if it
// fails.
#include "runtime/Scheduler.h"

#include <gtest/gtest.h>

#include <latch>
#include <random>
#include <sys/wait.h>
#include <thread>

using namespace llvm;
using namespace lanewise;

namespace {

using TaskRef = IntrusiveRefCntPtr<Task>;

/// A scheduler's threads never end, so it lives as long as the process.
template <unsigned Cores> Scheduler &schedulerWith() {
  static Scheduler &scheduler = *new Scheduler(Cores);
  return scheduler;
}

TaskRef submit(Scheduler &scheduler, Stream &stream, std::function<void()> work,
               ArrayRef<Task *> dependencies = {}) {
  struct Call : Task {
    Call(Stream &stream, std::function<void()> work) : Task(&stream), work(std::move(work)) {}
    int perform(bool skip) override {
      if (!skip)
        work();
      return complete;
    }
    std::function<void()> work;
  };
  const TaskRef task = new Call(stream, std::move(work));
  scheduler.submit(*task, dependencies);
  return task;
}

TEST(Scheduler, AThreadThatWaitsRunsItsStreamItself) {
  Scheduler &scheduler = schedulerWith<2>();
  Stream stream(/*isInOrder=*/true, /*isTimed=*/false);
  std::vector<std::thread::id> threads;
  for (int count = 0; count < 3; ++count)
    submit(scheduler, stream, [&] { threads.push_back(std::this_thread::get_id()); });
  scheduler.finish(stream);
  EXPECT_EQ(threads, std::vector(3, std::this_thread::get_id()));
}

TEST(Scheduler, StreamsOverlapWithoutAFlush) {
  Scheduler &scheduler = schedulerWith<2>();
  Stream first(true, false), second(true, false);
  std::latch both(2);
  const TaskRef one = submit(scheduler, first, [&] { both.arrive_and_wait(); });
  const TaskRef other = submit(scheduler, second, [&] { both.arrive_and_wait(); });
  scheduler.finish(first);
  scheduler.finish(second);
  EXPECT_TRUE(one->finished() && other->finished());
}

TEST(Scheduler, TasksThatWaitForEachOtherEndOnOneCore) {
  Scheduler &scheduler = schedulerWith<1>();
  Stream stream(/*isInOrder=*/false, false);
  std::latch all(4);
  for (int count = 0; count < 4; ++count)
    submit(scheduler, stream, [&] { all.arrive_and_wait(); });
  scheduler.finish(stream);
  EXPECT_TRUE(all.try_wait());
}

TEST(Scheduler, AWaitLeavesTasksThatItDoesNotNeedToOtherThreads) {
  Scheduler &scheduler = schedulerWith<2>();
  Stream stream(/*isInOrder=*/false, false);
  const TaskRef gate = new Task(nullptr);
  std::latch started(1), hostIsBack(1);
  submit(scheduler, stream, [&] {
    started.count_down();
    hostIsBack.wait();
  });
  const TaskRef awaited = submit(scheduler, stream, [] {}, gate.get());
  const std::jthread opener([&] {
    started.wait();
    scheduler.signal(*gate, Task::complete);
  });
  scheduler.wait(*awaited);
  EXPECT_EQ(awaited->status, Task::complete);
  hostIsBack.count_down();
  scheduler.finish(stream);
}

TEST(Scheduler, ALongStreamBehindATaskThatWaitsForTheHostDoesNotBlockIt) {
  Scheduler &scheduler = schedulerWith<2>();
  Stream stream(true, false);
  std::latch hostIsDone(1);
  submit(scheduler, stream, [&] { hostIsDone.wait(); });
  int count = 0;
  for (int number = 0; number < 3000; ++number)
    submit(scheduler, stream, [&] { ++count; });
  hostIsDone.count_down();
  scheduler.finish(stream);
  EXPECT_EQ(count, 3000);
}

/// Each task checks that what it depends on has run, through memory that only that order protects.
TEST(Scheduler, RandomGraphsKeepTheirOrder) {
  Scheduler &scheduler = schedulerWith<3>();
  const auto host = [&](unsigned seed) {
    std::mt19937 random(seed);
    Stream streams[] = {{true, false}, {true, true}, {false, false}};
    std::vector<TaskRef> tasks;
    std::vector<int> hasRun(3000);
    std::array<size_t, 3> latest = {};
    for (size_t index = 0; index < hasRun.size(); ++index) {
      const size_t choice = index < 3 ? index : random() % 3;
      std::vector<size_t> before;
      if (index != 0 && random() % 3 == 0)
        before.push_back(random() % index);
      SmallVector<Task *> listed(before.size(), before.empty() ? nullptr : tasks[before[0]].get());
      if (index >= 3 && streams[choice].isInOrder)
        before.push_back(latest[choice]);
      latest[choice] = index;
      const auto work = [&hasRun, index, before] {
        for (const size_t earlier : before)
          EXPECT_EQ(hasRun[earlier], 1);
        ++hasRun[index];
      };
      tasks.push_back(submit(scheduler, streams[choice], work, listed));
      if (const unsigned way = random() % 40; way == 0)
        scheduler.flush();
      else if (way == 1)
        scheduler.wait(*tasks[random() % tasks.size()]);
    }
    for (Stream &stream : streams)
      scheduler.finish(stream);
    EXPECT_EQ(hasRun, std::vector(hasRun.size(), 1));
  };
  const std::jthread second(host, 2), third(host, 3);
  host(1);
}

TEST(Scheduler, InTheChildOfAForkARunningTaskFailsAndTheOthersRun) {
  if (__has_feature(thread_sanitizer))
    GTEST_SKIP() << "ThreadSanitizer does not let such a child start threads";
  Scheduler &scheduler = schedulerWith<2>();
  Stream stream(true, false);
  std::latch started(1), forked(1);
  const TaskRef running = submit(scheduler, stream, [&] {
    started.count_down();
    forked.wait();
  });
  const TaskRef later = submit(scheduler, stream, [] {});
  scheduler.flush();
  started.wait();
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    scheduler.flush();
    while (!later->finished())
      std::this_thread::yield();
    _exit(running->status != Task::interrupted ||
          scheduler.takeFailure(stream) != Task::interrupted);
  }
  forked.count_down();
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  scheduler.finish(stream);
  EXPECT_EQ(running->status, Task::complete);
}

} // namespace
