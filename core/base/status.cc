#include "core/base/status.h"

namespace symdb {
namespace {

constexpr char kIndexDamageMark[] = "symdb/index-damage";

}  // namespace

Status MarkedAsIndexDamage(Status damage) {
  damage.SetPayload(kIndexDamageMark, {});
  return damage;
}

bool IsIndexDamage(const Status& status) { return status.GetPayload(kIndexDamageMark).has_value(); }

Status InContext(std::string_view context, const Status& status) {
  if (status.ok()) return status;
  Status longer(status.code(), Cat(context, ": ", Message(status)));
  status.ForEachPayload([&longer](auto key, const auto& value) { longer.SetPayload(key, value); });
  return longer;
}

}  // namespace symdb
