#include "indexer/remote/settings.h"

#include <glob.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/packaging/url.h"
#include "indexer/remote/listing.h"

namespace symdb {
namespace {

std::string Variable(const std::string& name, std::string_view fallback = "") {
  const char* value = std::getenv(name.c_str());
  return std::string(value != nullptr && *value != '\0' ? value : fallback);
}

std::string TextOf(const std::string& path) {
  return ReadTextFile(path, limits::kMetadataBytes).value_or("");
}

std::vector<std::string> Glob(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0)
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

// The environments that the user works in, and the prefix of each folder on PATH.
std::vector<std::string> Prefixes(const std::string& prefix) {
  std::vector<std::string> prefixes = {prefix, Variable("VIRTUAL_ENV"), Variable("CONDA_PREFIX"),
                                       Variable("MAMBA_ROOT_PREFIX")};
  const std::string path = Variable("PATH");
  for (const std::string_view folder : Split(path, ':'))
    prefixes.emplace_back(folder.starts_with('/') ? DirName(folder) : "");
  std::erase(prefixes, "");
  return prefixes;
}

// The first quoted address after `mark` in a tool's source, which is read and not run.
std::string BuiltInAddress(const std::string& prefix, std::string_view file,
                           std::string_view mark) {
  for (const std::string& one : Prefixes(prefix)) {
    for (const std::string& path : Glob(Cat(one, "/lib/python3*/*-packages/", file))) {
      const std::string text = TextOf(path);
      const size_t start = text.find("https://", text.find(mark));
      if (start != std::string::npos)
        return text.substr(start, text.find_first_of("\"'", start) - start);
    }
  }
  return "";
}

void ReadIni(const std::string& path, std::map<std::string, std::string>& values) {
  const std::string text = TextOf(path);
  std::string_view section;
  std::string key;
  size_t key_indent = 0;
  for (std::string_view line : Split(text, '\n')) {
    const size_t indent = ConsumeWhile(line, IsSpace).size();
    if (line.empty() || Contains("#;", line.substr(0, 1))) continue;
    const bool ours = section == "[global]" || section == "[install]" || section == "[download]";
    const size_t mark = line.find_first_of("=:");
    if (!key.empty() && indent > key_indent) {
      if (ours) Append(values[key], ' ', Trim(line));
    } else if (line.starts_with('[')) {
      section = Trim(line);
      key.clear();
    } else if (mark != std::string_view::npos) {
      key = ReplaceAll(Lower(Trim(line.substr(0, mark))), "_", "-");
      key_indent = indent;
      if (ours) values[key] = Trim(line.substr(mark + 1));
    }
  }
}

std::string WithVariables(std::string text) {
  for (size_t at = 0; (at = text.find("${", at)) != std::string::npos &&
                      text.find('}', at) != std::string::npos;) {
    const size_t size = text.find('}', at) + 1 - at;
    const std::string value = Variable(text.substr(at + 2, size - 3));
    text.replace(at, size, value);
    at += value.size();
  }
  return text;
}

// The nearest first. One that cannot be read is left out.
std::vector<YAML::Node> CondaConfigs(const std::string& prefix) {
  const std::string home = Variable("HOME");
  std::vector<std::string> paths = {
      Variable("CONDARC"),
      Variable("MAMBARC"),
      prefix + "/.condarc",
      Variable("CONDA_PREFIX") + "/.condarc",
      home + "/.mambarc",
      home + "/.condarc",
      home + "/.conda/.condarc",
      Variable("XDG_CONFIG_HOME", home + "/.config") + "/conda/.condarc"};
  for (const std::string& one : Prefixes(prefix)) paths.push_back(one + "/.condarc");
  paths.emplace_back("/etc/conda/.condarc");
  std::vector<YAML::Node> configs;
  for (const std::string& path : paths) {
    try {
      if (const YAML::Node config = YAML::Load(TextOf(path)); config.IsMap())
        configs.push_back(config);
    } catch (const YAML::Exception&) {
      continue;
    }
  }
  return configs;
}

std::string Scalar(const YAML::Node& node) {
  return node && node.IsScalar() ? WithVariables(node.Scalar()) : "";
}

std::vector<std::string> Scalars(const YAML::Node& node) {
  std::vector<std::string> texts;
  for (size_t i = 0; node && node.IsSequence() && i < node.size(); ++i) {
    if (node[i].IsScalar()) texts.push_back(Scalar(node[i]));
  }
  return texts;
}

Status ReadList(const std::string& path, bool conda, int depth, RequirementList& list);

Status ReadRequirementLine(std::string_view line, const std::string& path, bool conda, int depth,
                           RequirementList& list) {
  line = Trim(
      line.substr(0, line.starts_with('#') ? 0 : std::min(line.find(" #"), line.find(" --hash"))));
  if (line.empty() || line == "@EXPLICIT") return OkStatus();
  if (!line.starts_with('-')) {
    const bool by_place = Contains(line.substr(0, line.find(';')), "/") && !Contains(line, "::");
    if (by_place || line.starts_with('.')) {
      list.passed_over.push_back(WithoutCredentials(line));
    } else {
      (conda ? list.conda : list.wheels).emplace_back(line);
    }
    return OkStatus();
  }
  const std::string_view flag =
      line.substr(0, line.starts_with("--") ? line.find_first_of(" =\t") : 2);
  const std::string value = WithVariables(
      std::string(Trim(line.substr(std::min(line.size(), flag.size() + size_t{flag.size() > 2})))));
  if (flag == "-r" || flag == "--requirement")
    return ReadList(value.starts_with('/') ? value : Cat(DirName(path), '/', value), conda,
                    depth + 1, list);
  if (flag == "-i" || flag == "--index-url" || flag == "--extra-index-url")
    list.pip.indexes.push_back(value);
  if (flag == "-i" || flag == "--index-url" || flag == "--no-index") list.replaces_index = true;
  if (flag == "-f" || flag == "--find-links") list.pip.find_links.push_back(value);
  if (flag == "-e" || flag == "--editable") list.passed_over.push_back(WithoutCredentials(value));
  return OkStatus();
}

Status ReadList(const std::string& path, bool conda, int depth, RequirementList& list) {
  if (depth > 8) return Invalid(path, ": requirements files include each other too deeply");
  ASSIGN_OR_RETURN(std::string text, ReadTextFile(path, limits::kMetadataBytes));
  if (text.find('\0') != std::string::npos)
    return Invalid(path, " holds zero bytes, as UTF-16 without its mark does: save it as UTF-8");
  text = ReplaceAll(ReplaceAll(text, "\r\n", "\n"), "\r", "\n");
  if (!Contains('\n' + text, "\ndependencies:")) {
    const std::string joined = ReplaceAll(ReplaceAll(text, "\\\n", " "), "\t", " ");
    for (const std::string_view line : Split(joined, '\n'))
      RETURN_IF_ERROR(ReadRequirementLine(Trim(line), path, conda, depth, list));
    return OkStatus();
  }
  try {
    const YAML::Node root = YAML::Load(text);
    std::ranges::copy(Scalars(root["channels"]), std::back_inserter(list.channels));
    std::erase(list.channels, "nodefaults");
    std::ranges::copy(Scalars(root["dependencies"]), std::back_inserter(list.conda));
    for (const YAML::Node& item : root["dependencies"]) {
      for (const std::string& line :
           item.IsMap() ? Scalars(item["pip"]) : std::vector<std::string>())
        RETURN_IF_ERROR(ReadRequirementLine(line, path, false, depth, list));
    }
  } catch (const YAML::Exception& error) {
    return Invalid(path, " is no environment file: ", error.what());
  }
  return OkStatus();
}

}  // namespace

PipSettings ReadPipSettings(const std::string& prefix) {
  const std::string home = Variable("HOME");
  std::map<std::string, std::string> values;
  for (const std::string& path :
       {std::string("/etc/xdg/pip/pip.conf"), std::string("/etc/pip.conf"), home + "/.pip/pip.conf",
        Variable("XDG_CONFIG_HOME", home + "/.config") + "/pip/pip.conf",
        (prefix.empty() ? Variable("VIRTUAL_ENV") : prefix) + "/pip.conf",
        Variable("PIP_CONFIG_FILE")}) {
    if (Variable("PIP_CONFIG_FILE") != "/dev/null") ReadIni(path, values);
  }
  const auto get = [&](const std::string& key) {
    std::string name = "PIP_" + ReplaceAll(key, "-", "_");
    std::ranges::transform(name, name.begin(), [](char c) {
      return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c;
    });
    return Variable(name, values[key]);
  };
  PipSettings settings{.proxy = get("proxy"), .certificates = get("cert")};
  for (const char* name : {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    if (settings.certificates.empty()) settings.certificates = Variable(name);
  }
  const std::string links = get("find-links");
  for (const std::string_view one : Words(links)) settings.find_links.emplace_back(one);
  if (const std::string off = Lower(get("no-index")); off == "1" || off == "true" || off == "yes")
    return settings;
  std::string indexes = get("index-url").empty()
                            ? Variable("UV_DEFAULT_INDEX", Variable("UV_INDEX_URL"))
                            : get("index-url");
  if (indexes.empty()) {
    indexes = BuiltInAddress(prefix, "pip/_internal/models/index.py", "\nPyPI =");
    if (!indexes.empty()) indexes += "simple";
  }
  Append(indexes, ' ', get("extra-index-url"));
  for (const std::string_view one : Words(indexes)) settings.indexes.emplace_back(one);
  return settings;
}

std::vector<std::string> ConfiguredChannels(const std::string& prefix) {
  std::vector<std::string> channels;
  const std::string given = Variable("CONDA_CHANNELS");
  for (const std::string_view one : Split(given, ',')) {
    if (!Trim(one).empty()) channels.emplace_back(Trim(one));
  }
  for (const YAML::Node& config : CondaConfigs(prefix)) {
    if (channels.empty()) channels = Scalars(config["channels"]);
  }
  return channels;
}

StatusOr<std::string> ChannelUrl(const std::string& channel, const std::string& prefix) {
  if (Contains(channel, "://") || channel.starts_with('/') || channel.starts_with('.'))
    return AsUrl(channel);
  std::string alias = Variable("CONDA_CHANNEL_ALIAS");
  for (const YAML::Node& config : CondaConfigs(prefix)) {
    const YAML::Node custom = config["custom_channels"];
    if (custom && custom.IsMap() && !Scalar(custom[channel]).empty())
      return Below(Scalar(custom[channel]), channel);
    if (alias.empty()) alias = Scalar(config["channel_alias"]);
  }
  // The history has a line "+ADDRESS/SUBDIR::PACKAGE" for each package that was installed.
  for (const std::string& one : alias.empty() ? Prefixes(prefix) : std::vector<std::string>()) {
    const std::string history = TextOf(one + "/conda-meta/history");
    for (std::string_view line : Split(history, '\n')) {
      const std::string address =
          ConsumePrefix(line, "+") ? ChannelName(line.substr(0, line.rfind("::"))) : "";
      if (Contains(address, "://") && address.ends_with('/' + channel)) return address;
    }
  }
  if (alias.empty() && channel != "defaults")
    alias = BuiltInAddress(prefix, "conda/base/constants.py", "\nDEFAULT_CHANNEL_ALIAS");
  if (alias.empty())
    return Invalid("no setting gives the address of the channel ", channel,
                   ": pass it as --channel URL, or set channel_alias");
  return Below(alias, channel);
}

Status ReadRequirementList(const std::string& path, bool conda, RequirementList& list) {
  return ReadList(path, conda, 0, list);
}

}  // namespace symdb
