#include "installers/settings/conda_settings.h"

#include "core/base/add_once.h"
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/base/utf8.h"
#include "core/documents/documents.h"
#include "core/os/paths.h"
#include "core/os/user_folders.h"
#include "core/packaging/url.h"
#include "indexer/remote/listing.h"
#include "installers/project/manifest.h"

namespace symdb {
namespace {

std::string CondaConstants() { return Cat(kSitePattern, "/conda/base/constants.py"); }

// The one that counts most is last.
std::vector<std::string> CondaFiles(const std::string& prefix) {
  const std::string home = HomeFolder();
  std::vector<std::string> paths;
  const auto add_drop_ins = [&paths](const std::string& folder) {
    for (const std::string& path : Glob(folder, "*")) {
      if (path.ends_with(".yml") || path.ends_with(".yaml")) paths.push_back(path);
    }
  };
  const auto add_folder = [&](const std::string& folder) {
    if (folder.empty()) return;
    paths.insert(paths.end(), {folder + "/.condarc", folder + "/condarc"});
    add_drop_ins(folder + "/condarc.d");
    paths.push_back(folder + "/.mambarc");
  };
  if (kIsWindows) {
    add_folder("C:/ProgramData/conda");
  } else {
    add_folder("/etc/conda");
    add_folder("/var/lib/conda");
  }
  add_folder(PathVariable("MAMBA_ROOT_PREFIX"));
  if (const std::string program = PathVariable("CONDA_EXE"); !program.empty())
    add_folder(std::string(DirName(DirName(program))));
  for (const std::string& known : KnownPrefixes("")) {
    if (Exists(known + "/condabin")) add_folder(known);
  }
  add_folder(EnvironmentVariable("XDG_CONFIG_HOME", home + "/.config") + "/conda");
  add_folder(home + "/.config/conda");
  add_folder(home + "/.conda");
  paths.insert(paths.end(), {home + "/.condarc", home + "/.mambarc"});
  add_folder(prefix.empty() ? PathVariable("CONDA_PREFIX") : prefix);
  for (const char* name : {"CONDARC", "MAMBARC"}) {
    paths.push_back(EnvironmentVariable(name));
    if (!paths.back().empty()) add_drop_ins(EnvironmentVariable(name));
  }
  return paths;
}

std::string CondaValue(const YAML::Node& node) {
  return WithVariables(TextOf(node), /*bare=*/true);
}

// Lists are joined, and of single values the first that is seen counts.
void AddCondaFile(const YAML::Node& file, std::string& ssl_verify, CondaSettings& settings) {
  const auto take = [](std::string& value, const YAML::Node& node) {
    if (value.empty()) value = CondaValue(node);
  };
  const auto join = [](std::vector<std::string>& list, const YAML::Node& node) {
    for (const YAML::Node& item : ItemsOf(node)) AddOnce(list, CondaValue(item));
  };
  join(settings.channels, MemberOf(file, "channels"));
  join(settings.multichannels["defaults"], MemberOf(file, "default_channels"));
  for (const auto& [name, members] : MembersOf(MemberOf(file, "custom_multichannels")))
    join(settings.multichannels[name], members);
  for (const auto& [name, address] : MembersOf(MemberOf(file, "custom_channels")))
    take(settings.custom_channels[name], address);
  take(settings.alias, MemberOf(file, "channel_alias"));
  take(ssl_verify, MemberOf(file, "ssl_verify"));
  take(settings.route.client_certificate, MemberOf(file, "client_ssl_cert"));
  take(settings.route.client_key, MemberOf(file, "client_ssl_cert_key"));
  for (const char* scheme : {"https", "http"})
    take(settings.route.proxy, MemberOf(MemberOf(file, "proxy_servers"), scheme));
}

void AddCommaList(const std::string& variable, std::vector<std::string>& list) {
  const std::string value = EnvironmentVariable(variable);
  for (const std::string_view one : Split(value, ',')) {
    if (!Trim(one).empty()) list.emplace_back(Trim(one));
  }
}

void AddPixiChannels(const std::string& folder, CondaSettings& settings) {
  const toml::table file = TomlOfSettings(PixiManifestIn(folder), settings.problems);
  const TomlView root = PixiTablesOf(file);
  std::vector<TomlView> tables;
  for (const PixiTable& table : PixiTablesFor(root, "default")) tables.push_back(table.table);
  tables.insert(tables.end(), {root["workspace"], root["project"]});
  for (const TomlView table : tables) {
    for (const TomlView item : ItemsOf(table["channels"]))
      AddOnce(settings.channels, TextOf(item.is_table() ? item["channel"] : item));
  }
}

// The history has a line "+ADDRESS/SUBDIR::PACKAGE" for each package that was installed.
std::string AddressInHistory(const std::string& prefix, const std::string& channel) {
  for (const std::string& one : KnownPrefixes(prefix)) {
    const std::string history =
        ReadTextFile(one + "/conda-meta/history", limits::kSettingsBytes).value_or("");
    for (std::string_view line : Split(history, '\n')) {
      if (!ConsumePrefix(line, "+")) continue;
      std::string address = ChannelName(line.substr(0, line.rfind("::")));
      if (Contains(address, "://") && address.ends_with('/' + channel)) return address;
    }
  }
  return "";
}

StatusOr<std::string> AddressOfOne(const CondaSettings& settings, const std::string& channel) {
  if (Contains(channel, "://") || IsAbsolute(PortablePath(channel)) || channel.starts_with('.') ||
      channel.starts_with('~'))
    return AsUrl(PlaceFrom(".", channel));
  if (LacksScheme(".", channel))
    return Invalid("the address of a channel lacks its scheme: start it with https://");
  // "nvidia" also speaks for "nvidia/label/cuda-12.1.0".
  for (std::string_view name = channel; name != "."; name = DirName(name)) {
    const auto custom = settings.custom_channels.find(std::string(name));
    if (custom != settings.custom_channels.end()) return Below(custom->second, channel);
  }
  if (!settings.alias.empty()) return Below(settings.alias, channel);
  if (std::string address = AddressInHistory(settings.prefix, channel); !address.empty())
    return address;
  const std::vector<std::string> aliases =
      BuiltInAddresses(settings.prefix, CondaConstants(), "\nDEFAULT_CHANNEL_ALIAS", '\n');
  if (!aliases.empty()) return Below(aliases[0], channel);
  return Invalid("no setting gives the address of the channel ", channel,
                 ": pass it as --channel URL, or set channel_alias");
}

}  // namespace

CondaSettings CondaSettings::Read(const SettingsScope& scope) {
  CondaSettings settings{.prefix = scope.prefix,
                         .alias = EnvironmentVariable("CONDA_CHANNEL_ALIAS")};
  std::string ssl_verify =
      EnvironmentVariable("CONDA_SSL_VERIFY", EnvironmentVariable("MAMBA_SSL_VERIFY"));
  AddCommaList("CONDA_CHANNELS", settings.channels);
  AddCommaList("CONDA_DEFAULT_CHANNELS", settings.multichannels["defaults"]);
  const std::vector<std::string> paths = CondaFiles(scope.prefix);
  for (auto path = paths.rbegin(); path != paths.rend(); ++path) {
    const StatusOr<YAML::Node> file = ParseYaml(TextOfSettings(*path, settings.problems));
    if (file.ok()) {
      AddCondaFile(*file, ssl_verify, settings);
    } else {
      AddOnce(settings.problems, Message(InContext(*path, file.status())));
    }
  }
  if (scope.is_pixis) {  // pixi reads no channel from conda's settings.
    settings.channels.clear();
    AddPixiChannels(scope.project, settings);
  }
  settings.route.verify = !IsFalse(ssl_verify);
  const bool is_path = settings.route.verify && !IsTrue(ssl_verify) && ssl_verify != "truststore";
  if (is_path) settings.route.certificates = PlaceFrom(".", ssl_verify);
  for (const char* name : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (settings.route.certificates.empty())
      settings.route.certificates = EnvironmentVariable(name);
  }
  return settings;
}

StatusOr<std::vector<std::string>> CondaSettings::AddressesOf(const std::string& channel) const {
  const auto several = multichannels.find(channel);
  std::vector<std::string> addresses =
      several != multichannels.end() ? several->second : std::vector{channel};
  if (addresses.empty() && channel == "defaults")
    addresses =
        BuiltInAddresses(prefix, CondaConstants(),
                         kIsWindows ? "\nDEFAULT_CHANNELS_WIN" : "\nDEFAULT_CHANNELS_UNIX", ')');
  if (addresses.empty())
    return absl::NotFoundError(Cat("no setting says which channels \"", channel, "\" stands for"));
  for (std::string& one : addresses) {
    ASSIGN_OR_RETURN(one, AddressOfOne(*this, one));
  }
  return addresses;
}

}  // namespace symdb
