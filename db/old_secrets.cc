#include "db/old_secrets.h"

#include "core/packaging/secrets.h"
#include "db/keys.h"

namespace symdb::db {
namespace {

template <class Record>
std::string AsStoredToday(std::string_view value) {
  const StatusOr<Record> record = Decode<Record>(value);
  return record.ok() ? Encode(*record) : std::string(value);
}

// Nothing if the key has to go. Such a key only saves reading a file again.
std::optional<std::string> ValueWithoutSecrets(std::string_view key, std::string_view value) {
  if (key.starts_with(keys::kSeen) && Contains(key, "://")) {
    const std::string_view place = key.substr(1, key.find('#') - 1);
    if (WithoutSecrets(place) != place) return std::nullopt;
  }
  if (!Contains(value, "/") && !Contains(value, "@")) return std::string(value);
  if (key.starts_with(keys::kContents)) return AsStoredToday<ArtifactContents>(value);
  return keys::IsInfo(key) ? AsStoredToday<ArtifactInfo>(value) : std::string(value);
}

}  // namespace

StatusOr<bool> MayHoldSecrets(const Generation& generation) {
  if (generation.meta.generation == 0) return false;
  std::string number;
  ASSIGN_OR_RETURN(const bool found, generation.store->Get(keys::kClean, number));
  return !found || number != keys::Number(generation.meta.generation, 8);
}

bool HoldsSecret(std::string_view key, std::string_view value) {
  return ValueWithoutSecrets(key, value) != value;
}

Status RemoveSecrets(const Store& store, Batch& batch) {
  const auto clean = [&batch](std::string_view key, std::string_view value) {
    const std::optional<std::string> cleaned = ValueWithoutSecrets(key, value);
    if (!cleaned) batch.Delete(key);
    if (cleaned && *cleaned != value) batch.Put(key, *cleaned);
    return OkStatus();
  };
  for (const std::string_view kind : {keys::kContents, keys::kSeen, keys::kPackages})
    RETURN_IF_ERROR(store.Scan(kind, clean));
  return OkStatus();
}

}  // namespace symdb::db
