// RUN: lanewise-nvcc -std=c++17 %s -o %t && timeout 60 %t
#include "Inputs/expect.h"

__global__ void appendDigit(int *number, int digit) { *number = *number * 10 + digit; }

__global__ void setCondition(cudaGraphConditionalHandle handle, const int *number, int limit) {
  cudaGraphSetConditional(handle, *number < limit);
}

static int *number;
static cudaStream_t stream;

// Launches the graph on a zero, and returns the number that it leaves.
static int run(cudaGraphExec_t executable) {
  *number = 0;
  OK(cudaGraphLaunch(executable, stream));
  OK(cudaStreamSynchronize(stream));
  return *number;
}

static int run(cudaGraph_t graph) {
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  const int result = run(executable);
  OK(cudaGraphExecDestroy(executable));
  return result;
}

static cudaGraph_t capture(void (*work)()) {
  cudaGraph_t graph;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  work();
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

template <int digit> static void append() { appendDigit<<<1, 1, 0, stream>>>(number, digit); }

static void built() {
  cudaGraph_t graph, clone;
  OK(cudaGraphCreate(&graph, 0));
  int digit = 3, copied = 0;
  void *arguments[] = {&number, &digit};
  const cudaKernelNodeParams launch = {(void *)appendDigit, 1, 1, 0, arguments, nullptr};
  const cudaMemsetParams fill = {number, 0, 1, 4, 1, 1};
  const cudaHostNodeParams call = {[](void *) { *number = *number * 10 + 2; }, nullptr};
  // The nodes run in the order of the edges, which is not the order in which they were added.
  cudaGraphNode_t kernel, memset, host, child, copy, found;
  OK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
  OK(cudaGraphAddMemsetNode(&memset, graph, nullptr, 0, &fill));
  OK(cudaGraphAddHostNode(&host, graph, &memset, 1, &call));
  OK(cudaGraphAddDependencies(graph, &host, &kernel, 1));
  FAILS(cudaErrorInvalidValue, cudaGraphAddDependencies(graph, &host, &kernel, 1));
  OK(cudaGraphAddChildGraphNode(&child, graph, &kernel, 1, capture(append<4>)));
  OK(cudaGraphAddMemcpyNode1D(&copy, graph, &child, 1, &copied, number, 4, cudaMemcpyDefault));
  digit = 7;
  EXPECT(run(graph) == 1234 && copied == 1234);
  size_t nodes, edges, roots = 1;
  OK(cudaGraphGetNodes(graph, nullptr, &nodes));
  OK(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
  OK(cudaGraphGetRootNodes(graph, &found, &roots));
  EXPECT(nodes == 5 && edges == 4 && found == memset);

  OK(cudaGraphClone(&clone, graph));
  OK(cudaGraphNodeFindInClone(&found, kernel, clone));
  OK(cudaGraphKernelNodeSetParams(found, &launch));
  EXPECT(run(clone) == 1274 && run(graph) == 1234);

  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  FAILS(cudaErrorInvalidValue, cudaGraphExecKernelNodeSetParams(executable, host, &launch));
  OK(cudaGraphNodeSetEnabled(executable, memset, false));
  OK(cudaGraphAddDependencies(graph, &copy, &memset, 1));
  cudaGraphExec_t cyclic;
  FAILS(cudaErrorInvalidValue, cudaGraphInstantiate(&cyclic, graph));
  OK(cudaGraphDestroy(graph));
  FAILS(cudaErrorInvalidValue, cudaGraphDestroyNode(kernel));
  EXPECT(run(executable) == 274);
}

static cudaStream_t side;
static cudaEvent_t event;

static void forkToSide() {
  append<1>();
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamWaitEvent(side, event));
  appendDigit<<<1, 1, 0, side>>>(number, 2);
}

static void captured() {
  *number = 0;
  cudaGraph_t graph = capture([] {
    forkToSide();
    OK(cudaEventRecord(event, side));
    OK(cudaStreamWaitEvent(stream, event));
    append<3>();
  });
  OK(cudaDeviceSynchronize());
  EXPECT(*number == 0 && run(graph) == 123);

  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo outcome;
  OK(cudaGraphInstantiate(&executable, capture([] { append<1>(), append<2>(), append<3>(); })));
  OK(cudaGraphExecUpdate(executable, capture([] { append<4>(), append<5>(), append<6>(); }),
                         &outcome));
  FAILS(cudaErrorGraphExecUpdateFailure,
        cudaGraphExecUpdate(executable, capture(append<1>), &outcome));
  EXPECT(outcome.result == cudaGraphExecUpdateErrorTopologyChanged && run(executable) == 456);

  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  forkToSide();
  FAILS(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(stream, &graph));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  LAUNCH_FAILS(cudaErrorStreamCaptureImplicit, appendDigit<<<1, 1>>>(number, 1));
  FAILS(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(stream));
  FAILS(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(stream, &graph));
  FAILS(cudaErrorStreamCaptureUnsupported,
        cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
}

static void withEvents() {
  cudaGraph_t graph = capture([] {
    append<1>();
    OK(cudaEventRecordWithFlags(event, stream, cudaEventRecordExternal));
  });
  cudaGraphExec_t first, second;
  OK(cudaGraphInstantiate(&first, graph));
  OK(cudaGraphInstantiate(&second, capture([] {
    OK(cudaStreamWaitEvent(stream, event, cudaEventWaitExternal)), append<2>();
  })));
  *number = 0;
  OK(cudaGraphLaunch(first, stream));
  OK(cudaGraphLaunch(second, side));
  OK(cudaStreamSynchronize(side));
  EXPECT(*number == 12);
}

static int *scratch;

static void useScratch() {
  OK(cudaMallocAsync(&scratch, sizeof(int), stream));
  OK(cudaMemsetAsync(scratch, 0, sizeof(int), stream));
  appendDigit<<<1, 1, 0, stream>>>(scratch, 8);
  OK(cudaMemcpyAsync(number, scratch, sizeof(int), cudaMemcpyDefault, stream));
}

static void withMemory() {
  const cudaGraph_t balanced = capture([] { useScratch(), OK(cudaFreeAsync(scratch, stream)); });
  EXPECT(run(balanced) == 8 && run(balanced) == 8);
  OK(cudaGraphDestroy(balanced));
  uint64_t used;
  OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrUsedMemCurrent, &used));
  EXPECT(used == 0);

  const cudaGraph_t leaving = capture(useScratch);
  cudaGraphExec_t executable;
  OK(cudaGraphInstantiate(&executable, leaving));
  EXPECT(run(executable) == 8);
  FAILS(cudaErrorInvalidValue, cudaGraphLaunch(executable, stream));
  OK(cudaFree(scratch));
  EXPECT(run(executable) == 8);
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphInstantiate(&executable, leaving, cudaGraphInstantiateFlagAutoFreeOnLaunch));
  EXPECT(run(executable) == 8 && run(executable) == 8);
}

