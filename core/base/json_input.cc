#include "core/base/json_input.h"
#include "core/base/utf8.h"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <vector>

namespace symdb {
namespace {

class PathHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, PathHandler> {
 public:
  explicit PathHandler(const JsonVisitor& visit) : visit_(visit) {}

  bool Bool(bool value) { return Give(value ? "true" : "false"); }
  bool String(const char* text, unsigned size, bool /*copy*/) { return Give({text, size}); }
  bool StartObject() { return Enter(path_.empty() ? "" : "."); }
  bool StartArray() { return !starts_.empty() && Enter("[]"); }
  bool EndArray(unsigned /*count*/) { return Leave(); }
  bool EndObject(unsigned /*count*/) { return Leave() && (!path_.ends_with("[]") || Give("")); }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    path_.resize(starts_.back() == 0 ? 0 : starts_.back() + 1);
    path_.append(text, size);
    return true;
  }

 private:
  bool Give(std::string_view value) {
    if (!starts_.empty()) visit_(path_, value);
    return !starts_.empty();
  }
  bool Enter(std::string_view mark) {
    constexpr size_t kDeepest = 100;
    starts_.push_back(path_.size());
    path_ += mark;
    return starts_.size() <= kDeepest;
  }
  bool Leave() {
    path_.resize(starts_.back());
    starts_.pop_back();
    return true;
  }

  const JsonVisitor& visit_;
  std::string path_;
  std::vector<size_t> starts_;  // The length of the path at each open object and array.
};

}  // namespace

Status VisitJson(std::string text, const JsonVisitor& visit) {
  ASSIGN_OR_RETURN(text, DecodeText(std::move(text)));
  rapidjson::InsituStringStream stream(text.data());
  PathHandler handler(visit);
  const rapidjson::ParseResult result = rapidjson::Reader().Parse < rapidjson::kParseInsituFlag |
                                        rapidjson::kParseNumbersAsStringsFlag > (stream, handler);
  if (result.Code() == rapidjson::kParseErrorTermination) {
    return Damaged("it is no JSON object, or nests too deeply");
  }
  if (result.IsError()) {
    return Damaged("invalid JSON at byte ", result.Offset(), ": ",
                   rapidjson::GetParseError_En(result.Code()));
  }
  return OkStatus();
}

}  // namespace symdb
