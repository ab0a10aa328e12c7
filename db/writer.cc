#include "db/writer.h"

#include <map>
#include <set>

#include <ctime>
#include <future>
#include "core/base/limits.h"
#include "db/derived_keys.h"
#include "db/facets.h"
#include "db/family_edit.h"
#include "db/keys.h"
#include "db/named_rows.h"
#include "db/old_secrets.h"

namespace symdb::db {
namespace {

constexpr size_t kNameCacheBytes = 128 * limits::kMiB;
constexpr size_t kBytesPerEntry = 200;  // In a FamilyEdit and then in the batch.

struct PackageEdit {
  Directory directory;
  bool stored = false;
  Facets added_kinds = 0;
  std::map<std::pair<Platform, std::string>, uint32_t> family_numbers;
  std::map<uint32_t, FamilyEdit> families;
};

}  // namespace

class Writer::State {
 public:
  State(std::string folder, Publisher publisher)
      : folder_(std::move(folder)), publisher_(std::move(publisher)) {}

  ~State() {
    reader_.reset();
    publisher_.Sweep();
  }

  Status Reopen() {
    reader_.reset();
    ASSIGN_OR_RETURN(Generation generation,
                     withheld_ ? OpenGeneration(folder_, meta_.generation) : OpenCurrent(folder_));
    meta_ = generation.meta;
    reader_ = std::make_unique<Reader>(std::move(generation));
    if (!names_) names_ = std::make_unique<NameTable>(meta_.totals.names == 0);
    publisher_.Sweep();
    return OkStatus();
  }

  // Converts what an earlier symdb wrote, and takes out the secrets that it may have stored.
  Status Upgrade() {
    ASSIGN_OR_RETURN(const bool may_hold_secrets, MayHoldSecrets(generation()));
    if (!may_hold_secrets && meta_.has_name_ranges) return OkStatus();
    Batch batch;
    if (may_hold_secrets) RETURN_IF_ERROR(RemoveSecrets(reader_->store(), batch));
    if (!meta_.has_name_ranges) RETURN_IF_ERROR(ConvertNamedRows(reader_->store(), batch));
    meta_.has_name_ranges = true;
    return Publish(batch, Packing::kRewritten);
  }

  Status Add(const Artifact& artifact) {
    RETURN_IF_ERROR(Remove(artifact.info.sha256));
    ArtifactRef ref{MakePackageKey(artifact.info.ecosystem, artifact.info.name)};
    ASSIGN_OR_RETURN(const auto package, EditPackage(ref.package));
    Directory& directory = package->second.directory;
    ref.number = directory.next_artifact++;
    ++directory.artifact_count;
    for (const Binary& binary : artifact.contents.binaries) {
      package->second.added_kinds |= FacetOf(binary.kind);
      const uint32_t number = FamilyNumber(package->second, binary);
      ASSIGN_OR_RETURN(FamilyEdit * family, EditFamily(package, number));
      if (preloaded_.emplace(ref.package, number).second) {
        RETURN_IF_ERROR(family->Preload(*reader_, *names_));
      }
      const size_t name_bytes = names_->memory_bytes();
      pending_bytes_ +=
          kBytesPerEntry * family->Add(binary, ref.number, *names_, directory.families[number]);
      pending_bytes_ += names_->memory_bytes() - name_bytes;
    }
    Set(keys::Hash(artifact.info.sha256), Encode(ref));
    Set(keys::Info(ref), Encode(artifact.info));
    Set(keys::Contents(ref), Encode(artifact.contents));
    derived_.AddArtifact(ref.package, artifact.contents);
    meta_.totals.Count(artifact, +1);
    return OkStatus();
  }

