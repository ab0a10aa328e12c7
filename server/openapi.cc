// The OpenAPI description, made from the table of questions.
#include "api/questions.h"
#include "server/service.h"

namespace symdb {
namespace {

template <class Enum>
std::string Choice() {
  return Cat(R"({"type":"string","enum":[")", Join(Spellings(Enum{}), R"(",")"), R"("]})");
}

std::string SchemaOf(std::string_view name, bool required) {
  if (IsFlag(name)) return R"({"type":"boolean"})";
  if (name == "ecosystem") return Choice<Ecosystem>();
  if (name == "os") return Choice<Os>();
  if (name == "arch") return Choice<Arch>();
  if (name == "kind") return Choice<BinaryKind>();
  if (name == "limit")
    return R"({"type":"integer","minimum":0,"description":"0 for all; at most 1000 where there is a cursor."})";
  return name == "package" && !required ? R"({"type":"array","items":{"type":"string"}})"
                                        : R"({"type":"string"})";
}

std::string Parameter(std::string_view name, bool required) {
  return Cat(R"({"in":"query","name":")", name, R"(","required":)", required ? "true" : "false",
             R"(,"schema":)", SchemaOf(name, required), '}');
}

std::string Responses(std::string_view command) {
  const auto content = [](std::string_view definition) {
    return Cat(R"("content":{"application/json":{"schema":{"$ref":"schema.json#/$defs/)",
               definition, R"("}}})");
  };
  return Cat(R"("responses":{"200":{"description":"The answer, also for a miss.",)",
             content(command), R"(},"304":{"description":"As the ETag in If-None-Match."},)",
             R"("default":{"description":"A wrong request, a limit or an unreadable index.",)",
             content("error"), "}}");
}

}  // namespace

std::string OpenApiDocument() {
  std::string paths;
  for (const Question& question : Questions()) {
    std::vector<std::string> parameters;
    for (const std::string_view name : Words(question.operands))
      parameters.push_back(Parameter(name, true));
    for (const std::string_view name : Words(question.options))
      parameters.push_back(Parameter(name, false));
    Append(paths, R"("/api/v1/)", question.name, R"(":{"get":{"operationId":")", question.name,
           R"(","summary":"As `symdb )", question.name, R"( --json`.","parameters":[)",
           Join(parameters, ","), "],", Responses(question.name), "}},");
  }
  return Cat(
      R"({"openapi":"3.1.0","info":{"title":"symdb","version":"1"},"paths":{)", paths,
      R"("/api/v1/explain":{"get":{"operationId":"explain","parameters":[)",
      Parameter("text", true), "],", Responses("explain"),
      R"(},"post":{"operationId":"explain-body","requestBody":{"required":true,"content":{"text/plain":{"schema":{"type":"string"}}}},)",
      Responses("explain"),
      R"(}},"/healthz":{"get":{"operationId":"health","responses":{"200":{"description":"The index is open."},"503":{"description":"It is not."}}}}}})",
      '\n');
}

}  // namespace symdb
