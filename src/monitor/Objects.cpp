#include "monitor/Objects.h"

#include "monitor/Shadow.h"

#include <sys/uio.h>
#include <unistd.h>

using namespace llvm;

namespace lanewise::monitor {
namespace {

bool holds(const Object &object, uint64_t address) { return address - object.begin < object.size; }

bool isReadable(uint64_t address) {
  char byte = 0;
  const iovec to{&byte, 1}, from{reinterpret_cast<void *>(address), 1};
  return address >= pageBytes &&
         (process_vm_readv(getpid(), &to, 1, &from, 1, 0) == 1 || errno != EFAULT);
}

} // namespace

void Object::describe(Record &record, uint64_t offset) const {
  record.variable = variable;
  record.offset = int64_t(offset);
  record.pointerOffset = int64_t(pointer != 0 ? pointer - begin : 0);
  record.objectBytes = size;
  record.address = begin + offset;
  record.space = kind == Private    ? PrivateSpace
                 : kind == Constant ? ConstantSpace
                 : kind == InLocal  ? LocalSpace
                                    : GlobalSpace;
  if (!allocation)
    return;
  record.origin = allocation->kind == Allocation::Variable ? "'" + allocation->origin + "'"
                                                           : allocation->origin;
  if (const History *history = allocation->history.get()) {
    record.allocatedAt = history->allocatedAt.encode();
    record.freedAt = history->isFreed ? history->freedAt.encode() : "";
  }
}

LaunchObjects::LaunchObjects(const probe::Plan &plan, const Signature &signature,
                             ArrayRef<LaunchArgument> arguments)
    : parameters(arguments.size()), writesAnywhere(plan.writesAnywhere) {
  for (const auto [number, variable] : enumerate(plan.variables)) {
    Object object{{0, variable.bytes, 0},
                  variable.space == PrivateSpace    ? Object::Private
                  : variable.space == ConstantSpace ? Object::Constant
                  : variable.space == LocalSpace    ? Object::InLocal
                                                    : Object::InGlobal};
    object.mayRace = object.kind == Object::InLocal || object.kind == Object::InGlobal;
    if (number < arguments.size() && object.kind == Object::InLocal)
      object.size = arguments[number].localBytes;
    else if (number < arguments.size() && object.kind != Object::Private)
      object = ofArgument(signature.parameters[number], arguments[number]);
    if (object.kind == Object::InLocal)
      object.position =
          std::exchange(localBytes, alignTo(localBytes + object.size, probe::largestAccess));
    if (number < arguments.size() && object.kind == Object::InGlobal && variable.isWritten)
      written.emplace_back(object.begin, object.begin + object.size);
    object.variable = number;
    variables.push_back(std::move(object));
  }
  for (auto [extent, object, argument] : zip(parameters, variables, arguments)) {
    if (object.kind == Object::InGlobal || object.kind == Object::Constant)
      watch(object);
    if (object.kind != Object::InLocal && object.kind != Object::Private)
      object.pointer = argument.address();
    extent = {argument.address() - object.begin, object.size, object.isWatched};
  }
}

Object LaunchObjects::ofArgument(const Parameter &parameter, const LaunchArgument &argument) const {
  // A plain pointer outside every allocation comes with all of memory.
  if (!argument.bytes.data())
    return at(argument.address());
  Object object{{reinterpret_cast<uintptr_t>(argument.bytes.data()), argument.bytes.size(), 0},
                parameter.kind == Parameter::ConstantBuffer ? Object::Constant : Object::InGlobal};
  object.allocation = allocations::findLiveOrFreed(argument.bytes.data());
  return object;
}

void LaunchObjects::watch(Object &object) const {
  const std::optional<Allocation> &allocation = object.allocation;
  // The kernel may also reach a variable by its name.
  object.mayRace = writesAnywhere || (allocation && allocation->kind == Allocation::Variable) ||
                   any_of(written, [&](const auto &range) {
                     return range.first < object.begin + object.size && object.begin < range.second;
                   });
  History *history = allocation ? allocation->history.get() : nullptr;
  if (history && history->unset && history->unset->anyUnset()) {
    object.unset = &*history->unset;
    object.firstUnset = object.begin - reinterpret_cast<uintptr_t>(allocation->bytes.data());
  }
  object.isWatched = object.mayRace || object.unset || object.isFreed() ||
                     (allocation && allocation->kind == Allocation::Heap);
}

Object LaunchObjects::at(uint64_t address) const {
  const auto *pointer = reinterpret_cast<const std::byte *>(address);
  std::optional<Allocation> allocation = allocations::findLiveOrFreed(pointer);
  if (!allocation && address != 0)
    allocation = allocations::findLiveOrFreed(pointer - 1);
  if (!allocation)
    return !allocations::isReserved(pointer) && isReadable(address)
               ? Object{{0, uint64_t(INT64_MAX), 0}, Object::Host}
               : Object();
  Object object{
      {reinterpret_cast<uintptr_t>(allocation->bytes.data()), allocation->bytes.size(), 0},
      Object::InGlobal};
  object.allocation = std::move(allocation);
  watch(object);
  return object;
}

Objects::Objects(const LaunchObjects &launch) : launch(launch), variables(launch.variables) {
  for (Object &object : variables)
    if (object.kind == Object::InLocal) {
      object.isWatched = true;
      object.unset = &unsetLocal.emplace_back(object.size, /*isShared=*/false);
    }
}

void Objects::start() {
  for (UnsetBytes &unset : unsetLocal)
    unset.unsetAll();
}

void Objects::place(uint32_t variable, uint64_t address) {
  Object &object = variables[variable];
  if (object.begin == 0)
    placed.push_back(&object);
  object.begin = address;
  object.isWatched = true;
}

const Object &Objects::find(uint64_t address) {
  if (holds(*recent, address))
    return *recent;
  const Object *ending = nullptr;
  for (const Object *object : placed)
    if (holds(*object, address))
      return *object;
    else if (address == object->begin + object->size)
      ending = object;
  if (ending)
    return *ending;
  if (const auto known = found.lower_bound(address);
      known != found.end() && holds(known->second, address))
    return *(recent = &known->second);
  if (hostPages.contains(address / pageBytes) &&
      !allocations::find(reinterpret_cast<void *>(address)))
    return host;
  Object object = launch.at(address);
  if (object.kind == Object::Host)
    hostPages.insert(address / pageBytes);
  if (object.kind != Object::InGlobal)
    return object.kind == Object::Host ? host : nothing;
  return *(recent = &found.try_emplace(object.begin, std::move(object)).first->second);
}

} // namespace lanewise::monitor
