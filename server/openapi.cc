// The OpenAPI description, made from the definitions of the commands.
#include "report/json_writer.h"
#include "server/service.h"

namespace symdb {
namespace {

void ValueSchema(JsonWriter& json, const Option& option) {
  if (option.takes == Takes::kNothing) return json.Field("type", "boolean");
  if (option.takes == Takes::kNumber) {
    json.Field("type", "integer");
    return json.Field("minimum", 0);
  }
  json.Field("type", "string");
  if (!option.choices.empty()) json.Field("enum", option.choices);
}

void Parameter(JsonWriter& json, const Option& option, bool required) {
  json.Item([&] {
    json.Field("in", "query");
    json.Field("name", option.name);
    json.Field("description", option.help);
    json.Field("required", required);
    json.Object("schema", [&] {
      if (!option.repeats) return ValueSchema(json, option);
      json.Field("type", "array");
      json.Object("items", [&] { ValueSchema(json, option); });
    });
  });
}

void OptionParameters(JsonWriter& json, const Command& command) {
  for (const Option& option : command.options) {
    if ((option.offered & kHttp) != 0) Parameter(json, option, /*required=*/false);
  }
}

void Parameters(JsonWriter& json, const Command& command) {
  for (const Operand& operand : command.operands) {
    if ((operand.offered & kHttp) == 0) continue;
    const std::string name = Lower(operand.name);
    Parameter(json, {.name = name, .takes = Takes::kText, .help = operand.help},
              operand.required() || operand.may_be_body);
  }
  OptionParameters(json, command);
}

// With a `definition` of schema.json for its body, if it has one.
void Response(JsonWriter& json, std::string_view status, std::string_view description,
              std::string_view definition = "") {
  json.Object(status, [&] {
    json.Field("description", description);
    if (definition.empty()) return;
    json.Object("content", [&] {
      json.Object("application/json", [&] {
        json.Object("schema", [&] { json.Field("$ref", Cat("schema.json#/$defs/", definition)); });
      });
    });
  });
}

void Responses(JsonWriter& json, std::string_view definition) {
  json.Object("responses", [&] {
    Response(json, "200", "The answer, also for a miss.", definition);
    Response(json, "304", "As the ETag in If-None-Match.");
    Response(json, "default", "A wrong request, a limit or an unreadable index.", "error");
  });
}

void Body(JsonWriter& json, const Command& command) {
  const Operand* const operand = BodyOperand(command);
  json.Field("description", operand != nullptr ? operand->help : "Up to 1,000 symbols, one a line");
  json.Field("required", true);
  json.Object("content", [&] {
    json.Object(command.name == "doctor" ? "application/gzip" : "text/plain",
                [&] { json.Object("schema", [&] { json.Field("type", "string"); }); });
  });
}

void Operations(JsonWriter& json, const Command& command) {
  json.Object("get", [&] {
    json.Field("operationId", command.name);
    json.Field("summary", command.summary);
    json.Field("description",
               Cat("As `symdb ", command.name, " --json`",
                   command.HasOption("after")
                       ? Cat(", with at most ", kMostRowsOverHttp, " rows at a time.")
                       : "."));
    json.Array("parameters", [&] { Parameters(json, command); });
    Responses(json, command.name);
  });
  if (BodyOperand(command) == nullptr && !command.batch_side) return;
  json.Object("post", [&] {
    json.Field("operationId", Cat(command.name, "-body"));
    json.Array("parameters", [&] { OptionParameters(json, command); });
    json.Object("requestBody", [&] { Body(json, command); });
    Responses(json, command.batch_side ? "batch" : command.name);
  });
}

void HealthOperation(JsonWriter& json) {
  json.Object("get", [&] {
    json.Field("operationId", "health");
    json.Object("responses", [&] {
      Response(json, "200", "The index is open. `origin` gives its age, as in stats.");
      Response(json, "503", "It is not.");
    });
  });
}

}  // namespace

std::string OpenApiDocument() {
  JsonWriter json(JsonWriter::Document::kForeign);
  json.Field("openapi", "3.1.0");
  json.Object("info", [&] {
    json.Field("title", "symdb");
    json.Field("version", "1");
  });
  json.Object("paths", [&] {
    for (const Command& command : Commands()) {
      if ((command.offered & kHttp) != 0)
        json.Object(Cat("/api/v1/", command.name), [&] { Operations(json, command); });
    }
    json.Object("/healthz", [&] { HealthOperation(json); });
  });
  return json.Finish();
}

}  // namespace symdb
