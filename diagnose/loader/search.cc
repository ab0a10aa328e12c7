#include "diagnose/loader/search.h"

#include <algorithm>
#include "core/path.h"

namespace symdb {
namespace {

class Search {
 public:
  Search(Tree& tree, const Host& host, std::span<const Loaded> objects, const std::string& name,
         const std::function<bool(const Lead&)>& visit)
      : tree_(tree), host_(host), objects_(objects), name_(name), visit_(visit) {
    if (!objects.empty() && objects[0].lead.rule == Rule::kProgram) program_ = objects.data();
  }

  void Run(std::optional<uint32_t> requester) {
    const Loaded* asking = requester ? &objects_[*requester] : program_;
    if (Contains(name_, "/")) {
      visit_(
          {host_.libc == Libc::kMusl ? name_ : Expand(name_, asking).value_or(name_), Rule::kPath});
    } else if (host_.libc == Libc::kMusl) {
      AsMusl(asking);
    } else {
      AsGlibc(asking);
    }
  }

 private:
  const Loaded* LoaderOf(const Loaded* object) const {
    return object->loader ? &objects_[*object->loader] : nullptr;
  }

  void AsGlibc(const Loaded* asking) {
    const auto rpath = [this](const Loaded* object) {
      const Binary& binary = object->binary();
      if (binary.rpath && !binary.runpath) TryList(*binary.rpath, Rule::kRpath, object);
    };
    if (asking != nullptr && !asking->binary().runpath) {
      for (const Loaded* object = asking; object != nullptr && object != program_;
           object = LoaderOf(object))
        rpath(object);
      if (program_ != nullptr) rpath(program_);
    }
    TryList(ReplaceAll(host_.library_path, ";", ":"), Rule::kLibraryPath, program_);
    if (asking != nullptr && asking->binary().runpath)
      TryList(*asking->binary().runpath, Rule::kRunpath, asking);

    const bool defaults = asking == nullptr || !asking->binary().Has(BinaryFlag::kNoDefaultPaths);
    if (const auto cached = host_.cache.find(name_); cached != host_.cache.end()) {
      const auto holds = [&](const std::string& folder) { return IsUnder(cached->second, folder); };
      if (defaults || std::ranges::none_of(host_.default_folders, holds))
        Try({cached->second, Rule::kCache});
    }
    for (const std::string& folder : host_.default_folders) {
      if (defaults) TryFolder(folder, Rule::kDefault, folder);
    }
  }

  // musl treats both kinds of path alike, and inherits both.
  void AsMusl(const Loaded* asking) {
    TryList(host_.library_path, Rule::kLibraryPath, nullptr);
    for (const Loaded* object = asking; object != nullptr;) {
      const Binary& binary = object->binary();
      const std::string list = binary.runpath.value_or(binary.rpath.value_or(""));
      if (!Contains(ReplaceAll(ReplaceAll(list, "$ORIGIN", ""), "${ORIGIN}", ""), "$")) {
        TryList(list, binary.runpath ? Rule::kRunpath : Rule::kRpath, object);
      }
      object = object == program_ || object->loader ? LoaderOf(object) : program_;
    }
    for (const std::string& folder : host_.default_folders)
      TryFolder(folder, Rule::kDefault, folder);
  }

  // Empty if it needs an origin that is not known.
  std::optional<std::string> Expand(std::string_view text, const Loaded* owner) const {
    const bool musl = host_.libc == Libc::kMusl;
    std::string out;
    for (size_t at = 0; (at = text.find('$')) != std::string_view::npos;) {
      out += text.substr(0, at);
      text.remove_prefix(at + 1);
      const auto take = [&](std::string_view token) {
        if (ConsumePrefix(text, Cat('{', token, '}'))) return true;
        return (musl || text.size() <= token.size() || !IsWordChar(text[token.size()])) &&
               ConsumePrefix(text, token);
      };
      if (take("ORIGIN")) {
        if (owner == nullptr) return std::nullopt;
        out += DirName(owner == program_ ? owner->real_path : Absolute(host_, owner->lead.path));
      } else if (take("PLATFORM")) {
        out += Name(host_.platform.arch);
      } else if (take("LIB")) {
        const std::string_view folder =
            host_.default_folders.empty() ? "/lib" : std::string_view(host_.default_folders[0]);
        out += folder.substr(folder.rfind("/lib") + 1);
      } else {
        out += '$';
      }
    }
    return out.append(text);
  }

  void TryList(std::string_view list, Rule rule, const Loaded* owner) {
    if (list.empty() || done_) return;
    const bool musl = host_.libc == Libc::kMusl;
    constexpr size_t kLongestList = 64 << 10;
    for (const std::string_view entry : Split(list.substr(0, kLongestList), ':')) {
      if (musl && entry.empty()) continue;
      std::optional<std::string> folder =
          musl && rule == Rule::kLibraryPath ? std::string(entry) : Expand(entry, owner);
      while (!musl && folder && folder->size() > 1 && folder->ends_with('/')) folder->pop_back();
      if (folder) TryFolder(*folder, rule, entry);
    }
  }

  void TryFolder(const std::string& folder, Rule rule, std::string_view entry) {
    if (done_) return;
    const std::string start = folder.empty() || folder == "/" ? folder : folder + '/';
    for (const std::string& subfolder : host_.subfolders) {
      if (tree_.IsFolder(Absolute(host_, start + subfolder)))
        Try({Cat(start, subfolder, '/', name_), rule, std::string(entry)});
    }
    Try({start + name_, rule, std::string(entry)});
  }

  void Try(const Lead& lead) { done_ = done_ || !visit_(lead); }

  Tree& tree_;
  const Host& host_;
  const std::span<const Loaded> objects_;
  const std::string& name_;
  const std::function<bool(const Lead&)>& visit_;
  const Loaded* program_ = nullptr;
  bool done_ = false;
};

}  // namespace

std::string Absolute(const Host& host, std::string_view path) {
  return path.starts_with('/') ? std::string(path) : JoinPath(host.working_folder, path);
}

void ForEachLead(Tree& tree, const Host& host, std::span<const Loaded> objects,
                 std::optional<uint32_t> requester, const std::string& name,
                 const std::function<bool(const Lead&)>& visit) {
  Search(tree, host, objects, name, visit).Run(requester);
}

}  // namespace symdb
