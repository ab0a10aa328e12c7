// pip's settings. A variable goes before [install], and that before [global], whichever file each
// is in. Within a section, the file that is read last counts.

#include <map>

#include "core/os/paths.h"
#include "core/os/user_folders.h"
#include "installers/settings/wheel_settings.h"

namespace symdb {
namespace {

using IniValues = std::map<std::string, std::string>;  // By "[section]key".

std::vector<std::string> PipFiles(const SettingsScope& scope) {
  const std::string named = EnvironmentVariable("PIP_CONFIG_FILE");
  if (named == kNullFile) return {};
  const std::string_view file = kIsWindows ? "/pip.ini" : "/pip.conf";
  std::vector<std::string> paths;
  for (const std::string& folder : SharedSettingsFolders())
    paths.push_back(Cat(folder, folder == "/etc" ? "" : "/pip", file));
  if (!Exists(named)) {
    paths.push_back(Cat(HomeFolder(), kIsWindows ? "/pip" : "/.pip", file));
    paths.push_back(Cat(UserSettingsFolder(), "/pip", file));
  }
  const std::string active =
      EnvironmentVariable("VIRTUAL_ENV", EnvironmentVariable("CONDA_PREFIX"));
  if (!scope.prefix.empty() || !active.empty())
    paths.push_back(Cat(scope.prefix.empty() ? active : scope.prefix, file));
  paths.push_back(named);
  return paths;
}

// In the dialect of Python's configparser, where a deeper indent continues a value.
void ReadIni(std::string_view text, IniValues& values) {
  std::string_view section;
  std::string key;
  size_t key_indent = 0;
  for (std::string_view line : Split(text, '\n')) {
    const size_t indent = ConsumeWhile(line, IsSpace).size();
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    const size_t mark = line.find_first_of("=:");
    if (!key.empty() && indent > key_indent) {
      Append(values[key], ' ', Trim(line));
    } else if (line.starts_with('[')) {
      section = line.substr(0, line.rfind(']') + 1);
      key.clear();
    } else if (mark != std::string_view::npos) {
      std::string_view name = Trim(line.substr(0, mark));
      ConsumePrefix(name, "--");
      key = Cat(section, ReplaceAll(Lower(name), "_", "-"));
      key_indent = indent;
      values[key] = Trim(line.substr(mark + 1));
    }
  }
}

std::string PipValue(IniValues& values, std::string_view key) {
  std::string value = EnvironmentVariable(VariableName(Cat("PIP_", key)));
  for (const char* section : {"[install]", "[global]", "[download]"}) {
    if (value.empty()) value = Trim(values[Cat(section, key)]);
  }
  return value;
}

std::vector<std::string> PipList(IniValues& values, std::string_view key) {
  const std::string value = PipValue(values, key);
  const std::vector<std::string_view> words = Words(value);
  return {words.begin(), words.end()};
}

}  // namespace

WheelSettings ReadPipSettings(const SettingsScope& scope) {
  IniValues values;
  std::vector<std::string> problems;
  for (const std::string& path : PipFiles(scope)) ReadIni(TextOfSettings(path, problems), values);
  WheelSettings settings{
      .route = {.proxy = PipValue(values, "proxy"),
                .certificates = PlaceFrom(".", PipValue(values, "cert")),
                .client_certificate = PlaceFrom(".", PipValue(values, "client-cert"))},
      .trusted_hosts = PipList(values, "trusted-host"),
      .problems = problems};
  for (const char* name : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (settings.route.certificates.empty())
      settings.route.certificates = EnvironmentVariable(name);
  }
  std::vector<WheelSource>& sources = settings.sources.general;
  for (const std::string& place : PipList(values, "find-links"))
    sources.push_back({.url = PlaceFrom(".", place), .is_links = true});
  if (IsTrue(PipValue(values, "no-index"))) return settings;
  sources.push_back({.url = PipValue(values, "index-url"), .is_default = true});
  for (const std::string& index : PipList(values, "extra-index-url")) sources.push_back({index});
  return settings;
}

}  // namespace symdb
