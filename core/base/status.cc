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
  const Status longer(status.code(), Cat(context, ": ", Message(status)));
  return IsIndexDamage(status) ? MarkedAsIndexDamage(longer) : longer;
}

}  // namespace symdb
