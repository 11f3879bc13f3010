// The calls that add or change a node of one type. Each forwards to the one that takes any type.
#include "api/cuda/Transfers.h"

namespace lanewise::cuda {
namespace {

/// The general parameters, as a temporary that a call can take the address of.
class General {
public:
  template <class T>
  General(cudaGraphNodeType type, T cudaGraphNodeParams::*member, const T *value) : isValid(value) {
    parameters.type = type;
    if (value)
      std::construct_at(&(parameters.*member), *value);
  }
  template <class T>
  General(cudaGraphNodeType type, T cudaGraphNodeParams::*member,
          const std::type_identity_t<T> &value)
      : General(type, member, &value) {}

  explicit General(const cudaKernelNodeParams *launch)
      : General(cudaGraphNodeTypeKernel, &cudaGraphNodeParams::kernel, launch) {}
  explicit General(const cudaMemsetParams *fill)
      : General(cudaGraphNodeTypeMemset, &cudaGraphNodeParams::memset, fill) {}
  explicit General(const cudaHostNodeParams *call)
      : General(cudaGraphNodeTypeHost, &cudaGraphNodeParams::host, call) {}
  explicit General(const cudaMemcpy3DParms &copy)
      : General(cudaGraphNodeTypeMemcpy, &cudaGraphNodeParams::memcpy, {0, {}, copy}) {}
  explicit General(const cudaMemcpy3DParms *copy) : General(copy ? *copy : cudaMemcpy3DParms()) {
    isValid = copy;
  }

  /// Null if the typed ones were.
  cudaGraphNodeParams *get() { return isValid ? &parameters : nullptr; }

private:
  cudaGraphNodeParams parameters = {};
  bool isValid;
};

} // namespace

#define NEW_NODE                                                                                   \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *dependencies, size_t count
#define ADD(general) cudaGraphAddNode(node, graph, dependencies, count, general)
/// For the types that have all three calls.
#define TYPED_CALLS(Type, Parameters)                                                              \
  cudaError_t cudaGraphAdd##Type##Node(NEW_NODE, const Parameters *typed) {                        \
    return ADD(General(typed).get());                                                              \
  }                                                                                                \
  cudaError_t cudaGraph##Type##NodeSetParams(cudaGraphNode_t node, const Parameters *typed) {      \
    return cudaGraphNodeSetParams(node, General(typed).get());                                     \
  }                                                                                                \
  cudaError_t cudaGraphExec##Type##NodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node, \
                                                 const Parameters *typed) {                        \
    return cudaGraphExecNodeSetParams(executable, node, General(typed).get());                     \
  }

extern "C" {

TYPED_CALLS(Kernel, cudaKernelNodeParams)
TYPED_CALLS(Memcpy, cudaMemcpy3DParms)
TYPED_CALLS(Memset, cudaMemsetParams)
TYPED_CALLS(Host, cudaHostNodeParams)

cudaError_t cudaGraphAddMemcpyNode1D(NEW_NODE, void *to, const void *from, size_t bytes,
                                     cudaMemcpyKind kind) {
  return ADD(General(copyOfBytes(to, from, bytes, kind)).get());
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *to, const void *from,
                                           size_t bytes, cudaMemcpyKind kind) {
  return cudaGraphNodeSetParams(node, General(copyOfBytes(to, from, bytes, kind)).get());
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void *to, const void *from, size_t bytes,
                                               cudaMemcpyKind kind) {
  return cudaGraphExecNodeSetParams(executable, node,
                                    General(copyOfBytes(to, from, bytes, kind)).get());
}

cudaError_t cudaGraphAddEmptyNode(NEW_NODE) {
  cudaGraphNodeParams general = {};
  general.type = cudaGraphNodeTypeEmpty;
  return ADD(&general);
}

cudaError_t cudaGraphAddChildGraphNode(NEW_NODE, cudaGraph_t child) {
  return ADD(General(cudaGraphNodeTypeGraph, &cudaGraphNodeParams::graph, {child}).get());
}

cudaError_t cudaGraphAddEventRecordNode(NEW_NODE, cudaEvent_t event) {
  return ADD(
      General(cudaGraphNodeTypeEventRecord, &cudaGraphNodeParams::eventRecord, {event}).get());
}

cudaError_t cudaGraphAddEventWaitNode(NEW_NODE, cudaEvent_t event) {
  return ADD(General(cudaGraphNodeTypeWaitEvent, &cudaGraphNodeParams::eventWait, {event}).get());
}

cudaError_t cudaGraphAddMemFreeNode(NEW_NODE, void *pointer) {
  return ADD(General(cudaGraphNodeTypeMemFree, &cudaGraphNodeParams::free, {pointer}).get());
}

cudaError_t cudaGraphAddMemAllocNode(NEW_NODE, cudaMemAllocNodeParams *allocation) {
  General general(cudaGraphNodeTypeMemAlloc, &cudaGraphNodeParams::alloc, allocation);
  const cudaError_t error = ADD(general.get());
  return error ? error : answer(&allocation->dptr, general.get()->alloc.dptr);
}

} // extern "C"
} // namespace lanewise::cuda
