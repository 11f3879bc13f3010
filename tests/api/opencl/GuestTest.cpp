// The driver in a process that is not its own: threads, modes, stacks, memory and other drivers.
#include "Host.h"

#include <cfenv>
#include <csignal>
#include <fstream>
#include <malloc.h>
#include <random>
#include <sys/wait.h>
#include <thread>

namespace host {
namespace {

using Guest = HostTest;
using namespace std::chrono_literals;

TEST_F(Guest, KernelsAndTheHostKeepTheirOwnRounding) {
  std::fesetround(FE_UPWARD);
  const Owned sum = kernel("kernel void k(global int *x, float y) {"
                           "  x[get_global_id(0)] = 1 + y == 1 && cos(1e-5f) == 1; }");
  setArgument(sum, 1, 1e-20F);
  EXPECT_THAT(run(sum, 1 << 16), Each(1));
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

TEST_F(Guest, InstallsNoSignalHandler) {
  const auto handlers = [] {
    std::vector<void (*)(int)> all;
    for (int number = 1; number < 32; ++number)
      if (struct sigaction action; sigaction(number, nullptr, &action) == 0)
        all.push_back(action.sa_handler);
    return all;
  };
  const auto before = handlers();
  EXPECT_THAT(run(kernel("kernel void k(global int *x) { x[0] = 1 / x[0] * 0 + 9; }"), 1), Each(9));
  EXPECT_EQ(handlers(), before);
  struct sigaction interrupt;
  sigaction(SIGINT, nullptr, &interrupt);
  EXPECT_TRUE(interrupt.sa_handler == SIG_DFL || interrupt.sa_handler == SIG_IGN);
}

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr bool isSanitized = true;
#else
constexpr bool isSanitized = false;
#endif

TEST_F(Guest, ChildrenOfForkBuildAndLaunchWhileTheParentDoes) {
  if (isSanitized)
    GTEST_SKIP() << "a sanitizer's own locks may be held in the child";
  const Owned nine = kernel("kernel void k(global int *x) { x[get_global_id(0)] = 9; }");
  const auto buildAndRun = [](const Host &host, int number) {
    const Owned own = host.kernel("kernel void k(global int *x) { x[get_global_id(0)] = N; }",
                                  "-DN=" + std::to_string(number));
    EXPECT_THAT(host.run(own, 1 << 16), Each(number));
  };
  const std::jthread busy([&](const std::stop_token &stop) {
    for (int number = 0; !stop.stop_requested(); ++number)
      buildAndRun(Host(), number % 4);
  });
  for (int number = 0; number < 20; ++number) {
    EXPECT_THAT(run(nine, 1 << 16), Each(9));
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      EXPECT_THAT(run(nine, 1 << 16), Each(9));
      buildAndRun(*this, 100 + number);
      _exit(HasFailure());
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0);
  }
}

TEST_F(Guest, LargePrivateArraysNeedNoStackOfTheHost) {
  const auto work = [](void *self) -> void * {
    const Host &host = *static_cast<Host *>(self);
    const Owned arrays = host.kernel(R"(kernel void k(global int *x) {
      int large[1000000], small[1000];
      const int id = get_global_id(0), zero = x[id];
      for (int i = 0; i < 1000000; ++i) large[i + zero] = small[i % 1000 + zero] = i + id;
      x[id] = large[999999 + zero] - small[zero]; })");
    EXPECT_THAT(host.run(arrays, 64, 16), Each(999));
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 48 << 10);
  pthread_t thread;
  ASSERT_EQ(pthread_create(&thread, &attributes, work, static_cast<Host *>(this)), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST_F(Guest, ItsThreadsSleepWhenIdle) {
  EXPECT_THAT(run(kernel("kernel void k(global int *x) { x[get_global_id(0)] = 1; }"), 4096),
              Each(1));
  const auto awake = [] {
    int count = 0;
    for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string line;
      std::getline(std::ifstream(task.path() / "stat"), line);
      count += line.find(") R") != std::string::npos;
    }
    return count;
  };
  for (int tries = 0; tries < 1000 && awake() > 1; ++tries)
    std::this_thread::sleep_for(10ms);
  EXPECT_EQ(awake(), 1);
}

/// Each thread builds and launches on its own queue and on a shared one, and waits in every way.
void stress(const Host &shared, unsigned seed, std::chrono::steady_clock::time_point end) {
  std::mt19937 random(seed);
  const Host own;
  for (int round = 0; round < 4 || std::chrono::steady_clock::now() < end; ++round) {
    const Host &host = round % 2 ? shared : own;
    // Threads often build the same source, so they meet in the cache.
    const int step = 1 + random() % (4 + round);
    const Owned add = host.kernel("kernel void k(global int *x) { x[get_global_id(0)] += N; }",
                                  "-DN=" + std::to_string(step));
    const Owned numbers = host.buffer(std::vector<int>(1024));
    setArgument(add, 0, numbers);
    for (int launches = 0; launches < 50; ++launches) {
      const size_t size = 1024;
      Owned<cl_event> event;
      EXPECT_OK(clEnqueueNDRangeKernel(host.queue, add, 1, nullptr, &size, nullptr, 0, nullptr,
                                       event.address()));
      const auto check = [](cl_event done, cl_int, void *) { EXPECT_OK(statusOf(done)); };
      if (const unsigned way = random() % 8; way < 4)
        EXPECT_OK(way == 0   ? clFlush(host.queue)
                  : way == 1 ? clFinish(host.queue)
                  : way == 2 ? clWaitForEvents(1, event.address())
                             : clSetEventCallback(event, CL_COMPLETE, check, nullptr));
    }
    EXPECT_THAT(host.read(numbers), Each(50 * step));
  }
}

TEST_F(Guest, EightThreadsBuildAndLaunchAtOnce) {
  const char *seconds = std::getenv("STRESS_SECONDS");
  const auto end = std::chrono::steady_clock::now() + 1s * std::stoi(seconds ? seconds : "0");
  const Owned program = fromSource(addSource);
  EXPECT_OK(build(program));
  std::array<std::jthread, 8> threads;
  for (unsigned number = 0; number < threads.size(); ++number)
    threads[number] = std::jthread([&, number] {
      // All threads ask one program for code at once.
      const Owned add = make(clCreateKernel, program, "add");
      setArgument(add, 1, 3);
      EXPECT_THAT(run(add, 64, 1 << number % 3), Each(3));
      stress(*this, number, end);
    });
}

/// What the heap holds, and the count of mappings, among which is all loaded code.
std::pair<int64_t, int64_t> footprint() {
  const struct mallinfo2 heap = mallinfo2();
  return {heap.uordblks + heap.hblkhd, std::ranges::count(readFile("/proc/self/maps"), '\n')};
}

/// The first tenth of the steps warms up. A leak of 32 bytes a step fails.
void expectFlat(int steps, const std::function<void(int)> &step) {
  if (isSanitized)
    GTEST_SKIP() << "a sanitizer replaces the heap";
  std::pair<int64_t, int64_t> before;
  for (int number = -steps / 10; number < steps; ++number) {
    if (number == 0)
      before = footprint();
    step(number);
  }
  const auto [bytes, mappings] = footprint();
  testing::Test::RecordProperty("growth", bytes - before.first);
  EXPECT_LT(bytes - before.first, std::min(32 * steps, 1 << 20));
  EXPECT_LT(mappings - before.second, 10);
}

TEST_F(Guest, MemoryIsFlatOver100000LaunchesWithoutAWait) {
  const Owned add = kernel(addSource);
  const Owned numbers = buffer(std::vector<int>(16));
  setArgument(add, 0, numbers);
  setArgument(add, 1, 1);
  int launches = 0;
  expectFlat(100'000, [&](int) {
    EXPECT_OK(launch(add, 16));
    ++launches;
  });
  EXPECT_THAT(read(numbers), Each(launches));
}

TEST_F(Guest, MemoryIsFlatOver1000Builds) {
  // One build in ten is of new source, and the others come from the cache.
  expectFlat(1000, [&](int number) {
    const Owned k = kernel("global int n = N; kernel void k(global int *x) { *x = n++; }",
                           "-cl-std=CL3.0 -DN=" + std::to_string(number / 10));
    EXPECT_THAT(run(k, 1), Each(number / 10));
  });
}

void buildAndRunInANewContext() {
  static int value = 0;
  const Host host;
  const std::string source =
      "kernel void k(global int *x) { *x = sqrt(*x + 9.f) + " + std::to_string(++value) + "; }";
  if (host.run(host.kernel(source), 1) != std::vector{3 + value})
    _exit(1);
}

// The handler is older than the driver, so it runs after any destructor of the driver's would.
TEST(Exit, AHandlerOfTheHostMayStillBuildAndLaunch) {
  EXPECT_EXIT((std::atexit(buildAndRunInANewContext), buildAndRunInANewContext(), std::exit(0)),
              testing::ExitedWithCode(0), "");
}

void runBesidePocl() {
  writeFile(scratchFolder() / "vendors/pocl.icd", readFile("/etc/OpenCL/vendors/pocl.icd"));
  setenv("POCL_CACHE_DIR", (scratchFolder() / "pocl").c_str(), 1);
  const Host ours;
  const Host pocl("Portable");
  int value = 0;
  for (const Host *host : {&ours, &pocl, &ours}) {
    const std::string source =
        "kernel void k(global int *x) { *x = " + std::to_string(++value) + "; }";
    EXPECT_THAT(host->run(host->kernel(source), 1), Each(value));
  }
  EXPECT_EQ(
      clEnqueueReadBuffer(ours.queue, pocl.buffer({1}), true, 0, 4, &value, 0, nullptr, nullptr),
      CL_INVALID_MEM_OBJECT);
}

// The loader reads its folder once, so this needs a new process.
TEST(Neighbours, PoclAndLanewiseBuildAndRunInOneProcess) {
  if (isSanitized)
    GTEST_SKIP() << "a sanitizer would report on PoCL";
  EXPECT_EXIT((runBesidePocl(), std::exit(HasFailure())), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace host
