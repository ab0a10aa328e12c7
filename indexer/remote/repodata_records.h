// The records of a conda channel's listing, from the events of a parser of JSON or MessagePack.
#pragma once

#include <rapidjson/reader.h>

#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "core/records/conda_record.h"
#include "indexer/remote/listing.h"

namespace symdb {

class RepodataRecords : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, RepodataRecords> {
 public:
  // The files lie beside the listing at `url`, unless it gives a base_url.
  RepodataRecords(std::string source, std::string_view subdir, std::string url,
                  const Lister::Sink& sink)
      : source_(std::move(source)), subdir_(subdir), url_(std::move(url)), sink_(sink) {}

  std::string base_url;
  bool base_came_late = false;  // After some files had been given.
  Status status;

  bool StartObject() {
    keys_.emplace_back();
    return keys_.size() < 32;
  }
  bool StartArray() { return ++arrays_ < 32 && !keys_.empty(); }
  bool EndArray(unsigned /*count*/) { return --arrays_ >= 0; }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    keys_.back().assign(text, size);
    return true;
  }
  bool EndObject(unsigned /*count*/) {
    if (InRecord())
      Keep(keys_.size() == 3 ? keys_[1] : Cat(keys_[2], '.', keys_[1]), std::exchange(file_, {}));
    keys_.pop_back();
    return status.ok();
  }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    if (keys_.empty()) return false;
    const std::string_view value(text, size);
    const std::string& key = keys_.back();
    if (keys_.size() == 2 && keys_[0] == "info" && key == "base_url" && base_url != value) {
      base_url = value;
      base_came_late = gave_some_;
    }
    if (keys_.size() == 1 && key == "removed") Withdraw(value);
    if (!InRecord()) return true;
    ArtifactInfo& info = file_.info;
    if (key == "name") info.name = value;
    if (key == "version") info.version = value;
    if (key == "build") info.build = value;
    if (key == "build_number") info.build_number = ParseUnsigned(value).value_or(0);
    if (key == "size") info.size = ParseUnsigned(value).value_or(0);
    if (key == "sha256" && size == 64) info.sha256 = FromHex(value).value_or("");
    if (key == "depends") file_.dependencies.push_back(WithoutSecrets(value));
    if (key == "md5") {
      file_.stamp = value;
      file_.other_hash = Cat("md5=", value);
    }
    if (key == "constrains") file_.constraints.push_back(WithoutSecrets(value));
    return true;
  }

 private:
  bool InRecord() const {
    return keys_.size() == 3 ? keys_[0] == "packages" || keys_[0] == "packages.conda"
                             : keys_.size() == 4 && keys_[0] == "v3";
  }

  void Keep(const std::string& name, ListedFile file) {
    std::string_view stem = name;
    if ((!ConsumeSuffix(stem, ".conda") && !ConsumeSuffix(stem, ".tar.bz2")) || Contains(name, "/"))
      return;
    file.info.ecosystem = Ecosystem::kConda;
    file.info.file_name = name;
    file.has_record = true;
    file.info.subdir = subdir_;
    file.info.source = source_;
    file.info.requires_python = RequiredPython(file.dependencies);
    if (!sink_.wants(file)) return;
    const std::string base = base_url.empty() ? url_ : ResolveUrl(url_, Below(base_url, ""));
    // It may be the token that the packages need too.
    const std::string query = base.substr(std::min(base.find('?'), base.size()));
    file.url = ResolveUrl(base, Cat("./", name, query));
    gave_some_ = true;
    if (!file.url.empty()) status.Update(sink_.take(file));
  }

  void Withdraw(std::string_view name) {
    const size_t version_end = name.rfind('-');
    const size_t name_end = name.substr(0, version_end).rfind('-');
    if (name_end == std::string_view::npos) return;
    status.Update(sink_.take({"",
                              {.ecosystem = Ecosystem::kConda,
                               .name = std::string(name.substr(0, name_end)),
                               .file_name = std::string(name),
                               .source = source_,
                               .subdir = std::string(subdir_),
                               .yanked = true}}));
  }

  const std::string source_;
  const std::string_view subdir_;
  const std::string url_;
  const Lister::Sink& sink_;
  bool gave_some_ = false;
  std::vector<std::string> keys_;
  int arrays_ = 0;
  ListedFile file_;
};

}  // namespace symdb
