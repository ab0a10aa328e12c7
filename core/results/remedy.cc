#include "core/results/remedy.h"

namespace symdb {

std::optional<PackageRef> Fix::Package() const {
  if (const auto* install = std::get_if<InstallBuilds>(&remedy))
    return PackageRef::Of(*install->builds[0]);
  if (const auto* reinstall = std::get_if<Reinstall>(&remedy)) return reinstall->package;
  if (const auto* version = std::get_if<TryVersion>(&remedy)) return version->package;
  if (const auto* require = std::get_if<Require>(&remedy))
    return PackageRef{.name = require->package};
  if (const auto* within = std::get_if<InstallWithin>(&remedy)) return within->package;
  if (const auto* sync = std::get_if<SyncProject>(&remedy)) return sync->locked[0];
  return std::nullopt;
}

}  // namespace symdb
