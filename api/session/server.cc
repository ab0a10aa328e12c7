#include "api/session/server.h"

#include <fcntl.h>
#include <poll.h>

#include <csignal>
#include <cstdlib>
#include <thread>

#include "api/session/wire.h"

namespace symdb {
namespace {

using wire::Fields;

struct Request {
  std::string call;
  std::vector<std::string> operands;
  v1::Options options;

  const std::string& operand() const {
    if (operands.size() != 1) throw v1::Error("usage", call + " takes one operand");
    return operands[0];
  }
};

Request RequestOf(const wire::Message& message) {
  Request request{message.at(0)};
  for (size_t i = 1; i + 1 < message.size(); i += 2) {
    if (message[i].empty()) {
      request.operands.push_back(message[i + 1]);
    } else {
      request.options.emplace_back(message[i], message[i + 1]);
    }
  }
  return request;
}

wire::Message AskIndex(const v1::Index& index, const Request& request) {
  const auto& [call, operands, options] = request;
  if (call == "who-exports") return Fields::Pack(index.WhoExports(request.operand(), options));
  if (call == "who-imports") return Fields::Pack(index.WhoImports(request.operand(), options));
  if (call == "who-exports-each") return Fields::Pack(index.WhoExportsEach(operands, options));
  if (call == "history") return Fields::Pack(index.History(request.operand(), options));
  return Fields::Pack(index.Ask(request.operand(), options));
}

wire::Message Answer(std::optional<v1::Index>& index, const Request& request) {
  const auto& [call, operands, options] = request;
  if (index) return AskIndex(*index, request);
  if (call == "index") return Fields::Pack(v1::AddPackages(operands, options));
  if (call == "sync") return Fields::Pack(v1::Sync(operands, options));
  if (call == "doctor") return Fields::Pack(v1::Doctor(options));
  if (call == "explain") return Fields::Pack(v1::Explain(request.operand(), options));
  if (call == "check") return Fields::Pack(v1::Check(request.operand(), options));
  index.emplace(request.operand(), options);
  return Fields::Pack(std::string());
}

// A long call must not outlive its client. An index is safe against such an end.
[[noreturn]] void ExitAtHangUp(int socket) {
  pollfd watched{.fd = socket, .events = POLLRDHUP};
  while (poll(&watched, 1, -1) <= 0) {
  }
  std::_Exit(0);
}

}  // namespace

void ServeSession(int socket) {
  std::signal(SIGINT, SIG_IGN);  // What Ctrl-C means is for the client to say.
  std::signal(SIGPIPE, SIG_IGN);
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  std::thread(ExitAtHangUp, socket).detach();
  std::optional<v1::Index> index;
  while (const std::optional<wire::Message> message = wire::Receive(socket)) {
    wire::Message reply;
    try {
      reply = Answer(index, RequestOf(*message));
    } catch (const v1::Error& error) {
      reply = {error.code(), error.what()};
    }
    if (!wire::Send(socket, reply)) break;
  }
  std::_Exit(0);
}

}  // namespace symdb
