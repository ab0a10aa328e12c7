#include "diagnose/loader/process.h"

#include <algorithm>
#include "core/add_once.h"

namespace symdb {
namespace {

using Kind = Failure::Kind;
using State = ObjectFile::State;

constexpr size_t kMostObjects = 4096;

bool IsMuslItself(std::string_view name) {
  constexpr std::string_view kStarts[] = {"libc.",  "libpthread.", "librt.",  "libm.",
                                          "libdl.", "libutil.",    "libxnet."};
  return std::ranges::any_of(kStarts,
                             [name](std::string_view start) { return name.starts_with(start); });
}

bool Binds(const Symbol& reference, size_t hash, const ObjectFile& file, Libc libc) {
  const std::string_view wanted = reference.attributes.version;
  int defaults = 0;
  const auto accepts = [&](const SymbolAttributes& definition) {
    const bool hidden = definition.traits.hidden_version;
    if (libc == Libc::kMusl) return !hidden && definition.traits.type != SymbolType::kIndirect;
    if (!wanted.empty())
      return definition.version == wanted || (definition.version.empty() && !hidden);
    // Without a version it takes the base or the oldest one, or else the only default.
    defaults += int{!hidden};
    const std::vector<std::string>& defined = file.binary().versions_defined;
    return definition.version.empty() || (!defined.empty() && definition.version == defined[0]);
  };
  return file.AnyDefinition(reference.name, hash, accepts) || defaults == 1;
}

// glibc's words for a file that ends the search and cannot be loaded. Empty if it can be.
std::pair<std::string, std::string> Refusal(const ObjectFile* file, const Host& host,
                                            bool starting) {
  if (file == nullptr) return {"cannot read file data", "it is a folder"};
  if (file->state() == State::kTooShort) return {"file too short", file->problem()};
  if (file->state() == State::kNoDynamicSection)
    return {"object file has no dynamic section", file->problem()};
  if (!file->sound()) return {"invalid ELF header", file->problem()};
  const Binary& binary = file->binary();
  if (binary.platform != host.platform)
    return {"invalid ELF header", Cat("it is for ", Name(binary.platform.arch))};
  if (host.libc == Libc::kMusl) return {};
  if (binary.kind == BinaryKind::kExecutable) {
    if (!binary.Has(BinaryFlag::kPositionIndependent)) {
      if (binary.soname.empty()) return {"cannot dynamically load executable", "it is a program"};
    } else if (host.glibc_minor >= 30) {
      return {"cannot dynamically load position-independent executable", "it is a program"};
    }
  }
  if (starting) return {};
  if (binary.Has(BinaryFlag::kNoOpen))
    return {"shared object cannot be dlopen()ed", "it was linked with -z nodlopen"};
  return {};
}

}  // namespace

bool Binds(const Symbol& reference, const ObjectFile& file, Libc libc) {
  return Binds(reference, TextHash()(reference.name), file, libc);
}

// Of the folders that a failure names, and of the failures of one open.
constexpr size_t kMostListed = 200;

std::optional<uint32_t> Process::FindLoaded(const std::string& name) const {
  if (musl() && (IsMuslItself(name) || name == host_->linker)) return linker_;
  for (uint32_t i = 0; i < objects_.size(); ++i) {
    const Loaded& object = objects_[i];
    if (std::ranges::count(object.names, name) > 0) return i;
    if (!musl() && (object.binary().soname == name ||
                    (object.lead.path == name && object.lead.rule != Rule::kProgram)))
      return i;
  }
  return std::nullopt;
}

uint32_t Process::Add(const Lead& lead, std::optional<uint32_t> requester) {
  const std::string path = Absolute(*host_, lead.path);
  objects_.push_back(
      {lead, tree_->RealPath(path), tree_->Object(path), tree_->Find(path)->identity, requester});
  return static_cast<uint32_t>(objects_.size() - 1);
}

std::optional<uint32_t> Process::Admit(const Lead& lead, const std::string& name,
                                       std::optional<uint32_t> requester) {
  const std::string path = Absolute(*host_, lead.path);
  const ObjectFile* file = tree_->Object(path);
  auto index = static_cast<uint32_t>(
      std::ranges::find(objects_, tree_->Find(path)->identity, &Loaded::identity) -
      objects_.begin());
  if (index == objects_.size()) {
    auto [words, reason] = Refusal(file, *host_, starting_);
    const auto runs_on_stack = [](const Binary& binary) {
      return binary.Has(BinaryFlag::kExecutableStack);
    };
    if (words.empty() && !starting_ && host_->glibc_minor >= 41 && runs_on_stack(file->binary()) &&
        std::ranges::none_of(objects_, runs_on_stack, &Loaded::binary)) {
      words = "cannot enable executable stack as shared object requires: Invalid argument";
      reason = "it asks for an executable stack, which dlopen refuses from glibc 2.41 on";
    }
    if (objects_.size() >= kMostObjects)
      words = reason =
          Cat("it takes the process past symdb's limit of ", kMostObjects, " libraries");
    if (!words.empty()) {
      const bool by_path =
          file == nullptr || file->state() == State::kTooShort || file->state() == State::kNotElf;
      const std::string message =
          musl() ? Cat("Error loading shared library ", name,
                       file == nullptr ? ": Is a directory" : ": Exec format error")
                 : Cat(by_path ? lead.path : name, ": ", words);
      failures_.push_back({Kind::kRefused, message, requester, name, path, reason});
      return std::nullopt;
    }
    index = Add(lead, requester);
  } else if (!failures_.empty()) {
    return index;  // The loader has stopped by now, and learns no more names.
  }
  // musl knows a library by one name: that of its file, from the first search that leads to it.
  std::vector<std::string>& names = objects_[index].names;
  if (!musl()) names.push_back(name);
  if (musl() && names.empty() && !Contains(name, "/"))
    names.emplace_back(BaseName(objects_[index].lead.path));
  return index;
}

std::optional<uint32_t> Process::Load(const std::string& name, std::optional<uint32_t> requester) {
  if (const std::optional<uint32_t> loaded = FindLoaded(name)) return loaded;
  Failure failure{Kind::kNotFound, "", requester, name};
  bool wrong_class = false;
  std::optional<Lead> found;
  ForEachLead(*tree_, *host_, objects_, requester, name, [&](const Lead& lead) {
    const std::string path = Absolute(*host_, lead.path);
    if (failure.searched.size() < kMostListed) failure.searched.emplace_back(DirName(lead.path));
    if (tree_->Find(path) == nullptr) return true;
    const ObjectFile* file = tree_->Object(path);
    const State state = file != nullptr ? file->state() : State::kNotElf;
    const bool foreign = state == State::kOtherArch || state == State::kWrongClass ||
                         (state == State::kSound && file->binary().platform != host_->platform);
    if (state == State::kUnreadable || (foreign && !musl())) {
      wrong_class = wrong_class || state == State::kWrongClass;
      failure.path = path;
      failure.reason =
          file->sound() ? Cat("it is for ", Name(file->binary().platform.arch)) : file->problem();
      return true;
    }
    found = lead;
    return false;
  });
  if (found) return Admit(*found, name, requester);

  failure.message =
      Cat(name, wrong_class ? ": wrong ELF class: ELFCLASS32"
                            : ": cannot open shared object file: No such file or directory");
  if (musl()) {
    failure.message = Cat("Error loading shared library ", name, ": No such file or directory");
    if (requester) Append(failure.message, " (needed by ", objects_[*requester].lead.path, ')');
  }
  failures_.push_back(std::move(failure));
  return std::nullopt;
}

void Process::LoadNeeds(std::vector<uint32_t>& closure) {
  for (size_t next = 0; next < closure.size(); ++next) {
    const uint32_t index = closure[next];
    if (!std::exchange(objects_[index].expanded, true)) {
      const Binary& binary = objects_[index].binary();
      const auto need = [&](const std::string& name, bool optional) {
        const std::optional<uint32_t> loaded = Load(name, index);
        if (loaded) objects_[index].needs.push_back(*loaded);
        if (!loaded && optional) failures_.pop_back();
      };
      for (const std::string& name : binary.needed) {
        if (failures_.size() < kMostListed) need(name, false);
      }
      for (const Filtee& filtee : binary.filtees) {
        if (!musl()) need(filtee.library, filtee.optional);
      }
    }
    for (const uint32_t need : objects_[index].needs) {
      AddOnce(closure, need);
    }
  }
}

void Process::CheckVersions(uint32_t consumer) {
  for (const VersionNeed& need : objects_[consumer].binary().versions_needed) {
    const std::optional<uint32_t> named = FindLoaded(need.library);
    if (!named || need.weak) continue;
    const Loaded& provider = objects_[*named];
    if (provider.binary().versions_defined.empty() || provider.file->DefinesVersion(need.version))
      continue;
    Failure failure{Kind::kVersion,
                    Cat(provider.lead.path, ": version `", need.version,
                        "' not found (required by ", objects_[consumer].lead.path, ')'),
                    consumer,
                    need.library,
                    Absolute(*host_, provider.lead.path),
                    "",
                    need.version};
    for (const Symbol& symbol : objects_[consumer].binary().table->symbols(Side::kImport)) {
      if (symbol.attributes.version == need.version && symbol.attributes.origin == need.library)
        failure.symbols.push_back(symbol);
    }
    failures_.push_back(std::move(failure));
  }
}

void Process::CheckStaticTls(uint32_t consumer) {
  // glibc sets 1,664 bytes aside, and alignment may leave a little more. Libraries that merely
  // prefer static TLS also draw on it, so the real limit can come sooner.
  constexpr uint64_t kSurplus = 1792;
  const Loaded& object = objects_[consumer];
  const uint64_t bytes = object.binary().static_tls_bytes;
  if (starting_ || bytes == 0 || host_->tuned_tls) return;
  if (!musl() && bytes <= kSurplus - static_tls_bytes_) {
    static_tls_bytes_ += bytes;
    return;
  }
  const std::string& path = object.lead.path;
  failures_.push_back(
      {Kind::kRefused,
       musl() ? Cat("Error relocating ", path, ": initial-exec TLS resolves to dynamic definition")
              : Cat(path, ": cannot allocate memory in static TLS block"),
       object.loader, std::string(BaseName(path)), Absolute(*host_, path),
       Cat("it needs ", Grouped(bytes),
           " bytes of static TLS, more than is left once a program runs")});
}

void Process::Relocate(uint32_t consumer, const std::vector<uint32_t>& scope, bool lazy) {
  using Slot = Reference::Kind;
  const Loaded& object = objects_[consumer];
  lazy = lazy && !object.binary().Has(BinaryFlag::kBindNow);
  Failure failure{Kind::kSymbols, "", consumer};
  const auto bind = [&](const Symbol& symbol) {
    const size_t hash = TextHash()(symbol.name);
    const auto provider = std::ranges::find_if(
        scope, [&](uint32_t i) { return Binds(symbol, hash, *objects_[i].file, host_->libc); });
    if (provider == scope.end())
      return symbol.attributes.traits.binding == Binding::kWeak || (assumed_ && assumed_(symbol));
    // Before 2.41, an assertion in ld.so fails if the library that a version names has none at all.
    if (musl() || host_->glibc_minor >= 41 || symbol.attributes.version.empty() ||
        objects_[*provider].binary().Has(BinaryFlag::kVersionTables) ||
        FindLoaded(std::string(symbol.attributes.origin)) != *provider) {
      return true;
    }
    if (failure.symbols.empty())
      failure.message = "Inconsistency detected by ld.so: check_match: Assertion failed";
    return false;
  };
  // glibc binds data before calls, and musl calls before data.
  for (const bool calls : {musl(), !musl()}) {
    for (const auto& [symbol, slot] : object.binary().references) {
      const bool deferrable =
          musl() ? slot != Slot::kData : symbol.attributes.traits.use == Use::kLazy;
      if ((slot == Slot::kCallSlot) != calls || (lazy && deferrable) || bind(symbol)) continue;
      failure.symbols.push_back(symbol);
    }
  }
  if (failure.symbols.empty()) return;
  const Symbol& first = failure.symbols[0];
  if (musl()) {
    failure.message =
        Cat("Error relocating ", object.lead.path, ": ", first.name, ": symbol not found");
  } else if (failure.message.empty()) {
    failure.message =
        Cat(object.lead.path, ": undefined symbol: ", first.name,
            first.attributes.version.empty() ? "" : ", version ", first.attributes.version);
  }
  // What lacks a whole version is already on the list, and a symbol may have several references.
  absl::flat_hash_map<std::string_view, bool, TextHash> seen;
  std::erase_if(failure.symbols, [&](const Symbol& symbol) {
    return !seen.emplace(symbol.name, true).second ||
           std::ranges::any_of(failures_, [&](const Failure& earlier) {
             return earlier.kind == Kind::kVersion && earlier.consumer == consumer &&
                    earlier.version == symbol.attributes.version;
           });
  });
  if (!failure.symbols.empty()) failures_.push_back(std::move(failure));
}

// musl goes in the order of loading. glibc sorts depth first from the far end of the closure, so
// that a library comes after its needs, and the one that was opened comes last.
std::vector<uint32_t> Process::RelocationOrder(const std::vector<uint32_t>& closure) const {
  std::vector<uint32_t> order;
  if (musl()) {
    std::ranges::sort(order = closure);
    return order;
  }
  std::vector<bool> visited(objects_.size());
  const std::function<void(uint32_t)> visit = [&](uint32_t index) {
    if (visited[index] || index == closure[0]) return;
    visited[index] = true;
    std::ranges::for_each(objects_[index].needs, visit);
    order.push_back(index);
  };
  std::for_each(closure.rbegin(), closure.rend(), visit);
  order.push_back(closure[0]);
  return order;
}

std::vector<Failure> Process::Link(std::vector<uint32_t> closure, size_t first_new, OpenMode mode) {
  const uint64_t tls_before = static_tls_bytes_;
  LoadNeeds(closure);
  std::vector<uint32_t> scope;
  for (uint32_t i = 0; i < objects_.size(); ++i) {
    if (objects_[i].global) scope.push_back(i);
  }
  std::ranges::copy_if(closure, std::back_inserter(scope),
                       [this](uint32_t i) { return !objects_[i].global; });
  if (failures_.empty()) {
    for (const uint32_t index : closure) {
      if (index >= first_new && !musl()) CheckVersions(index);
    }
    for (const uint32_t index : RelocationOrder(closure)) {
      if (index < first_new || index == linker_) continue;
      CheckStaticTls(index);
      Relocate(index, scope, mode.lazy);
    }
  }
  if (!failures_.empty()) {
    const auto wreck = std::make_shared<const Wreck>(Wreck{objects_, scope});
    for (Failure& failure : failures_) failure.wreck = wreck;
  }
  if (failures_.empty() || starting_) {
    for (const uint32_t index : closure)
      objects_[index].global = objects_[index].global || mode.global;
  } else {
    objects_.resize(first_new);
    static_tls_bytes_ = tls_before;
  }
  return std::exchange(failures_, {});
}

std::vector<Failure> Process::Start(const std::string& program) {
  const auto usable = [this](const std::string& path) {
    const ObjectFile* file = tree_->Object(path);
    return file != nullptr && file->sound();
  };
  starting_ = true;
  std::vector<uint32_t> closure;
  if (usable(program)) closure.push_back(Add({program, Rule::kProgram}, std::nullopt));
  if (usable(host_->linker)) linker_ = Add({host_->linker, Rule::kPath}, std::nullopt);
  const std::string preloads =
      ReplaceAll(Cat(host_->preload, ' ', host_->system_preload), ":", " ");
  for (const std::string_view name : Words(preloads)) {
    const size_t count = objects_.size();
    if (const std::optional<uint32_t> index = Load(std::string(name), std::nullopt);
        index == count) {
      objects_.back().lead.rule = Rule::kPreload;
      objects_.back().lead.entry = name;
      closure.push_back(*index);
    }
  }
  failures_.clear();  // A preload that is missing only draws a warning.
  if (!host_->linker.empty() && !linker_) {
    failures_.push_back({Kind::kNotFound, Cat(program, ": No such file or directory"),
                         closure.empty() ? std::nullopt : std::optional(0U), host_->linker});
  }
  if (linker_ && (musl() || closure.empty())) closure.push_back(*linker_);
  std::vector<Failure> failures = closure.empty() && failures_.empty()
                                      ? std::vector<Failure>()
                                      : Link(closure, 0, {.global = true, .lazy = !musl()});
  starting_ = false;
  return failures;
}

std::vector<Failure> Process::Open(const std::string& name, OpenMode mode) {
  const size_t first_new = objects_.size();
  const std::optional<uint32_t> root = Load(name, std::nullopt);
  return Link(root ? std::vector{*root} : std::vector<uint32_t>(), first_new, mode);
}

}  // namespace symdb
