// What a tool does with the probes of a launch.
#pragma once

#include "monitor/Journal.h"
#include "runtime/FaultCatcher.h"

namespace lanewise::monitor {

struct LaunchDescription {
  const probe::Plan &plan;
  Journal &journal;
  /// It has its local size. The arguments lack the channel.
  const NDRange &range;
  const Signature &signature;
  llvm::ArrayRef<LaunchArgument> arguments;

  Size3 groups() const;
};

/// The operands of one call of a probe.
class Operands {
public:
  Operands(const probe::Channel &channel, uint32_t wide) : channel(channel), wide(wide) {}

  bool varies(unsigned operand) const { return (wide >> operand & 1) != 0; }
  const uint64_t *at(unsigned operand, unsigned lane) const {
    return &channel.operands[operand][varies(operand) ? lane : 0];
  }
  uint64_t operator()(unsigned operand, unsigned lane) const { return *at(operand, lane); }
  /// Removes the lanes that have the same operand as the first, and returns them.
  uint64_t takeAlike(unsigned operand, uint64_t &lanes) const;

private:
  const probe::Channel &channel;
  uint32_t wide;
};

/// Observes one work-group at a time, on any thread.
class GroupObserver : public probe::Channel {
public:
  virtual ~GroupObserver() = default;

  /// `size` is less than the launch's local size in a partial group.
  virtual void start(const Size3 & /*group*/, const Size3 & /*size*/) {}
  virtual void finish() {}
  /// The launch has ended. If `isStuck`, it has failed without a fault and with this group running.
  virtual void flush(bool isStuck) = 0;
};

class LaunchObserver {
public:
  virtual ~LaunchObserver() = default;

  virtual std::unique_ptr<GroupObserver> makeGroupObserver() = 0;
  /// Comes after all group observers have been flushed.
  virtual void finish(const std::optional<Fault> & /*fault*/) {}
};

std::unique_ptr<LaunchObserver> sanitize(const LaunchDescription &launch);
std::unique_ptr<LaunchObserver> profile(const LaunchDescription &launch);

} // namespace lanewise::monitor
