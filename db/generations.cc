#include "db/generations.h"

#include <chrono>
#include "core/base/path.h"
#include "core/os/path_changes.h"
#include "core/os/paths.h"
#include "core/packaging/url.h"
#include "db/coding.h"
#include "db/keys.h"
#include "db/lookup_store.h"
#include "db/run_list.h"

namespace symdb::db {
namespace {

constexpr std::string_view kHeadFile = "symdb.head";
constexpr std::string_view kLockFile = "symdb.lock";
constexpr std::string_view kGenerationPrefix = "generation-";
constexpr std::string_view kSweptPrefix = "swept-";

std::string GenerationFolder(const std::string& folder, uint64_t number) {
  return Cat(folder, '/', kGenerationPrefix, number);
}

// What is written takes the permissions of the index's folder, whatever the umask is. Otherwise one
// commit could lock the other readers out. A file of another owner stays as it is.
void ShareLikeFolder(const std::string& folder, const std::string& path) {
  for (const auto& [name, type] : ListFolder(path)) ShareLikeFolder(folder, JoinPath(path, name));
  TakePermissionsOfFolder(folder, path);
}

Status WriteHead(const std::string& folder, uint64_t generation) {
  // The number is written twice, so that damage cannot pass for another generation.
  return ReplaceContent(Cat(folder, '/', kHeadFile), [&](File& draft) {
    ShareLikeFolder(folder, Cat(folder, '/', kHeadFile, kDraftSuffix));
    return draft.Write(Cat("symdb index\nformat ", kFormatVersion, "\ngeneration ", generation, ' ',
                           generation, '\n'));
  });
}

// What a folder may hold before it has an index.
bool MayPrecedeIndex(const std::string& name) {
  const bool of_interrupted_run = name == kLockFile || name == Cat(kHeadFile, kDraftSuffix);
  // symdb that is installed in ~/.local has these in the usual folder of the user's index.
  const bool installed =
      name == "builtin-index" || name == "schema.json" || name == "settings.toml";
  return of_interrupted_run || installed || name == "lost+found";
}

// Why `folder` has no head file.
Status WhyNoHead(const std::string& folder) {
  if (Exists(JoinPath(folder, kPublishedHeadFile))) {
    return absl::FailedPreconditionError(
        Cat(folder, " holds a published index, which is asked by its address, such as ",
            FileUrlOf(AbsolutePath(folder))));
  }
  const std::optional<FolderEntries> entries = ReadFolder(folder);
  if (!entries && errno != ENOENT)
    return absl::FailedPreconditionError(
        Message(SystemError("cannot use ", folder, " as an index")));
  for (const auto& [name, type] : entries.value_or(FolderEntries())) {
    if (name == kHeadFile) return absl::AbortedError(Cat("cannot open ", JoinPath(folder, name)));
    if (name.starts_with(kGenerationPrefix) && Exists(JoinPath(folder, kLockFile))) {
      return IndexDamaged(folder, '/', kHeadFile, " is missing");
    }
    if (!MayPrecedeIndex(name)) {
      return absl::FailedPreconditionError(
          Cat(folder, " is not a symdb index: it holds other files, such as ", name));
    }
  }
  return absl::NotFoundError(Cat("there is no index at ", folder));
}

struct Head {
  uint64_t format = 0;
  uint64_t generation = 0;
};

StatusOr<Head> ReadHead(const std::string& folder) {
  constexpr uint64_t kLongestHead = 4096;
  const std::string path = Cat(folder, '/', kHeadFile);
  StatusOr<std::string> text = ReadFile(path, kLongestHead);
  if (!text.ok() && !Exists(path)) {
    const Status why = WhyNoHead(folder);
    if (!Exists(path)) return why;
    text = ReadFile(path, kLongestHead);  // A writer has just made it.
  }
  RETURN_IF_ERROR(text.status());
  const std::vector<std::string_view> words = Words(*text);
  const bool labelled = words.size() >= 4 && words[0] == "symdb" && words[2] == "format";
  const std::optional<uint64_t> format = labelled ? ParseUnsigned(words[3]) : std::nullopt;
  if (format && (*format == 0 || *format > kFormatVersion)) {
    return absl::FailedPreconditionError(Cat("the index at ", folder, " has format ", *format,
                                             " and this symdb reads format ", kFormatVersion,
                                             ": use a newer symdb"));
  }
  const std::optional<uint64_t> generation =
      format && words.size() == 7 && words[5] == words[6] ? ParseUnsigned(words[5]) : std::nullopt;
  if (!generation) return IndexDamaged(path, " is malformed");
  return Head{*format, *generation};
}

// Format 1 has no run lists. And where a file is missing or replaced, RocksDB says which.
StatusOr<std::shared_ptr<const Store>> OpenStore(const std::string& path, File pin,
                                                 Reading reading) {
  if (reading == Reading::kOneLookup) {
    const std::vector<std::string> runs = ListedRuns(path);
    if (!runs.empty()) return OpenLookupStore(runs, std::move(pin));
  }
  return OpenRocksStore(path, std::move(pin));
}

}  // namespace

std::string HeadStamp(const std::string& folder) {
  const std::optional<FileFacts> facts = FactsOfFile(Cat(folder, '/', kHeadFile));
  return facts ? Cat(facts->identity.second, ' ', facts->modified_ns) : "";
}

uint64_t CommitTime(const std::string& folder) {
  return FactsOfFile(Cat(folder, '/', kHeadFile)).value_or(FileFacts()).modified_seconds();
}

StatusOr<Generation> OpenGeneration(const std::string& folder, uint64_t number, Reading reading) {
  if (number == 0) return Generation{folder, {}, std::make_shared<const Store>()};
  const std::string path = GenerationFolder(folder, number);
  if (!Exists(path) && errno == ENOENT) return IndexDamaged(path, " is missing");
  ASSIGN_OR_RETURN(File pin, File::Open(path, File::Mode::kFolder));
  // Where there are no locks, the checks below catch a sweep in mid-open.
  pin.WaitForSharedLock();
  ASSIGN_OR_RETURN(std::shared_ptr<const Store> store, OpenStore(path, std::move(pin), reading));
  std::string value;
  ASSIGN_OR_RETURN(const bool found, store->Get(keys::kMeta, value));
  if (!found) return IndexDamaged(path, " has lost its files");
  ASSIGN_OR_RETURN(Meta meta, Decode<Meta>(value));
  // RocksDB accepts a manifest whose end is cut off, and then shows an earlier state.
  if (meta.generation != number) return IndexDamaged(path, " has lost its newest file");
  return Generation{folder, std::move(meta), std::move(store)};
}

StatusOr<Generation> OpenCurrent(const std::string& folder, Reading reading) {
  ASSIGN_OR_RETURN(Head head, ReadHead(folder));
  while (true) {
    StatusOr<Generation> generation = OpenGeneration(folder, head.generation, reading);
    if (generation.ok()) {
      generation->format = head.format;
      return generation;
    }
    // A writer may have published and swept since the head was read.
    ASSIGN_OR_RETURN(const Head newer, ReadHead(folder));
    if (newer.generation == head.generation) return generation;
    head = newer;
  }
}

StatusOr<Publisher> Publisher::Acquire(const std::string& folder, bool create) {
  const Status head = ReadHead(folder).status();
  if (!head.ok() && !(create && absl::IsNotFound(head))) return head;
  if (!MakeFolders(folder)) return SystemError("cannot create ", folder);

  Publisher publisher;
  publisher.folder_ = folder;
  const std::string lock_path = Cat(folder, '/', kLockFile);
  StatusOr<File> lock = File::Open(lock_path, File::Mode::kUpdate);
  RETURN_IF_ERROR(InContext("the index cannot be written", lock.status()));
  publisher.lock_ = *std::move(lock);
  ShareLikeFolder(folder, lock_path);
  const File::Lock outcome = publisher.lock_.TryExclusiveLock();
  if (outcome == File::Lock::kUnsupported) return SystemError("cannot lock ", lock_path);
  if (outcome == File::Lock::kBusy) {
    return absl::UnavailableError(Cat("another symdb process is writing the index at ", folder,
                                      ": wait for it to finish (queries work meanwhile)"));
  }
  if (absl::IsNotFound(ReadHead(folder).status())) RETURN_IF_ERROR(WriteHead(folder, 0));
  return publisher;
}

Status Publisher::Prepare(uint64_t base, Batch& batch, Packing packing) {
  Sweep();
  Status status = DeriveRocksStore(base == 0 ? "" : GenerationFolder(folder_, base), batch,
                                   GenerationFolder(folder_, base + 1), packing);
  ShareLikeFolder(folder_, GenerationFolder(folder_, base + 1));
  if (status.ok()) status = SyncPath(folder_);

  if (!status.ok()) Sweep();
  return InContext(Cat("cannot write the index at ", folder_), status);
}

Status Publisher::Publish(uint64_t generation) {
  return InContext(Cat("cannot write the index at ", folder_), WriteHead(folder_, generation));
}

void Publisher::Sweep() {
  const StatusOr<Head> current = ReadHead(folder_);
  if (!current.ok()) return;
  for (const auto& [name, type] : ListFolder(folder_)) {
    if (std::string_view time = name; ConsumePrefix(time, kSweptPrefix) && AllDigits(time))
      RemoveTree(JoinPath(folder_, name));
    std::string_view number = name;
    if (!ConsumePrefix(number, kGenerationPrefix) || !AllDigits(number) ||
        ParseUnsigned(number) == current->generation) {
      continue;
    }
    const std::string path = JoinPath(folder_, name);
    StatusOr<File> old = File::Open(path, File::Mode::kFolder);
    if (!old.ok() || old->TryExclusiveLock() == File::Lock::kBusy) continue;
    // Some file systems keep a link for as long as a reader has that file open by another. The
    // folder's name must be free all the same, since the next commit may need it.
    const std::string aside = Cat(folder_, '/', kSweptPrefix,
                                  std::chrono::system_clock::now().time_since_epoch().count());
    RemoveTree(RenamePath(path, aside) ? aside : path);
  }
}

}  // namespace symdb::db
