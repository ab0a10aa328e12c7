// Two pipes, one for each direction. Only the Python package starts a session on Windows.
#include "core/os/channel.h"

#include "core/base/text.h"
#include "core/os/windows/win32.h"

namespace symdb {

Channel Channel::Inherited(std::string_view name) {
  const std::vector<std::string_view> handles = Split(name, ',');
  return {static_cast<int>(ParseUnsigned(handles.front()).value_or(0)),
          static_cast<int>(ParseUnsigned(handles.back()).value_or(0))};
}

Channel::~Channel() {
  if (incoming_ == -1) return;
  CloseHandle(win32::HandleOf(incoming_));
  CloseHandle(win32::HandleOf(outgoing_));
}

bool Channel::Send(std::string_view bytes) const {
  for (DWORD count = 0; !bytes.empty(); bytes.remove_prefix(count)) {
    if (!WriteFile(win32::HandleOf(outgoing_), bytes.data(), bytes.size(), &count, nullptr))
      return false;
  }
  return true;
}

bool Channel::ReceiveMore(std::string& buffer) const {
  char block[1 << 16];
  DWORD count = 0;
  if (!::ReadFile(win32::HandleOf(incoming_), block, sizeof block, &count, nullptr)) return false;
  buffer.append(block, count);
  return true;
}

void Channel::AwaitHangUp() const {
  constexpr DWORD kStepMilliseconds = 50;
  while (PeekNamedPipe(win32::HandleOf(incoming_), nullptr, 0, nullptr, nullptr, nullptr))
    Sleep(kStepMilliseconds);
}

}  // namespace symdb
