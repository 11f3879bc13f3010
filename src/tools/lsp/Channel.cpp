#include "tools/lsp/Channel.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/FormatVariadic.h>

#include <poll.h>
#include <sys/socket.h>

using namespace llvm;

namespace lanewise::lsp {

void Channel::send(json::Object message) {
  const std::string line = formatv("{0}\n", json::Value(std::move(message)));
  for (StringRef rest = line; !rest.empty();) {
    const ssize_t sent =
        sys::RetryAfterSignal(-1, ::send, socket, rest.data(), rest.size(), MSG_NOSIGNAL);
    // The other end has gone, which `receive` will report.
    if (sent < 0)
      return;
    rest = rest.drop_front(sent);
  }
}

std::optional<json::Object> Channel::receive(std::chrono::milliseconds patience) {
  size_t end = pending.find('\n');
  while (end == std::string::npos) {
    if (pollfd wait{socket, POLLIN, 0}; closed || poll(&wait, 1, int(patience.count())) <= 0)
      return std::nullopt;
    std::array<char, 65536> bytes;
    const ssize_t count = sys::RetryAfterSignal(-1, ::recv, socket, bytes.data(), bytes.size(), 0);
    closed = count <= 0;
    const size_t searched = pending.size();
    pending.append(bytes.data(), closed ? 0 : count);
    end = pending.find('\n', searched);
  }
  std::optional<json::Value> message = expectedToOptional(json::parse({pending.data(), end}));
  pending.erase(0, end + 1);
  closed = !message || !message->getAsObject();
  return closed ? std::nullopt : std::optional(std::move(*message->getAsObject()));
}

} // namespace lanewise::lsp
