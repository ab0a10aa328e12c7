#include "core/packaging/secrets.h"
#include "report/json_fields.h"
#include "report/json_writer.h"
#include "report/report.h"

namespace symdb {
namespace {

struct ErrorKind {
  std::string_view code;
  std::string_view hint;
};

ErrorKind KindOf(const Status& error) {
  switch (error.code()) {
    case absl::StatusCode::kInvalidArgument:
      return {"usage", ""};
    case absl::StatusCode::kNotFound:
      return {"no-index",
              "make one with `symdb index PATH`, or name another with --db or SYMDB_DB"};
    case absl::StatusCode::kFailedPrecondition:
      return {"not-an-index", "name another index with --db or SYMDB_DB"};
    case absl::StatusCode::kOutOfRange:
      return {"not-checked", ""};
    case absl::StatusCode::kUnavailable:
      return {"busy", ""};
    case absl::StatusCode::kResourceExhausted:
      return {"limit", ""};
    case absl::StatusCode::kDataLoss:
      return {"damaged",
              IsIndexDamage(error) ? "`symdb verify` checks the index and says what to do" : ""};
    default:
      return {"io", ""};
  }
}

}  // namespace

std::string_view ErrorCode(const Status& error) { return KindOf(error).code; }

std::string ErrorMessage(const Status& error) { return WithoutSecrets(Message(error)); }

std::string ToText(const Status& error) {
  const std::string_view hint = KindOf(error).hint;
  return Cat("error: ", Printable(ErrorMessage(error)), '\n',
             hint.empty() ? "" : Cat("hint: ", hint, '\n'));
}

void JsonError(JsonWriter& json, const Status& error) {
  json.Object("error", [&] {
    json.Field("code", KindOf(error).code);
    json.Field("message", ErrorMessage(error));
  });
}

std::string ToJson(const Status& error) {
  JsonWriter json;
  JsonError(json, error);
  return json.Finish();
}

}  // namespace symdb
