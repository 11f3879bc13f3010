// The server's handle on its worker, which ends with it.
#pragma once

#include "tools/lsp/Channel.h"

#include <sys/types.h>

namespace lanewise::lsp {

class WorkerProcess {
public:
  /// If the process cannot be started, its channel is closed.
  explicit WorkerProcess(const std::string &build);
  ~WorkerProcess();
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;

  uint64_t residentBytes() const;

  Channel channel{-1};
  /// The revision of each document that it has, by URI.
  std::map<std::string, int64_t> revisions;

private:
  pid_t process = 0;
  int socket = -1;
};

} // namespace lanewise::lsp
