// The parts that several replies share. api/schema.json describes every field.
#pragma once

#include "core/base/status.h"
#include "core/results/maintenance.h"
#include "core/results/queries.h"
#include "report/json_writer.h"

namespace symdb {

void JsonFields(JsonWriter& json, const Platform& platform);
void JsonFields(JsonWriter& json, const Paging& paging);
void JsonFields(JsonWriter& json, const PlatformCount& count);
void JsonFields(JsonWriter& json, const Totals& totals);
void JsonFields(JsonWriter& json, const IndexOrigin& origin);
void JsonFields(JsonWriter& json, const Searched& searched);
void JsonFields(JsonWriter& json, const Match& match);
void JsonFields(JsonWriter& json, const ArtifactInfo& artifact);
void JsonFields(JsonWriter& json, const UnreadableBinary& binary);
void JsonFields(JsonWriter& json, const SkipCount& skip);

void JsonFields(JsonWriter& json, const IndexResult& result);

// The fields that name an artifact in every row about it.
void JsonIdentity(JsonWriter& json, const ArtifactInfo& artifact);

void JsonError(JsonWriter& json, const Status& error);  // The member "error".

}  // namespace symdb
