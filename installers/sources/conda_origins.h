// Where each conda package comes from. Its record or its lock names its channel, and only a package
// that is new to the environment is looked for in all the channels of the settings.
#pragma once

#include "installers/settings/conda_settings.h"
#include "installers/sources/wheel_origins.h"

namespace symdb {

class CondaOrigins {
 public:
  // Both must outlive it.
  CondaOrigins(const Owner& owner, const NamedSources& named);

  const CondaSettings& settings() const { return settings_; }

  // Names or addresses, for a package that has no channel of its own.
  const std::vector<std::string>& general() const { return general_; }

  // A name or an address. Empty if it is not known, or if flags have replaced it.
  std::string ChannelOf(const std::string& package) const;

  // Each with the token or the password that the settings have for it.
  StatusOr<std::vector<std::string>> AddressesOf(const std::string& channel) const;
  std::string WithCredentials(const std::string& url) const;
  const std::vector<std::string>& configured_addresses() const { return configured_; }

  std::vector<SourceMatch> Match(std::span<const ArtifactPtr> builds) const;
  void FillIn(Installation& installation) const;

 private:
  bool IsFrom(const ArtifactInfo& build, const std::string& channel) const;
  std::optional<std::string> KnownChannelOf(const ArtifactInfo& build) const;
  PackageSource AsCommandNames(const std::string& channel) const;

  const Owner& owner_;
  const NamedSources& named_;
  const CondaSettings settings_;
  std::vector<std::string> general_;
  std::vector<std::string> configured_;
  std::map<std::string, std::string> homes_;  // By package.
};

}  // namespace symdb