  Status Remove(std::string_view sha256) {
    if (const auto pending = records_.find(keys::Hash(sha256)); pending != records_.end()) {
      if (!pending->second) return OkStatus();
      RETURN_IF_ERROR(Commit());  // So that only stored artifacts are ever taken apart.
    }
    ASSIGN_OR_RETURN(const std::optional<ArtifactRef> ref, reader_->FindArtifact(sha256));
    if (!ref) return OkStatus();
    Artifact artifact;
    ASSIGN_OR_RETURN(artifact.info, reader_->ReadInfo(*ref));
    ASSIGN_OR_RETURN(artifact.contents, reader_->ReadContents(*ref));
    ASSIGN_OR_RETURN(const auto package, EditPackage(ref->package));
    --package->second.directory.artifact_count;
    for (const Binary& binary : artifact.contents.binaries) {
      ASSIGN_OR_RETURN(FamilyEdit * family,
                       EditFamily(package, FamilyNumber(package->second, binary)));
      family->RemoveArtifact(ref->number);
    }
    for (const std::string& key : {keys::Hash(sha256), keys::Info(*ref), keys::Contents(*ref)}) {
      Set(key, std::nullopt);
    }
    meta_.totals.Count(artifact, -1);
    ++meta_.stale;
    return OkStatus();
  }

  void Set(const std::string& key, std::optional<std::string> value) {
    pending_bytes_ += 2 * (key.size() + (value ? value->size() : 0));
    records_[key] = std::move(value);
  }

  Status Commit(Packing packing = Packing::kForMoreCommits) {
    if (records_.empty()) return RefreshDerivedKeys();
    Batch batch;
    RETURN_IF_ERROR(ListEveryPackage(batch));
    const NameId first_new_name = meta_.next_name;
    ASSIGN_OR_RETURN(const std::vector<std::string_view> added, names_->Resolve(*reader_, meta_));
    // Demangling the new names takes as long as all the rest, and shares nothing with it.
    std::future<void> deriving = std::async(std::launch::async, [&] {
      for (size_t i = 0; i < added.size(); ++i) derived_.AddName(first_new_name + i, added[i]);
    });
    RowChanges rows(reader_->store(), batch);
    for (auto package = packages_.begin(); package != packages_.end(); ++package) {
      RETURN_IF_ERROR(WritePackage(package, rows, batch));
    }
    ASSIGN_OR_RETURN(const std::vector<NameId> unused, rows.UnusedNames());
    meta_.totals.names -= unused.size();
    meta_.stale += unused.size();

    if (meta_.generation == 0) meta_.derived_version = DerivedVersion();
    RETURN_IF_ERROR(WriteNames(*reader_, first_new_name, added, unused, batch));
    deriving.get();
    std::exchange(derived_, {}).Write(batch);
    for (const auto& [key, value] : records_) value ? batch.Put(key, *value) : batch.Delete(key);

    packages_.clear();
    records_.clear();
    pending_bytes_ = 0;
    if (!unused.empty() || names_->memory_bytes() > kNameCacheBytes) {
      names_.reset();
      preloaded_.clear();
    }
    RETURN_IF_ERROR(Publish(batch, packing));
    return RefreshDerivedKeys();
  }

  template <class Record>
  StatusOr<std::optional<Record>> Latest(const std::string& key) const {
    std::string value;
    if (const auto pending = records_.find(key); pending != records_.end()) {
      if (!pending->second) return std::nullopt;
      value = *pending->second;
    } else {
      ASSIGN_OR_RETURN(const bool found, reader_->store().Get(key, value));
      if (!found) return std::nullopt;
    }
    return Decode<Record>(value);
  }

  StatusOr<std::optional<std::pair<ArtifactRef, Artifact>>> Find(std::string_view sha256) const {
    ASSIGN_OR_RETURN(const std::optional<ArtifactRef> ref, Latest<ArtifactRef>(keys::Hash(sha256)));
    if (!ref) return std::nullopt;
    ASSIGN_OR_RETURN(const auto info, Latest<ArtifactInfo>(keys::Info(*ref)));
    ASSIGN_OR_RETURN(const auto contents, Latest<ArtifactContents>(keys::Contents(*ref)));
    if (!info || !contents) return IndexDamaged("an artifact's record is missing");
    return std::pair(*ref, Artifact{*info, *contents});
  }

  Status Replace(const ArtifactRef& ref, const Artifact& artifact) {
    Set(keys::Info(ref), Encode(artifact.info));
    Set(keys::Contents(ref), Encode(artifact.contents));
    return EditPackage(ref.package).status();  // For its roster.
  }

