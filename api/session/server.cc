#include "api/session/server.h"

#include <cstdlib>
#include <thread>

#include "api/commands/description.h"
#include "api/session/answers.h"
#include "api/session/wire.h"
#include "core/os/this_process.h"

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

wire::Message AskIndex(v1::SessionIndex& index, const Request& request) {
  const auto& [call, operands, options] = request;
  if (call == "who-exports" || call == "who-imports")
    return Fields::Pack(index.LookUp(call, request.operand(), options));
  if (call == "who-exports-each") return Fields::Pack(index.WhoExportsEach(operands, options));
  if (call == "history") return Fields::Pack(index.History(request.operand(), options));
  return Fields::Pack(index.Ask(request.operand(), options));
}

wire::Message Answer(std::optional<v1::SessionIndex>& index, const Request& request) {
  const auto& [call, operands, options] = request;
  if (index) return AskIndex(*index, request);
  if (call == "describe") return Fields::Pack(DescribeCommands());
  if (call != "open") return Fields::Pack(v1::RunForJson(call, operands, options));
  index.emplace(request.operand(), options);
  return Fields::Pack(std::string());
}

// A long call must not outlive its client. An index is safe against such an end.
[[noreturn]] void ExitAtHangUp(const Channel& channel) {
  channel.AwaitHangUp();
  std::_Exit(0);
}

}  // namespace

void ServeSession(std::string_view channel_name) {
  SetCtrlCFatal(false);  // What Ctrl-C means is for the client to say.
  SetBrokenPipeFatal(false);
  const Channel channel = Channel::Inherited(channel_name);
  std::thread(ExitAtHangUp, std::cref(channel)).detach();
  std::optional<v1::SessionIndex> index;
  while (const std::optional<wire::Message> message = wire::Receive(channel)) {
    wire::Message reply;
    try {
      reply = Answer(index, RequestOf(*message));
    } catch (const v1::Error& error) {
      reply = {error.code(), error.what()};
    }
    if (!wire::Send(channel, reply)) break;
  }
  std::_Exit(0);
}

}  // namespace symdb
