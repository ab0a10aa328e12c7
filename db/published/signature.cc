#include "db/published/signature.h"

#include <sodium.h>

#include <algorithm>
#include <cstring>

namespace symdb::db {
namespace {

constexpr std::array<char, 2> kEd25519 = {'E', 'd'};

// These are the bytes behind minisign's lines of base64.
struct PublicKeyRecord {
  std::array<char, 2> algorithm;
  KeyId id;
  std::array<unsigned char, crypto_sign_PUBLICKEYBYTES> key;
};

struct SignatureRecord {
  std::array<char, 2> algorithm;
  KeyId id;
  std::array<unsigned char, crypto_sign_BYTES> signature;
};

struct [[gnu::packed]] SecretKeyRecord {
  std::array<char, 2> algorithm;
  std::array<char, 2> derivation;  // "Sc" for scrypt, or zeros if there is no password.
  std::array<char, 2> checksum_algorithm;
  std::array<unsigned char, crypto_pwhash_scryptsalsa208sha256_SALTBYTES> salt;
  uint64_t operations;
  uint64_t memory;
  struct Secret {
    KeyId id;
    std::array<unsigned char, crypto_sign_SECRETKEYBYTES> key;
    std::array<unsigned char, 32> checksum;
  } secret;
};

template <class T>
unsigned char* RawBytes(T& record) {
  return reinterpret_cast<unsigned char*>(&record);
}

const unsigned char* BytesOf(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

// A file's comment comes first, and its record is its last word.
template <class Record>
std::optional<Record> DecodeRecord(std::string_view text) {
  const std::vector<std::string_view> words = Words(text);
  Record record{};
  size_t size = 0;
  if (words.empty() || sodium_init() < 0 ||
      sodium_base642bin(RawBytes(record), sizeof record, words.back().data(), words.back().size(),
                        nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0 ||
      size != sizeof record || record.algorithm != kEd25519)
    return std::nullopt;
  return record;
}

Status Decrypt(SecretKeyRecord& record, const std::string& password) {
  std::array<unsigned char, sizeof record.secret> stream{};
  if (crypto_pwhash_scryptsalsa208sha256(stream.data(), stream.size(), password.data(),
                                         password.size(), record.salt.data(), record.operations,
                                         record.memory) != 0)
    return OverLimit("there is too little memory to decrypt the key");
  for (size_t i = 0; i < stream.size(); ++i) RawBytes(record.secret)[i] ^= stream[i];
  return OkStatus();
}

// A secret key is a seed, and then the public key that follows from it.
bool IsKeyPair(const std::array<unsigned char, crypto_sign_SECRETKEYBYTES>& key) {
  std::array<unsigned char, crypto_sign_PUBLICKEYBYTES> public_key{};
  std::array<unsigned char, crypto_sign_SECRETKEYBYTES> derived{};
  crypto_sign_seed_keypair(public_key.data(), derived.data(), key.data());
  return derived == key;
}

}  // namespace

StatusOr<PublicKey> PublicKey::Parse(std::string_view text) {
  const std::optional<PublicKeyRecord> record = DecodeRecord<PublicKeyRecord>(text);
  if (!record && DecodeRecord<SecretKeyRecord>(text))
    return Invalid("it is a secret key, and the public one is needed");
  if (!record) return Invalid("it is no public key of minisign's");
  PublicKey key;
  key.id_ = record->id;
  key.key_ = record->key;
  return key;
}

std::string PublicKey::Id() const { return ToHex(std::string(key_.begin(), key_.end())); }

Status PublicKey::Verify(std::string_view message, std::string_view signature) const {
  const std::optional<SignatureRecord> record = DecodeRecord<SignatureRecord>(signature);
  if (!record) return Damaged("its head is not signed");
  if (record->id != id_) return Damaged("its head is signed with another key");
  if (crypto_sign_verify_detached(record->signature.data(), BytesOf(message), message.size(),
                                  key_.data()) != 0)
    return Damaged("its head's signature is wrong");
  return OkStatus();
}

StatusOr<SecretKey> SecretKey::Parse(std::string_view file_text,
                                     const std::function<StatusOr<std::string>()>& password) {
  std::optional<SecretKeyRecord> record = DecodeRecord<SecretKeyRecord>(file_text);
  if (!record && DecodeRecord<PublicKeyRecord>(file_text))
    return Invalid("it is a public key, and the secret one is needed");
  if (!record) return Invalid("it is no secret key of minisign's");
  const bool encrypted = record->derivation[0] != '\0';
  if (encrypted) {
    ASSIGN_OR_RETURN(const std::string given, password());
    RETURN_IF_ERROR(Decrypt(*record, given));
  }
  if (!IsKeyPair(record->secret.key))
    return Invalid(encrypted ? "the password is wrong" : "it is damaged");
  SecretKey key;
  key.id_ = record->secret.id;
  key.key_ = record->secret.key;
  return key;
}

std::string SecretKey::Sign(std::string_view message) const {
  SignatureRecord record{kEd25519, id_, {}};
  crypto_sign_detached(record.signature.data(), nullptr, BytesOf(message), message.size(),
                       key_.data());
  std::array<char, sodium_base64_ENCODED_LEN(sizeof record, sodium_base64_VARIANT_ORIGINAL)> text{};
  return sodium_bin2base64(text.data(), text.size(), RawBytes(record), sizeof record,
                           sodium_base64_VARIANT_ORIGINAL);
}

}  // namespace symdb::db
