#include "api/commands/settings.h"

#include "api/places.h"
#include "core/base/path.h"
#include "core/base/utf8.h"
#include "core/documents/documents.h"
#include "core/os/paths.h"

namespace symdb {
namespace {

StatusOr<std::vector<std::string>> AddressesOf(TomlView value) {
  const std::vector<TomlView> items = value.is_array() ? ItemsOf(value) : std::vector{value};
  std::vector<std::string> addresses;
  for (const TomlView item : items) {
    const std::string address(Trim(TextOf(item)));
    if (item.is_string() && address.empty()) continue;
    if (!IsIndexAddress(address)) {
      return Invalid(
          "published-index takes an address that starts with https://, http:// or "
          "file://, or a list of such mirrors");
    }
    addresses.push_back(address);
  }
  return addresses;
}

StatusOr<IndexChoice> ParseSettings(const std::string& path) {
  constexpr uint64_t kLongestFile = 1 << 16;
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, kLongestFile));
  ASSIGN_OR_RETURN(const toml::table table, ParseToml(text));
  IndexChoice choice{.kind = IndexChoice::Kind::kPublished};
  // A misspelt name must not pass, or the index would be trusted without its key.
  for (const auto& [name, value] : MembersOf(TomlView(table))) {
    if (name == "published-index") {
      ASSIGN_OR_RETURN(choice.addresses, AddressesOf(value));
    } else if (name == "public-key") {
      choice.public_key = TextOf(value);
      if (!value.is_string() || choice.public_key.empty())
        return Invalid("public-key takes a key, or the path of its file");
    } else {
      return Invalid("'", name, "' is no setting: there are published-index and public-key");
    }
  }
  if (const std::string beside = Cat(DirName(path), '/', choice.public_key);
      !choice.public_key.empty() && Exists(beside))
    choice.public_key = beside;
  return choice;
}

}  // namespace

StatusOr<IndexChoice> ReadConfiguredIndex() {
  const std::string path = SettingsFile();
  if (path.empty()) return IndexChoice();
  StatusOr<IndexChoice> choice = ParseSettings(path);
  return choice.ok() ? choice : Invalid(path, ": ", Message(choice.status()));
}

}  // namespace symdb
