#include "check/Witnesses.h"

#include "abi/Launch.h"
#include "abi/Members.h"
#include "abi/Variables.h"
#include "ir/Builtins.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

/// `16x16`, without the axes at the end whose size is 1.
std::string textOf(const Size3 &size) {
  const size_t axes = size[2] > 1 ? 3 : size[1] > 1 ? 2 : 1;
  return formatv("{0:$[x]}", make_range(size.begin(), size.begin() + axes));
}

std::string groupsOf(const Size3 &groups, const Size3 &local, const RuleContext &context) {
  return formatv("{0} {1}{2} of {3} {4}{5}", volume(groups) == 1 ? "a" : textOf(groups),
                 context.groupWord, volume(groups) == 1 ? "" : "s", textOf(local), context.itemWord,
                 volume(local) == 1 ? "" : "s");
}

std::string objectName(const Value &object, const RuleContext &context) {
  return isa<LoadInst>(object) ? context.map.nameOfMemory(object) : sourceNameOf(object);
}

/// `scene.lights[1].range`, if the front end has described the object's members.
std::optional<std::string> memberAt(const Value &object, uint64_t offset,
                                    const RuleContext &context) {
  const auto *parameter = dyn_cast<Argument>(&object);
  const std::optional<Member> whole = parameter ? membersOf(*parameter) : std::nullopt;
  if (!whole || !isUInt<63>(offset))
    return std::nullopt;
  std::string path = objectName(object, context);
  for (const Member *member = &*whole; !member->parts.empty();) {
    if (member->isArray()) {
      path += "[" + utostr(offset / member->stride) + "]";
      offset %= member->stride;
      member = &member->parts.front();
    } else {
      member = &*max_element(member->parts, [&](const Member &left, const Member &right) {
        return right.offset <= offset && (left.offset < right.offset || left.offset > offset);
      });
      // A block without an instance name is called after its only member.
      if (member->name != path)
        path += "." + member->name;
    }
    offset -= std::min(offset, member->offset);
  }
  return path;
}

std::string nameOf(const witness::Input &input, const RuleContext &context) {
  if (const auto *size = dyn_cast<CallInst>(input.holder))
    return formatv("size {0} of {1}", input.offset * 8 / input.type->getScalarSizeInBits(),
                   objectName(*size->getArgOperand(0), context));
  const std::string holder = objectName(*input.holder, context);
  return memberAt(*input.holder, input.offset, context)
      .value_or(input.offset == 0 ? holder : formatv("byte {0} of {1}", input.offset, holder));
}

} // namespace

std::string nameOf(const witness::WorkItem &item, bool withGroup, const RuleContext &context) {
  const auto list = [](const Size3 &id) { return make_range(id.begin(), id.end()); };
  std::string text = formatv("{0} [{1:$[,]}]", context.itemWord, list(item.local));
  if (withGroup)
    text += formatv(" of {0} [{1:$[,]}]", context.groupWord, list(item.group));
  return text;
}

std::string nameOf(const witness::Location &location, const RuleContext &context) {
  if (const std::optional<std::string> member =
          memberAt(*location.object, location.offset, context))
    return "'" + *member + "'";
  const std::string name = objectName(*location.object, context);
  SmallVector<uint64_t, 2> strides = stridesOf(*location.object);
  if (const auto *argument = dyn_cast<Argument>(location.object))
    if (const std::optional<Signature> signature =
            expectedToOptional(signatureOf(context.function)))
      strides = {signature->parameters[argument->getArgNo()].elementBytes};
  if (name.empty() || isa<LoadInst>(location.object))
    return formatv("byte {0} of {1}", location.offset,
                   name.empty() ? "a buffer" : "'" + name + "'");
  return "'" + elementOf(name, strides, location.offset) + "'";
}

std::string shapeOf(const witness::Outcome &outcome, const RuleContext &context) {
  return groupsOf({1, 1, 1}, outcome.trial.local, context);
}

std::string launchOf(const witness::Outcome &outcome, const RuleContext &context) {
  const witness::Trial &trial = outcome.trial;
  MapVector<uint64_t, std::vector<std::string>> byValue;
  for (const witness::Input &input : outcome.inputs)
    byValue[input.type->isIntegerTy() ? input.value : 1].push_back(nameOf(input, context));
  std::vector<std::string> facts;
  for (const auto &[value, names] : byValue)
    facts.push_back(join(names, " = ") + " = " + utostr(value));
  if (!isCudaKernel(context.function) && usesSubgroups(context.function))
    facts.push_back("subgroups of " + utostr(trial.subgroupSize));
  return "this happens in " + groupsOf(trial.groups, trial.local, context) +
         (facts.empty() ? "" : ", with " + join(facts, ", "));
}

} // namespace lanewise::check