static void conditional(cudaGraphConditionalNodeType type, int limit, int expected) {
  cudaGraph_t graph;
  OK(cudaGraphCreate(&graph, 0));
  cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
  cudaConditionalNodeParams &condition = parameters.conditional;
  OK(cudaGraphConditionalHandleCreate(&condition.handle, graph, limit != 0,
                                      cudaGraphCondAssignDefault));
  condition.type = type;
  condition.size = type == cudaGraphCondTypeWhile ? 1 : 2;
  cudaGraphNode_t node;
  OK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
  for (unsigned body = 0; body < condition.size; ++body) {
    OK(cudaStreamBeginCaptureToGraph(stream, condition.phGraph_out[body], nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
    appendDigit<<<1, 1, 0, stream>>>(number, body + 1);
    setCondition<<<1, 1, 0, stream>>>(condition.handle, number, limit);
    OK(cudaStreamEndCapture(stream, nullptr));
  }
  EXPECT(run(graph) == expected && run(graph) == expected);
}

int main() {
  OK(cudaMallocManaged(&number, sizeof *number));
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamCreate(&side));
  OK(cudaEventCreate(&event));
  built();
  captured();
  withEvents();
  withMemory();
  conditional(cudaGraphCondTypeWhile, 1000, 1111);
  conditional(cudaGraphCondTypeIf, 1, 1);
  conditional(cudaGraphCondTypeIf, 0, 2);
  conditional(cudaGraphCondTypeSwitch, 1, 2);
  OK(cudaGetLastError());
}
