// RUN: lanewise-nvcc -std=c++17 %s -o %t -lpthread && timeout 60 %t
#include "Inputs/expect.h"

#include <thread>
#include <vector>

// Tells the host that it runs, and waits for an answer.
__global__ void handshake(volatile int *flags) {
  flags[0] = 1;
  while (flags[1] == 0) {
  }
}

__global__ void appendDigit(int *number, int digit) { *number = *number * 10 + digit; }
__global__ void increment(int *number) { ++*number; }

// Holds up a stream until it is opened.
class Gate {
public:
  explicit Gate(cudaStream_t stream) {
    OK(cudaHostAlloc(&flags, 2 * sizeof(int), cudaHostAllocMapped));
    flags[0] = flags[1] = 0;
    handshake<<<1, 1, 0, stream>>>(flags);
    // The kernel must start although the host makes no further call.
    while (flags[0] == 0)
      std::this_thread::yield();
  }
  void open() { flags[1] = 1; }

private:
  volatile int *flags;
};

static int *newNumber() {
  int *number;
  OK(cudaMallocManaged(&number, sizeof *number));
  *number = 0;
  return number;
}

static void legacyStream() {
  cudaStream_t blocking, other, independent;
  OK(cudaStreamCreate(&blocking));
  OK(cudaStreamCreate(&other));
  OK(cudaStreamCreateWithPriority(&independent, cudaStreamNonBlocking, -100));
  int *ordered = newNumber(), *apart = newNumber(), priority, greatest;
  OK(cudaStreamGetPriority(independent, &priority));
  OK(cudaDeviceGetStreamPriorityRange(nullptr, &greatest));
  EXPECT(priority == greatest && priority < 0);

  Gate gate(blocking);
  appendDigit<<<1, 1, 0, blocking>>>(ordered, 1);
  appendDigit<<<1, 1>>>(ordered, 2);
  appendDigit<<<1, 1, 0, other>>>(ordered, 3);
  appendDigit<<<1, 1, 0, independent>>>(apart, 4);
  OK(cudaStreamSynchronize(independent));
  EXPECT(*apart == 4 && *ordered == 0 && cudaStreamQuery(other) == cudaErrorNotReady);
  OK(cudaGetLastError());
  // A destroyed stream finishes its work.
  OK(cudaStreamDestroy(other));
  FAILS(cudaErrorInvalidResourceHandle, cudaStreamQuery(other));
  gate.open();
  OK(cudaStreamSynchronize(nullptr));
  EXPECT(*ordered == 123);
  OK(cudaStreamQuery(blocking));
}

static void events(cudaStream_t first, cudaStream_t second) {
  cudaEvent_t start, end, untimed;
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaEventCreate(&untimed, cudaEventDisableTiming));
  float milliseconds = 0;
  OK(cudaEventQuery(end));
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, end));

  int *number = newNumber();
  OK(cudaEventRecord(start, first));
  Gate gate(first);
  appendDigit<<<1, 1, 0, first>>>(number, 1);
  OK(cudaEventRecord(untimed, first));
  OK(cudaStreamWaitEvent(second, untimed));
  OK(cudaEventDestroy(untimed));
  appendDigit<<<1, 1, 0, second>>>(number, 2);
  OK(cudaEventRecord(end, second));
  EXPECT(cudaEventQuery(end) == cudaErrorNotReady);
  EXPECT(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorNotReady);
  std::this_thread::sleep_for(std::chrono::milliseconds(3));
  gate.open();
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT(*number == 12 && milliseconds >= 3);
}

// The program may change pageable memory, or read it, as soon as an asynchronous copy returns.
static void pageableCopies(cudaStream_t stream) {
  int *device, value = 5, back = 0;
  OK(cudaMalloc(&device, sizeof *device));
  Gate gate(stream);
  OK(cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice, stream));
  value = 6;
  appendDigit<<<1, 1, 0, stream>>>(device, 7);
  gate.open();
  OK(cudaMemcpyAsync(&back, device, sizeof back, cudaMemcpyDeviceToHost, stream));
  EXPECT(back == 57);
}

static void hostFunctions(cudaStream_t stream) {
  int *number = newNumber();
  appendDigit<<<1, 1, 0, stream>>>(number, 1);
  const cudaHostFn_t function = [](void *data) {
    *(int *)data = *(int *)data * 10 + 2;
    EXPECT(cudaDeviceSynchronize() == cudaErrorNotPermitted);
  };
  OK(cudaLaunchHostFunc(stream, function, number));
  const cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t status, void *data) {
    OK(status);
    *(int *)data = *(int *)data * 10 + 3;
  };
  OK(cudaStreamAddCallback(stream, callback, number, 0));
  appendDigit<<<1, 1, 0, stream>>>(number, 4);
  OK(cudaStreamSynchronize(stream));
  EXPECT(*number == 1234);
}

static void threads() {
  std::vector<std::thread> all;
  FAILS(cudaErrorInvalidDevice, cudaSetDevice(1));
  cudaSetDevice(1);
  for (const cudaStream_t stream : {cudaStreamPerThread, cudaStreamPerThread, cudaStreamLegacy})
    all.emplace_back([stream] {
      int *number = newNumber();
      for (int round = 1; round <= 3000; ++round) {
        increment<<<1, 1, 0, stream>>>(number);
        if (round % 1500 == 0 || round < 100) {
          OK(cudaStreamSynchronize(stream));
          EXPECT(*number == round);
        }
      }
      OK(cudaFree(number));
      // Each thread has its own last error.
      OK(cudaGetLastError());
    });
  for (std::thread &thread : all)
    thread.join();
  EXPECT(cudaGetLastError() == cudaErrorInvalidDevice);
}

int main() {
  legacyStream();
  cudaStream_t first, second;
  OK(cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  events(first, second);
  pageableCopies(first);
  hostFunctions(first);
  threads();
}
