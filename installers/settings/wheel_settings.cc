#include "installers/settings/wheel_settings.h"

#include <algorithm>

#include "core/os/user_folders.h"
#include "core/packaging/url.h"

namespace symdb {

bool WheelSettings::NamesIndexes() const {
  const auto is_index = [](const WheelSource& source) { return !source.is_links; };
  const auto first = std::ranges::find_if(sources.general, is_index);
  return std::ranges::count_if(sources.general, is_index) != 1 || !first->url.empty();
}

std::string DefaultIndex(const SettingsScope& scope) {
  const std::vector<std::string> of_pip = BuiltInAddresses(
      scope.prefix, Cat(kSitePattern, "/pip/_internal/models/index.py"), "\nPyPI =", ')');
  if (!of_pip.empty()) return of_pip[0] + "simple";
  // uv's help names it.
  const std::vector<std::string> of_uv = BuiltInAddresses(scope.prefix, Cat("*/uv", kProgramSuffix),
                                                          "package index (by default: <", '>');
  return of_uv.empty() ? "" : of_uv[0];
}

std::string WithLogin(const std::string& url, const std::string& user,
                      const std::string& password) {
  const std::optional<UrlParts> parts = SplitUrl(url);
  if ((user.empty() && password.empty()) || !parts) return url;
  return Cat(parts->scheme, "://", PercentEncode(user), ':', PercentEncode(password), '@',
             parts->host, parts->path, parts->query);
}

std::string WithLoginFromVariables(const std::string& url, const std::string& prefix) {
  return WithLogin(url, EnvironmentVariable(VariableName(prefix + "_USERNAME")),
                   EnvironmentVariable(VariableName(prefix + "_PASSWORD")));
}

}  // namespace symdb
