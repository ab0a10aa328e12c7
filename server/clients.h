// Keeps slow clients from using up the server's connections or memory.
//
// A client that sends or reads a byte now and then never times out. So when there are too many
// connections, or they hold too many bytes, the one that has gone longest without a whole request
// is closed.
#pragma once

#include <list>
#include <mutex>

namespace symdb {

// Thread-safe.
class Clients {
 public:
  static constexpr size_t kMostConnections = 512;
  static constexpr size_t kMostHeldBytes = size_t{128} << 20;

  struct Client {
    int socket = -1;
    size_t held_bytes = 0;
    bool closed = false;
  };
  using Handle = std::list<Client>::iterator;

  Handle Add(int socket);
  void Remove(Handle client);  // Before its socket is closed.

  void NoteRequest(Handle client);
  void SetHeldBytes(Handle client, size_t bytes);  // Of a request's body, or of a reply.

 private:
  void Close(Handle client);

  std::mutex mutex_;
  std::list<Client> open_;  // The longest without a request first.
  std::list<Client> closed_;
  size_t held_bytes_ = 0;
};

}  // namespace symdb
