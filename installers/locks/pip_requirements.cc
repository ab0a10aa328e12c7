// pip's requirements file. As in pip, lines are joined first, then comments are cut, then variables
// are put in. What is left is a requirement, options, or a requirement and its own options.
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>

#include "core/base/limits.h"
#include "core/base/utf8.h"
#include "core/os/paths.h"
#include "installers/locks/formats.h"
#include "installers/settings/surroundings.h"

namespace symdb {
namespace {

struct PipOption {
  std::string_view name;
  std::string_view letter;
  bool takes_value = true;
};

constexpr PipOption kPipOptions[] = {{"--index-url", "-i"},
                                     {"--extra-index-url"},
                                     {"--find-links", "-f"},
                                     {"--requirement", "-r"},
                                     {"--constraint", "-c"},
                                     {"--editable", "-e"},
                                     {"--config-settings", "-C"},
                                     {"--hash"},
                                     {"--trusted-host"},
                                     {"--no-binary"},
                                     {"--only-binary"},
                                     {"--use-feature"},
                                     {"--all-releases"},
                                     {"--only-final"},
                                     {"--global-option"},
                                     {"--no-index", "", false},
                                     {"--pre", "", false},
                                     {"--prefer-binary", "", false},
                                     {"--require-hashes", "", false},
                                     {"--no-require-hashes", "", false}};

// A long name may be cut short, as long as it stands for one option.
const PipOption* FindPipOption(std::string_view given) {
  std::vector<const PipOption*> starting;
  for (const PipOption& option : kPipOptions) {
    if (given == option.name || given == option.letter) return &option;
    if (option.name.starts_with(given)) starting.push_back(&option);
  }
  return starting.size() == 1 ? starting[0] : nullptr;
}

std::vector<std::string> LogicalLines(std::string_view text, bool with_variables) {
  std::vector<std::string> lines = {""};
  for (std::string_view line : Split(text, '\n')) {
    const bool comment = Trim(line).starts_with('#');
    const bool goes_on = !comment && ConsumeSuffix(line, "\\");
    Append(lines.back(), comment ? " " : "", line);
    if (!goes_on) lines.emplace_back();
  }
  for (std::string& line : lines) {
    line = ' ' + ReplaceAll(line, "\t", " ");
    line = std::string(Trim(std::string_view(line).substr(0, line.find(" #"))));
    if (with_variables) line = WithVariables(line, /*bare=*/false);
  }
  std::erase(lines, "");
  return lines;
}

class RequirementsReader {
 public:
  explicit RequirementsReader(PackageList& list) : list_(list) {}

  struct Origin {
    std::string path;
    bool constrains = false;
    int depth = 0;
  };

  Status Read(std::string_view text, const Origin& origin) {
    for (const std::string& line : LogicalLines(text, !list_.is_foreign)) {
      const size_t options = line.starts_with('-') ? 0 : std::min(line.find(" -"), line.size());
      const std::string requirement(Trim(std::string_view(line).substr(0, options)));
      if (!requirement.empty()) AddRequirement(requirement, origin);
      for (const auto& [name, value] : OptionsIn(line.substr(options))) {
        if (name == "--hash") list_.hashes[requirement].push_back(value);
        // After a requirement, pip passes over those that are for the whole file.
        if (requirement.empty()) RETURN_IF_ERROR(Apply(name, value, origin));
      }
    }
    return OkStatus();
  }

 private:
  std::vector<std::pair<std::string_view, std::string>> OptionsIn(const std::string& text) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(text, saver, words);
    std::vector<std::pair<std::string_view, std::string>> options;
    for (size_t i = 0; i < words.size(); ++i) {
      const std::string_view word = words[i];
      if (!word.starts_with('-')) continue;
      const bool is_long = word.starts_with("--");
      const std::string_view name = word.substr(0, is_long ? word.find('=') : 2);
      const PipOption* option = FindPipOption(name);
      if (option == nullptr) {
        list_.unknown_options.emplace_back(name);
        continue;
      }
      std::string_view value = word.substr(std::min(word.size(), name.size() + size_t{is_long}));
      if (option->takes_value && word == name && i + 1 < words.size()) value = words[++i];
      options.emplace_back(option->name, value);
    }
    return options;
  }

  void AddRequirement(const std::string& text, const Origin& origin) {
    const std::string_view start = Trim(std::string_view(text).substr(0, text.find(';')));
    const bool by_place = (Contains(start, "/") && !Contains(start, "::")) ||
                          start.starts_with('.') || start.ends_with(".whl");
    if (origin.constrains) {
      if (!by_place) list_.constraints.push_back(text);
    } else {
      (by_place ? list_.places : list_.wheels).push_back(text);
    }
  }

  Status Include(const std::string& place, bool constrains, const Origin& from) {
    constexpr int kDeepest = 8;
    constexpr int kMostFiles = 256;
    if (from.depth >= kDeepest || ++included_ > kMostFiles)
      return Invalid("requirements files include each other too deeply");
    if (list_.is_foreign) return Invalid("it includes ", place, ": put its lines in the one file");
    if (Contains(place, "://"))
      return Invalid("it includes ", place, ": download that, and name the file");
    const std::string path = PlaceFrom(std::string(DirName(from.path)), place);
    ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, limits::kLockBytes));
    return Read(ReplaceAll(text, "\r\n", "\n"), {path, constrains, from.depth + 1});
  }

  Status Apply(std::string_view name, const std::string& value, const Origin& origin) {
    if (name == "--requirement" || name == "--constraint")
      return Include(value, name == "--constraint", origin);
    if (name == "--index-url") {
      std::erase_if(list_.sources, [](const WheelSource& source) { return !source.is_links; });
      list_.sources.push_back({.url = value, .is_default = true, .is_configured = false});
      list_.replaces_index = true;
    }
    if (name == "--extra-index-url")
      list_.sources.push_back({.url = value, .is_configured = false});
    if (name == "--no-index") list_.no_index = true;
    if (name == "--trusted-host") list_.trusted_hosts.push_back(value);
    if (name == "--editable") list_.places.push_back(value);
    if (name == "--find-links" && !list_.is_foreign) {
      const std::string beside = PlaceFrom(std::string(DirName(origin.path)), value);
      list_.sources.push_back(
          {.url = Exists(beside) ? beside : value, .is_links = true, .is_configured = false});
    }
    return OkStatus();
  }

  PackageList& list_;
  int included_ = 0;
};

}  // namespace

Status ParsePipRequirements(std::string_view text, const std::string& path, PackageList& list) {
  return RequirementsReader(list).Read(text, {path});
}

}  // namespace symdb
