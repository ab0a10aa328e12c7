#include "db/named_rows.h"

#include <map>

#include "db/coding.h"
#include "db/entry_chunk.h"

namespace symdb::db {
namespace {

// The entries say the same as the rows, and come family by family.
Status WriteRowsOfEntries(const Store& store, Batch& batch) {
  constexpr size_t kAfterFamily = 9;  // A band, a side and a chunk.
  constexpr size_t kAfterPackage = 5;
  std::string family_key;
  std::map<std::pair<uint64_t, Side>, uint32_t> rows;
  const auto end_family = [&] {
    for (const auto& [place, names] : std::exchange(rows, {})) {
      const std::string package = family_key.substr(1, family_key.size() - 1 - kAfterPackage);
      std::string value;
      PutVarint(value, names);
      batch.Put(keys::Row(place.first, place.second, package, keys::LastNumber(family_key)), value);
    }
  };
  std::vector<Entry> entries;
  RETURN_IF_ERROR(store.Scan(keys::kEntries, [&](std::string_view key, auto value) -> Status {
    if (key.size() <= kAfterPackage + kAfterFamily) return IndexDamaged("a key is malformed");
    if (const std::string_view family = key.substr(0, key.size() - kAfterFamily);
        family != family_key) {
      end_family();
      family_key = family;
    }
    const Side side = key[key.size() - 5] == 'e' ? Side::kExport : Side::kImport;
    entries.clear();
    RETURN_IF_ERROR(DecodeChunk(value, keys::LastNumber(key), std::nullopt, entries));
    for (const Entry& entry : entries) rows[{entry.name / kBlockNames, side}] |= BitOf(entry.name);
    return OkStatus();
  }));
  end_family();
  return OkStatus();
}

}  // namespace

StatusOr<std::optional<NameId>> FindInNamedRows(Cursor& cursor, std::string_view name) {
  const std::string prefix = NamedRows(name);
  cursor.Seek(prefix);
  RETURN_IF_ERROR(cursor.status());
  return cursor.Within(prefix) ? std::optional(Decoder(cursor.value()).Varint()) : std::nullopt;
}

Status ForEachInNamedRows(Cursor& cursor, std::string_view first,
                          const std::function<bool(NumberedName)>& visit) {
  constexpr int kStepsForOneSeek = 16;
  cursor.Seek(Cat(keys::kNamedRows, first));
  while (cursor.Within(keys::kNamedRows)) {
    const std::string name(cursor.key().substr(1, cursor.key().find('\0') - 1));
    if (!visit({name, Decoder(cursor.value()).Varint()})) break;
    const std::string rows = NamedRows(name);
    cursor.Next();
    for (int steps = 0; cursor.Within(rows); ++steps)
      steps < kStepsForOneSeek ? cursor.Next() : cursor.Seek(Cat(keys::kNamedRows, name, '\1'));
  }
  return cursor.status();
}

Status ConvertNamedRows(const Store& store, Batch& batch) {
  RangeCutter cutter(batch);
  Cursor cursor = store.NewCursor();
  RETURN_IF_ERROR(ForEachInNamedRows(cursor, "", [&cutter](NumberedName name) {
    cutter.Add(name);
    return true;
  }));
  cutter.Finish(std::nullopt);
  return WriteRowsOfEntries(store, batch);
}

}  // namespace symdb::db
