#include "server/clients.h"

#include <algorithm>
#include <utility>
#include "core/os/sockets.h"

namespace symdb {

// The thread that serves it sees the end of the connection, and removes it.
void Clients::Close(Handle client) {
  ShutDownSocket(client->socket);
  held_bytes_ -= std::exchange(client->held_bytes, 0);
  client->closed = true;
  closed_.splice(closed_.end(), open_, client);
}

Clients::Handle Clients::Add(int socket) {
  const std::lock_guard lock(mutex_);
  if (open_.size() >= kMostConnections) Close(open_.begin());
  return open_.insert(open_.end(), {.socket = socket});
}

void Clients::Remove(Handle client) {
  const std::lock_guard lock(mutex_);
  held_bytes_ -= client->held_bytes;
  (client->closed ? closed_ : open_).erase(client);
}

void Clients::NoteRequest(Handle client) {
  const std::lock_guard lock(mutex_);
  if (!client->closed) open_.splice(open_.end(), open_, client);
}

void Clients::SetHeldBytes(Handle client, size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (client->closed) return;
  held_bytes_ += bytes - std::exchange(client->held_bytes, bytes);
  while (held_bytes_ > kMostHeldBytes)
    Close(std::ranges::find_if(open_, [](const Client& one) { return one.held_bytes > 0; }));
}

}  // namespace symdb
