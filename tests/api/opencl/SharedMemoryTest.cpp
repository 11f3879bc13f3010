// Shared virtual memory.
#include "Host.h"

#include <atomic>

namespace host {
namespace {

struct SharedMemory : HostTest {
  ~SharedMemory() override { clSVMFree(context, numbers); }

  int *numbers = static_cast<int *>(
      clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 256, 0));
};

TEST_F(SharedMemory, AKernelFollowsTheHostsPointers) {
  struct Node {
    const Node *next;
    int value;
  };
  const Node last{nullptr, 30};
  const auto first = std::make_unique<Node>(&last, 12);
  const Owned sum = kernel("typedef struct Node { global struct Node *next; int value; } Node;"
                           "kernel void k(global int *x, global Node *node) {"
                           "  for (*x = 0; node; node = node->next) *x += node->value; }");
  EXPECT_OK(clSetKernelArgSVMPointer(sum, 1, first.get()));
  EXPECT_THAT(run(sum, 1), Each(42));
}

// Each launch passes pointers whose accesses overlap, although a pointer lies past the other's end.
TEST_F(SharedMemory, PointersIntoOneAllocationOrIntoNoneMayOverlap) {
  const Owned k = kernel("kernel void k(global int *a, global int *b, int n) {"
                         "  for (int i = 0; i < n; ++i) a[0] += b[-40]; }");
  std::array<int, 64> plain{};
  for (int *start : {numbers, plain.data()}) {
    *start = 1;
    EXPECT_OK(clSetKernelArgSVMPointer(k, 0, start));
    EXPECT_OK(clSetKernelArgSVMPointer(k, 1, start + 40));
    setArgument(k, 2, 10);
    EXPECT_OK(launch(k, 1));
    EXPECT_OK(clFinish(queue));
    EXPECT_EQ(*start, 1024);
  }
}

TEST_F(SharedMemory, TheHostAndARunningKernelTakeTurnsThroughAtomics) {
  const Owned echo = kernel(R"(kernel void k(global atomic_int *turn) {
    for (int odd = 1; odd < 20; odd += 2) {
      while (atomic_load_explicit(turn, memory_order_acquire, memory_scope_all_svm_devices) != odd) {}
      atomic_fetch_add(turn, 1);
    } })",
                            "-cl-std=CL3.0");
  const std::atomic_ref turn(*numbers);
  turn = 0;
  EXPECT_OK(clSetKernelArgSVMPointer(echo, 0, numbers));
  EXPECT_OK(launch(echo, 1));
  EXPECT_OK(clFlush(queue));
  for (int even = 0; even < 20; even += 2) {
    while (turn != even) {
    }
    ++turn;
  }
  EXPECT_OK(clFinish(queue));
  EXPECT_EQ(turn, 20);
}

TEST_F(SharedMemory, IsFilledCopiedAndMappedWithinItsBounds) {
  const int seven = 7;
  std::array<int, 64> copy{};
  EXPECT_OK(clEnqueueSVMMemFill(queue, numbers, &seven, 4, 256, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueSVMMemcpy(queue, false, copy.data(), numbers, 256, 0, nullptr, nullptr));
  EXPECT_OK(clEnqueueSVMMap(queue, true, CL_MAP_READ, numbers, 256, 0, nullptr, nullptr));
  EXPECT_THAT(copy, Each(7));
  EXPECT_OK(clEnqueueSVMUnmap(queue, numbers, 0, nullptr, nullptr));
  EXPECT_EQ(clEnqueueSVMMemFill(queue, numbers + 1, &seven, 4, 256, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(clEnqueueSVMMemcpy(queue, true, numbers, numbers + 1, 8, 0, nullptr, nullptr),
            CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0), nullptr);
  EXPECT_EQ(clSVMAlloc(context, 0, 4, 3), nullptr);
  EXPECT_OK(clFinish(queue));
}

TEST_F(SharedMemory, CarriesBuffersUntilItIsFreed) {
  void *start = clSVMAlloc(context, 0, 64, 0);
  const Owned onIt = make(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 64, start);
  EXPECT_TRUE(info<cl_bool>(clGetMemObjectInfo, onIt, CL_MEM_USES_SVM_POINTER));
  EXPECT_EQ(refusal(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 65, start),
            CL_INVALID_BUFFER_SIZE);
  EXPECT_OK(clEnqueueSVMFree(queue, 1, &start, nullptr, nullptr, 0, nullptr, nullptr));
  EXPECT_OK(clFinish(queue));
  EXPECT_FALSE(info<cl_bool>(clGetMemObjectInfo, onIt, CL_MEM_USES_SVM_POINTER));
}

} // namespace
} // namespace host
