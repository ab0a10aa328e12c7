// A conda channel's repodata.json (CEP 36). It can be hundreds of megabytes, so it is parsed as it
// is unpacked, and each wanted record is handed on at once.
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <zstd.h>

#include "core/base/limits.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "core/records/conda_record.h"
#include "indexer/remote/listing.h"

namespace symdb {
namespace {

// A RapidJSON input stream over a file, under zstd or plain.
class Input {
 public:
  using Ch = char;
  Input(File& file, bool zstd, const HttpClient& http)
      : file_(file), http_(http), context_(zstd ? ZSTD_createDCtx() : nullptr, ZSTD_freeDCtx) {
    Fill();
  }

  char Peek() const { return at_ < end_ ? text_[at_] : '\0'; }
  char Take() {
    const char c = Peek();
    if (++at_ >= end_) Fill();
    return c;
  }
  size_t Tell() const { return before_ + at_; }
  // The interface of an output stream, which parsing never uses.
  char* PutBegin() { return nullptr; }
  void Put(char /*c*/) {}
  size_t PutEnd(char* /*begin*/) { return 0; }

  const Status& status() const { return status_; }

 private:
  size_t Read(std::string& buffer) {
    const StatusOr<size_t> count = file_.Read(buffer.data(), buffer.size());
    status_.Update(count.status());
    return count.value_or(0);
  }

  void Fill() {
    before_ += std::exchange(end_, 0);
    at_ = 0;
    if (before_ > limits::kListingBytes)
      status_.Update(
          OverLimit("it unpacks to more than ", Grouped(limits::kListingBytes), " bytes"));
    if (http_.interrupted()) status_.Update(absl::CancelledError("interrupted"));
    if (!context_ && status_.ok()) end_ = Read(text_);
    while (context_ && end_ == 0 && status_.ok()) {
      if (input_.pos == input_.size) input_ = {packed_.data(), Read(packed_), 0};
      ZSTD_outBuffer output{text_.data(), text_.size(), 0};
      const size_t left = ZSTD_decompressStream(context_.get(), &output, &input_);
      if (ZSTD_isError(left) != 0) status_ = Damaged("its zstd data cannot be read");
      end_ = output.pos;
      if (input_.size > 0 || end_ > 0) {
        in_frame_ = left != 0;
        continue;
      }
      if (in_frame_) status_.Update(Damaged("its zstd data is cut short"));
      break;
    }
  }

  File& file_;
  const HttpClient& http_;
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_;
  std::string packed_ = std::string(size_t{128} << 10, '\0');
  std::string text_ = packed_;
  ZSTD_inBuffer input_{};
  size_t before_ = 0;
  size_t at_ = 0;
  size_t end_ = 0;
  bool in_frame_ = true;
  Status status_;
};

class Records : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Records> {
 public:
  // The files lie beside the listing at `url`, unless it gives a base_url.
  Records(std::string source, std::string_view subdir, std::string url, const Lister::Sink& sink)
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

Status ReadRecords(File& file, bool zstd, const HttpClient& http, Records& records) {
  Input input(file, zstd, http);
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(input, records);
  RETURN_IF_ERROR(input.status());
  RETURN_IF_ERROR(records.status);
  if (!result.IsError() || result.Code() == rapidjson::kParseErrorDocumentEmpty) return OkStatus();
  return Damaged("invalid JSON at byte ", result.Offset(), ": ",
                 rapidjson::GetParseError_En(result.Code()));
}

}  // namespace

StatusOr<bool> Lister::Subdir(const std::string& channel, std::string_view subdir,
                              const Sink& sink) {
  const std::string url = Below(channel, Cat(subdir, "/repodata.json"));
  StatusOr<Document> document =
      Fetch(channel, {.url = Below(channel, Cat(subdir, "/repodata.json.zst")), .accept = "*/*"});
  // For a file that they do not have, servers answer 400, 401, 403 and 406 as well as 404.
  const bool zstd =
      document.ok() ? !document->absent() : HttpStatusOf(document.status()) / 100 != 4;
  const std::string place = Cat(subdir, "/repodata.json at ", PublicAddress(channel));
  if (!zstd) document = Fetch(channel, {.url = url, .compressed = true});
  RETURN_IF_ERROR(InContext(place, document.status()));
  if (document->absent()) return false;

  Records records(PublicAddress(ChannelName(channel)), subdir, url, sink);
  const auto read = [&] {
    return InContext(place, ReadRecords(document->file, zstd, http_, records));
  };
  RETURN_IF_ERROR(read());
  if (!records.base_came_late) return true;
  sink.restart();
  document->file.Rewind();
  RETURN_IF_ERROR(read());
  return true;
}

}  // namespace symdb