  void Withhold() { withheld_ = true; }

  Status Release() {
    RETURN_IF_ERROR(Commit());
    withheld_ = false;
    RETURN_IF_ERROR(publisher_.Publish(meta_.generation));
    return Reopen();
  }

  const Generation& generation() const { return reader_->generation(); }
  size_t pending_bytes() const { return pending_bytes_; }

 private:
  using Package = std::map<PackageKey, PackageEdit>::iterator;

  Status Publish(Batch& batch, Packing packing = Packing::kForMoreCommits) {
    const uint64_t base = meta_.generation++;
    batch.Put(keys::kMeta, Encode(meta_));
    batch.Put(keys::kClean, keys::Number(meta_.generation, 8));
    RETURN_IF_ERROR(publisher_.Prepare(base, batch, packing));
    if (!withheld_) RETURN_IF_ERROR(publisher_.Publish(meta_.generation));
    return Reopen();
  }

  // Makes them anew if they are another version's, or if much of what they point at is gone.
  Status RefreshDerivedKeys() {
    const bool current = meta_.derived_version == DerivedVersion() || meta_.generation == 0;
    if (current && meta_.stale <= (meta_.totals.names + meta_.totals.artifacts) / 4)
      return OkStatus();
    DerivedKeys keys;
    Batch batch;
    RETURN_IF_ERROR(keys.AddStored(*reader_));
    RETURN_IF_ERROR(keys.Replace(reader_->store(), batch));
    meta_.derived_version = DerivedVersion();
    meta_.stale = 0;
    return Publish(batch);
  }

  StatusOr<Package> EditPackage(const PackageKey& key) {
    const auto [package, first_edit] = packages_.try_emplace(key);
    if (!first_edit) return package;
    PackageEdit& edit = package->second;
    ASSIGN_OR_RETURN(edit.directory, reader_->ReadDirectory(key));
    edit.stored = edit.directory.artifact_count > 0;
    for (uint32_t i = 0; i < edit.directory.families.size(); ++i) {
      const Family& family = edit.directory.families[i];
      edit.family_numbers[{family.platform, family.stem}] = i;
    }
    return package;
  }

  static uint32_t FamilyNumber(PackageEdit& edit, const Binary& binary) {
    const std::string stem(LibraryStem(binary.path));
    const auto [at, added] =
        edit.family_numbers.try_emplace({binary.platform, stem}, edit.directory.families.size());
    if (added) edit.directory.families.push_back({binary.platform, stem});
    return at->second;
  }

  StatusOr<FamilyEdit*> EditFamily(Package package, uint32_t number) {
    auto& [key, edit] = *package;
    if (!edit.families.contains(number)) {
      ASSIGN_OR_RETURN(edit.families[number],
                       FamilyEdit::Load(*reader_, key, number, edit.directory.families[number]));
    }
    return &edit.families[number];
  }

  // As they will be after the commit.
  StatusOr<std::vector<NumberedInfo>> LatestInfos(const PackageKey& key) const {
    ASSIGN_OR_RETURN(std::vector<NumberedInfo> infos, reader_->ReadInfos(key));
    std::erase_if(infos, [&](const NumberedInfo& one) {
      return records_.contains(keys::Info({key, one.first}));
    });
    const std::string prefix = keys::Infos(key);
    for (auto record = records_.lower_bound(prefix);
         record != records_.end() && record->first.starts_with(prefix); ++record) {
      if (!record->second) continue;
      ASSIGN_OR_RETURN(ArtifactInfo info, Decode<ArtifactInfo>(*record->second));
      infos.emplace_back(keys::LastNumber(record->first), std::move(info));
    }
    return infos;
  }

  Status WriteRoster(const PackageKey& key, const PackageEdit& edit, Batch& batch) {
    ASSIGN_OR_RETURN(std::vector<NumberedInfo> infos, LatestInfos(key));
    const Roster roster = MakeRoster(infos);
    if (infos.size() >= kLeastBuildsForRoster) {
      batch.Put(keys::Roster(key), Encode(roster));
    } else if (edit.directory.next_artifact >= kLeastBuildsForRoster) {
      batch.Delete(keys::Roster(key));
    }
    infos.empty() ? Unlist(key, batch) : ListUnder(FacetsOf(roster) | edit.added_kinds, key, batch);
    return OkStatus();
  }

