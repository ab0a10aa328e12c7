// A conda channel's repodata.json (CEP 36). It can be hundreds of megabytes, so it is parsed as it
// is unpacked, and each wanted record is handed on at once.
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <zstd.h>

#include "core/base/limits.h"
#include "core/packaging/secrets.h"
#include "core/packaging/url.h"
#include "indexer/remote/listing.h"
#include "indexer/remote/repodata_records.h"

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

Status ReadRecords(File& file, bool zstd, const HttpClient& http, RepodataRecords& records) {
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
  if (sink.may_want) {
    ASSIGN_OR_RETURN(const bool is_sharded, ShardedSubdir(channel, subdir, sink));
    if (is_sharded) return true;
  }
  const std::string url = Below(channel, Cat(subdir, "/repodata.json"));
  StatusOr<Document> document = Fetch(
      channel, {.url = Below(channel, Cat(subdir, "/repodata.json.zst")), .accept = "*/*"}, {});
  // For a file that they do not have, servers answer 400, 401, 403 and 406 as well as 404.
  const bool zstd =
      document.ok() ? !document->absent() : HttpStatusOf(document.status()) / 100 != 4;
  const std::string place = Cat(subdir, "/repodata.json at ", PublicAddress(channel));
  if (!zstd) document = Fetch(channel, {.url = url, .compressed = true}, {});
  RETURN_IF_ERROR(InContext(place, document.status()));
  if (document->absent()) return false;

  RepodataRecords records(PublicAddress(ChannelName(channel)), subdir, url, sink);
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
