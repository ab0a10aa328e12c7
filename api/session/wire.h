// The messages between `symdb --session FD` and its clients, the Python package and the
// C++ library. Both ends are of one release, so this is no stable interface.
//
//   message = count { length bytes }     numbers of 4 bytes, in the machine's order
//   request = call { name value }        an operand has an empty name
//   reply   = "ok" { field } | code message
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/os/channel.h"
#include "symdb/symdb.h"

namespace symdb::wire {

using Message = std::vector<std::string>;

inline bool Send(const Channel& channel, const Message& message) {
  std::string bytes;
  const auto add_number = [&bytes](uint32_t number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
  };
  add_number(message.size());
  for (const std::string& field : message) {
    if (field.size() > UINT32_MAX) return false;
    add_number(field.size());
    bytes += field;
  }
  return channel.Send(bytes);
}

// Nothing once the other end is gone.
inline std::optional<Message> Receive(const Channel& channel) {
  std::string buffer;
  size_t used = 0;
  const auto has = [&](size_t wanted) {
    while (buffer.size() - used < wanted) {
      if (!channel.ReceiveMore(buffer)) return false;
    }
    return true;
  };
  const auto take_number = [&](uint32_t& number) {
    if (!has(sizeof number)) return false;
    used += buffer.copy(reinterpret_cast<char*>(&number), sizeof number, used);
    return true;
  };
  uint32_t count = 0;
  if (!take_number(count)) return std::nullopt;
  Message message;
  for (uint32_t size = 0; message.size() < count; used += size) {
    if (!take_number(size) || !has(size)) return std::nullopt;
    message.push_back(buffer.substr(used, size));
  }
  return message;
}

// The members of the public structs, in one order for both directions.
template <class Io>
void Members(Io& io, v1::Match& match) {
  io(match.ecosystem, match.package, match.version, match.artifact, match.os, match.arch,
     match.path, match.name, match.symbol_version);
}
template <class Io>
void Members(Io& io, v1::Relative& relative) {
  io(relative.name, relative.differences, relative.matches);
}
template <class Io>
void Members(Io& io, v1::Lookup& lookup) {
  io(lookup.matches, lookup.relatives, lookup.next);
}
template <class Io>
void Members(Io& io, v1::HistoryEntry& entry) {
  io(entry.ecosystem, entry.package, entry.os, entry.arch, entry.version, entry.state, entry.names);
}

// Moves values into a reply, or out of one. A list is its length and its items.
class Fields {
 public:
  template <class T>
  static Message Pack(T value) {
    Fields fields({"ok"}, /*packing=*/true);
    fields(value);
    return std::move(fields.message_);
  }
  template <class T>
  static T Unpack(Message reply) {
    T value;
    Fields(std::move(reply), /*packing=*/false)(value);
    return value;
  }

  template <class... T>
  void operator()(T&... values) {
    (Move(values), ...);
  }

 private:
  Fields(Message message, bool packing) : message_(std::move(message)), packing_(packing) {}

  void Move(std::string& text) {
    text.swap(packing_ ? message_.emplace_back() : message_.at(next_++));
  }
  template <class T>
  void Move(std::vector<T>& items) {
    std::string count = std::to_string(items.size());
    Move(count);
    if (!packing_) items.resize(std::stoull(count));
    for (T& item : items) Move(item);
  }
  template <class T>
  void Move(T& value) {
    Members(*this, value);
  }

  Message message_;
  bool packing_;
  size_t next_ = 1;
};

}  // namespace symdb::wire