  // The first commit of format 2 edits every package, which gives each its roster and its facets.
  Status ListEveryPackage(Batch& batch) {
    ASSIGN_OR_RETURN(const bool listed, HasFacetLists(reader_->store()));
    if (listed) return OkStatus();
    batch.Put(keys::kFacets, "");
    for (PackageKey from;;) {
      ASSIGN_OR_RETURN(const std::optional<PackageKey> key, reader_->NextPackage(from));
      if (!key) return OkStatus();
      ASSIGN_OR_RETURN(const Package package, EditPackage(*key));
      package->second.added_kinds = EveryKindOfBinary();
      from = *key + '\1';
    }
  }

  Status WritePackage(Package package, RowChanges& rows, Batch& batch) {
    auto& [key, edit] = *package;
    const bool gone = edit.directory.artifact_count == 0;
    for (uint32_t number = 0; gone && number < edit.directory.families.size(); ++number) {
      RETURN_IF_ERROR(EditFamily(package, number).status());
    }
    for (auto& [number, family] : edit.families) {
      RETURN_IF_ERROR(family.Write(*reader_, *names_, gone, meta_.totals, rows, batch));
    }
    if (gone) {
      batch.Delete(keys::Directory(key));
      --meta_.totals.packages;
    } else {
      batch.Put(keys::Directory(key), Encode(edit.directory));
      if (!edit.stored) ++meta_.totals.packages;
    }
    return WriteRoster(key, edit, batch);
  }

  const std::string folder_;
  Publisher publisher_;
  std::unique_ptr<Reader> reader_;
  Meta meta_;

  std::unique_ptr<NameTable> names_;
  std::set<std::pair<PackageKey, uint32_t>>
      preloaded_;  // The families whose names are in `names_`.
  std::map<PackageKey, PackageEdit> packages_;
  DerivedKeys derived_;
  std::map<std::string, std::optional<std::string>> records_;  // No value means deleted.
  bool withheld_ = false;
  size_t pending_bytes_ = 0;
};

StatusOr<std::unique_ptr<Writer>> Writer::Open(const std::string& folder, bool create) {
  ASSIGN_OR_RETURN(Publisher publisher, Publisher::Acquire(folder, create));
  RETURN_IF_ERROR(OpenCurrent(folder).status());  // Nothing is swept from an index that is damaged.
  auto state = std::make_unique<State>(folder, std::move(publisher));
  RETURN_IF_ERROR(state->Reopen());
  RETURN_IF_ERROR(state->Upgrade());
  return std::unique_ptr<Writer>(new Writer(std::move(state)));
}

Writer::Writer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Writer::~Writer() = default;

Status Writer::Add(const Artifact& artifact) { return state_->Add(artifact); }
Status Writer::Remove(std::string_view sha256) { return state_->Remove(sha256); }
void Writer::NoteFile(const std::string& path, const SeenFile& seen) {
  state_->Set(keys::Seen(path), Encode(seen));
}
StatusOr<std::optional<Artifact>> Writer::Find(std::string_view sha256) const {
  ASSIGN_OR_RETURN(auto found, state_->Find(sha256));
  return found ? std::optional(std::move(found->second)) : std::nullopt;
}

Status Writer::Amend(std::string_view sha256, const std::function<bool(Artifact&)>& change) {
  ASSIGN_OR_RETURN(auto found, state_->Find(sha256));
  if (!found || !change(found->second)) return OkStatus();
  auto& [ref, artifact] = *found;
  artifact.info.observed = std::max<uint64_t>(artifact.info.observed + 1, std::time(nullptr));
  return state_->Replace(ref, artifact);
}

void Writer::Withhold() { state_->Withhold(); }
Status Writer::Release() { return state_->Release(); }
Status Writer::Commit(Packing packing) { return state_->Commit(packing); }
const Generation& Writer::generation() const { return state_->generation(); }
size_t Writer::pending_bytes() const { return state_->pending_bytes(); }

}  // namespace symdb::db
