#include "api/index_choice.h"

#include <algorithm>

#include "api/places.h"
#include "core/os/paths.h"
#include "core/os/user_folders.h"
#include "core/packaging/secrets.h"

namespace symdb {
namespace {

std::string NamedIndex(const Arguments& arguments) {
  return arguments.Has("db") ? arguments.Value("db") : EnvironmentVariable("SYMDB_DB");
}

// They are parted by spaces or commas. A comma that no address follows is a part of one.
StatusOr<std::vector<std::string>> SplitAddresses(std::string_view text) {
  std::vector<std::string> addresses;
  for (const std::string_view word : Words(text)) {
    const std::vector<std::string_view> parts = Split(word, ',');
    for (const std::string_view& part : parts) {
      if (IsIndexAddress(part)) {
        addresses.emplace_back(part);
      } else if (&part == parts.data()) {
        return Invalid("'", PublicAddress(part),
                       "' is no address: only published indexes can be listed together");
      } else if (!part.empty()) {
        Append(addresses.back(), ',', part);
      }
    }
  }
  return addresses;
}

// A first `index` that failed leaves one that has never held anything.
bool IsUnused(const db::Generation& index) {
  return index.meta.next_name == 0 && index.meta.totals.artifacts == 0;
}

StatusOr<db::Generation> OpenUsualIndex(const std::string& own_folder, db::Reading reading) {
  StatusOr<db::Generation> own = absl::NotFoundError("there is no index: HOME is not set");
  if (!own_folder.empty()) own = db::OpenCurrent(own_folder, reading);
  const bool unused = own.ok() && IsUnused(*own);
  if (!unused && !absl::IsNotFound(own.status())) return own;
  StatusOr<db::Generation> builtin = OpenBuiltinIndex(reading);
  if (!absl::IsNotFound(builtin.status())) return builtin;
  return unused
             ? own
             : absl::NotFoundError(Cat(Message(own.status()), ", and ", Message(builtin.status())));
}

}  // namespace

bool IsIndexAddress(std::string_view text) {
  const std::string_view scheme = ConsumeWhile(text, IsWordChar);
  return !scheme.empty() && text.starts_with("://");
}

bool NamesPublishedIndex(const Arguments& arguments) {
  return IsIndexAddress(Trim(NamedIndex(arguments)));
}

bool MayAskPublishedIndex(const Arguments& arguments) {
  return NamedIndex(arguments).empty() ? !SettingsFile().empty() : NamesPublishedIndex(arguments);
}

StatusOr<IndexChoice> ChooseIndex(const Arguments& arguments) {
  const std::string named = NamedIndex(arguments);
  if (arguments.Has("db") && named.empty()) return Invalid("--db is empty");
  if (NamesPublishedIndex(arguments)) {
    IndexChoice choice{.kind = IndexChoice::Kind::kPublished};
    ASSIGN_OR_RETURN(choice.addresses, SplitAddresses(named));
    choice.public_key = EnvironmentVariable("SYMDB_PUBLIC_KEY");
    if (arguments.Has("public-key")) {
      choice.public_key = arguments.Value("public-key");
      if (choice.public_key.empty()) return Invalid("--public-key is empty");
    }
    return choice;
  }
  if (arguments.Has("public-key"))
    return Invalid("--public-key is for a published index, and --db names no address");
  if (named == kBuiltinName) return IndexChoice{IndexChoice::Kind::kBuiltin};
  if (named.empty()) return IndexChoice{IndexChoice::Kind::kUsual, OwnIndexFolder()};
  return IndexChoice{IndexChoice::Kind::kFolder, PathsOfArgument(named)[0]};
}

StatusOr<std::string> IndexFolder(const Arguments& arguments) {
  ASSIGN_OR_RETURN(const IndexChoice choice, ChooseIndex(arguments));
  if (choice.kind == IndexChoice::Kind::kBuiltin || choice.kind == IndexChoice::Kind::kPublished) {
    return Invalid(choice.kind == IndexChoice::Kind::kBuiltin ? "the built-in" : "a published",
                   " index cannot be written: name a folder with --db");
  }
  if (choice.folder.empty())
    return absl::NotFoundError(
        "there is no place for an index, since HOME is not set: give --db FOLDER");
  return choice.folder;
}

StatusOr<db::Generation> OpenBuiltinIndex(db::Reading reading) {
  constexpr uint64_t kLongestDate = 64;
  const std::string folder = BuiltinIndexFolder();
  if (folder.empty())
    return absl::NotFoundError("this symdb was installed without its built-in index");
  ASSIGN_OR_RETURN(db::Generation generation, db::OpenCurrent(folder, reading));
  ASSIGN_OR_RETURN(const std::string date, ReadFile(folder + "/date", kLongestDate));
  generation.origin = {IndexOrigin::Kind::kBuiltin, ParseUnsigned(Trim(date)).value_or(0)};
  return generation;
}

StatusOr<db::Generation> OpenLocalIndex(const IndexChoice& choice, Console& /*console*/,
                                        db::Reading reading) {
  switch (choice.kind) {
    case IndexChoice::Kind::kUsual:
      return OpenUsualIndex(choice.folder, reading);
    case IndexChoice::Kind::kBuiltin:
      return OpenBuiltinIndex(reading);
    case IndexChoice::Kind::kPublished:
      return Invalid("a published index cannot be opened here");
    case IndexChoice::Kind::kConfigured:
      return db::Generation();
    case IndexChoice::Kind::kFolder:
      break;
  }
  StatusOr<db::Generation> generation = db::OpenCurrent(choice.folder, reading);
  const std::string_view first_part =
      std::string_view(choice.folder).substr(0, choice.folder.find('/'));
  if (absl::IsNotFound(generation.status()) && Contains(first_part, ":"))
    return absl::NotFoundError(Message(generation.status()) +
                               " (an address starts with http:// or https://)");
  return generation;
}

StatusOr<std::optional<db::Generation>> OpenOwnIndex(const std::string& folder,
                                                     db::Reading reading) {
  if (folder.empty()) return std::nullopt;
  StatusOr<db::Generation> own = db::OpenCurrent(folder, reading);
  if (own.ok() ? IsUnused(*own) : absl::IsNotFound(own.status())) return std::nullopt;
  return own;
}

Status AddConfiguredIndex(OpenAnyIndex open, Console& console, SharedIndexes& shared) {
  StatusOr<db::Generation> published =
      open({IndexChoice::Kind::kConfigured}, console, db::Reading::kAnyAmount);
  if (absl::IsInvalidArgument(published.status())) return published.status();
  if (!published.ok()) {
    console.Warn("answering without the published index: " + Message(published.status()));
    shared.lacks_published = true;
  } else if (!IsUnused(*published)) {
    shared.layers.push_back(*std::move(published));
  }
  return OkStatus();
}

Status AddBuiltinIndex(db::Reading reading, SharedIndexes& shared) {
  StatusOr<db::Generation> builtin = OpenBuiltinIndex(reading);
  if (absl::IsNotFound(builtin.status())) return OkStatus();
  ASSIGN_OR_RETURN(shared.layers.emplace_back(), std::move(builtin));
  return OkStatus();
}

const db::Generation& OwnOrBuiltin(std::span<const db::Reader> layers) {
  const db::Generation& first = layers.front().generation();
  return first.origin.kind == IndexOrigin::Kind::kFolder ? first : layers.back().generation();
}

IndexOrigin DatedOrigin(const db::Generation& generation) {
  IndexOrigin origin = generation.origin;
  if (origin.kind == IndexOrigin::Kind::kFolder)
    origin.date = db::CommitTime(generation.index_folder);
  return origin;
}

}  // namespace symdb
