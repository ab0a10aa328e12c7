// Ed25519 keys in minisign's files, and signatures made with them.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "core/base/status.h"

namespace symdb::db {

using KeyId = std::array<unsigned char, 8>;

class PublicKey {
 public:
  // The key's line of base64, or the whole text of its file.
  static StatusOr<PublicKey> Parse(std::string_view text);

  std::string Id() const;
  Status Verify(std::string_view message, std::string_view signature) const;

 private:
  KeyId id_{};
  std::array<unsigned char, 32> key_{};
};

class SecretKey {
 public:
  // `password` is asked only if the key is encrypted.
  static StatusOr<SecretKey> Parse(std::string_view file_text,
                                   const std::function<StatusOr<std::string>()>& password);

  // One line of base64.
  std::string Sign(std::string_view message) const;

 private:
  KeyId id_{};
  std::array<unsigned char, 64> key_{};
};

}  // namespace symdb::db
