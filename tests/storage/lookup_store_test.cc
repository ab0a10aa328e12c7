// The store that reads the sorted files itself, against RocksDB on the same files.
#include "db/lookup_store.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <random>

#include "db/id_list.h"
#include "db/rocks_store.h"
#include "db/run_list.h"
#include "support.h"

namespace symdb::db {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;

// Long, so that a few megabytes need several index blocks.
std::string RandomKey(std::mt19937_64& random) {
  return Cat('k', std::string(150, 'x'), random() % 30'000);
}

Batch RandomBatch(std::mt19937_64& random, size_t count) {
  std::map<std::string, std::string> lists;
  while (lists.size() < count) {
    IdListBuilder ids;
    for (uint64_t id = 0; id < 5000; id += 1 + random() % 100) ids.Add(id);
    lists[RandomKey(random)] = ids.bytes();
  }
  Batch batch;
  for (const auto& [key, list] : lists) {
    const uint64_t choice = random() % 40;
    if (choice == 0) {
      batch.Delete(key);
    } else if (choice < 20) {
      batch.Put(key, list);
    } else {
      batch.Merge(key, list);
    }
  }
  return batch;
}

// Returns the folder of the last.
std::string Commit(const TemporaryFolder& folder, std::span<const size_t> counts) {
  std::mt19937_64 random(counts.size());
  std::string last;
  for (const size_t& count : counts) {
    Batch batch = RandomBatch(random, count);
    const std::string next = Cat(folder.path(), '/', &count - counts.data());
    Must(DeriveRocksStore(last, batch, next, Packing::kForMoreCommits));
    last = next;
  }
  return last;
}

Entries From(const Store& store, std::string_view key, size_t most) {
  Entries entries;
  Cursor cursor = store.NewCursor();
  for (cursor.Seek(key); cursor.Within("") && entries.size() < most; cursor.Next())
    entries.emplace_back(cursor.key(), cursor.value());
  Must(cursor.status());
  return entries;
}

std::optional<std::string> ValueOf(const Store& store, std::string_view key) {
  std::string value;
  return Must(store.Get(key, value)) ? std::optional(value) : std::nullopt;
}

TEST(LookupStore, ReadsWhatRocksDbReads) {
  const TemporaryFolder folder;
  const std::string path = Commit(folder, {{20'000, 3000, 2000, 2000, 3000, 900, 1}});
  const auto theirs = Must(OpenRocksStore(path, File()));
  const auto ours = Must(OpenLookupStore(ListedRuns(path), File()));
  ASSERT_GT(ours->RunSizes().size(), 2U);
  EXPECT_EQ(ours->RunSizes(), theirs->RunSizes());
  EXPECT_EQ(ours->SortedFiles(), theirs->SortedFiles());
  EXPECT_TRUE(From(*ours, "", SIZE_MAX) == From(*theirs, "", SIZE_MAX));

  std::mt19937_64 random(ours->RunSizes().size());
  std::vector<std::string> keys = {"", "a", "k", "z"};
  while (keys.size() < 2000) keys.push_back(RandomKey(random) + (random() % 4 == 0 ? "!" : ""));
  for (const std::string& key : keys) {
    ASSERT_EQ(ValueOf(*ours, key), ValueOf(*theirs, key)) << key;
    ASSERT_EQ(From(*ours, key, 3), From(*theirs, key, 3)) << key;
  }
}

TEST(LookupStore, NoChangedByteChangesAnAnswer) {
  const TemporaryFolder folder;
  const std::vector<std::string> runs = ListedRuns(Commit(folder, {{20}}));
  const Entries sound = From(*Must(OpenLookupStore(runs, File())), "", SIZE_MAX);
  const std::string bytes = Must(ReadFile(runs[0], SIZE_MAX));
  File file = Must(File::Open(runs[0], File::Mode::kUpdate));
  size_t refused = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    Must(file.WriteAt(i, std::string(1, static_cast<char>(bytes[i] ^ 1))));
    const auto store = OpenLookupStore(runs, File());
    if (store.ok() && (*store)->VerifyChecksums().ok()) {
      ASSERT_TRUE(From(**store, "", SIZE_MAX) == sound) << i;
    } else {
      ++refused;
    }
    Must(file.WriteAt(i, bytes.substr(i, 1)));
  }
  EXPECT_GT(refused, bytes.size() / 2);
}

TEST(RunList, IsNotUsedOnceItsLinesChange) {
  const TemporaryFolder folder;
  const std::string path = Commit(folder, {{200, 200, 200}});
  const std::string list = Cat(path, '/', kRunListFile);
  const std::string written = Must(ReadFile(list, SIZE_MAX));
  const std::vector<std::string_view> lines = Words(written);
  const auto runs_with = [&](std::initializer_list<size_t> order) {
    std::string text;
    for (const size_t line : order) Append(text, lines.at(line), '\n');
    Must(ReplaceContent(list, text));
    return ListedRuns(path).size();
  };
  EXPECT_EQ(runs_with({0, 1, 2, 3}), 3U);
  EXPECT_EQ(runs_with({0, 2, 1, 3}), 0U);
  EXPECT_EQ(runs_with({0, 1, 3}), 0U);
  EXPECT_EQ(runs_with({0, 1, 2}), 0U);
  EXPECT_EQ(runs_with({}), 0U);
}

TEST(RunList, IsNotUsedOnceAFileIsReplacedEvenByOneOfTheSameSize) {
  const TemporaryFolder folder;
  const TemporaryFolder other;
  const std::string path = Commit(folder, {{20, 20}});
  const std::string oldest = ListedRuns(path).at(1);
  const std::string twin = ListedRuns(Commit(other, {{20, 20}})).at(1);
  ASSERT_EQ(std::filesystem::file_size(twin), std::filesystem::file_size(oldest));
  std::filesystem::rename(twin, oldest);
  EXPECT_THAT(ListedRuns(path), testing::IsEmpty());
}

}  // namespace
}  // namespace symdb::db
