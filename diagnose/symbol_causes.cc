// Why a symbol or a version node is missing. Each rule looks for its own evidence; they are tried
// from the most specific to the least.
#include <algorithm>

#include "core/names/signature.h"
#include "core/version_node.h"
#include "diagnose/case.h"
#include "diagnose/holders.h"
#include "diagnose/lookalike.h"
#include "diagnose/providers.h"

namespace symdb {
namespace {

using enum Confidence;

std::string Without(std::string_view list, std::string_view entry, std::string_view separators) {
  std::vector<std::string_view> kept;
  while (!list.empty()) {
    const std::string_view one = list.substr(0, list.find_first_of(separators));
    if (one != entry) kept.push_back(one);
    list.remove_prefix(std::min(list.size(), one.size() + 1));
  }
  return Join(kept, ":");
}

class Inquiry {
 public:
  Inquiry(const Case& at_hand, const Attempt& attempt, const Failure& failure,
          const std::optional<Symbol>& symbol, Verdict& verdict)
      : case_(at_hand),
        host_(at_hand.environment.host),
        attempt_(attempt),
        failure_(failure),
        consumer_(*failure.Consumer()),
        symbol_(symbol),
        verdict_(verdict),
        finding_(verdict.finding) {
    what_ = failure.version.empty() ? ShortName(symbol->name) : failure.version;
    // A version names its library. Otherwise the consumer's own needs are the first suspects.
    const std::vector<Loaded>& objects = failure.wreck->objects;
    const std::string_view named =
        failure.version.empty() ? symbol->attributes.origin : failure.library;
    for (const Loaded& object : objects) {
      if (!named.empty() && provider_ == nullptr &&
          (object.binary().soname == named || std::ranges::count(object.names, named) > 0))
        provider_ = &object;
    }
    std::vector<uint32_t> order = consumer_.needs;
    order.insert(order.end(), failure.wreck->scope.begin(), failure.wreck->scope.end());
    for (const uint32_t i : order) {
      if (&objects[i] != &consumer_ && std::ranges::count(scope_, &objects[i]) == 0)
        scope_.push_back(&objects[i]);
    }
    if (provider_ != nullptr) scope_ = {provider_};
    finding_.library = named;
  }

  Status Run() {
    if (Shadowed()) return OkStatus();
    ASSIGN_OR_RETURN(history_, FindProviderHistory(case_, scope_, symbol_, failure_.version));
    if (history_) {
      provider_ = history_->library;
      verdict_.offers = history_->builds;
    }
    FindNearest();
    if (provider_ != nullptr) Blame(*provider_);
    ASSIGN_OR_RETURN(bool settled, PythonApi());
    if (settled || Clobbered() || Runtime() || DualAbi(/*exactly=*/true)) return OkStatus();
    ASSIGN_OR_RETURN(settled, OtherVersions());
    if (settled || DualAbi(/*exactly=*/false) || OtherCopy() || Underlinked(/*anywhere=*/false) ||
        NumberedName() || Variant() || BrokenRequirement() || Underlinked(/*anywhere=*/true))
      return OkStatus();
    return Unexplained();
  }

 private:
  std::string Consumer() const { return case_.Describe(consumer_.real_path); }
  std::string Provider() const { return case_.Describe(provider_->real_path); }
  void Note(std::string line) { finding_.evidence.push_back(std::move(line)); }
  bool Say(Cause cause, Confidence confidence, std::string summary) {
    Conclude(verdict_, cause, confidence, std::move(summary));
    return true;
  }

  void Blame(const Loaded& library) {
    provider_ = &library;
    finding_.provider = library.real_path;
    verdict_.providers.clear();
    if (const InstalledPackage* owner = case_.owners.Owner(library.real_path))
      verdict_.providers.push_back(owner);
  }

  bool Has(const ObjectFile* file) const {
    if (file == nullptr || !file->sound() || file->binary().platform != host_.platform)
      return false;
    return failure_.version.empty() ? Binds(*symbol_, *file, host_.libc)
                                    : file->DefinesVersion(failure_.version);
  }

  // A copy that has it, and that a search for this library reaches later or would have reached.
  std::string LosingCopy(const Loaded& winner) const {
    const std::vector<Loaded>& objects = failure_.wreck->objects;
    std::string found;
    for (uint32_t asker = 0; asker < objects.size() && found.empty(); ++asker) {
      for (const std::string& name : objects[asker].binary().needed) {
        if (name != winner.binary().soname && std::ranges::count(winner.names, name) == 0) continue;
        ForEachLead(case_.tree, host_, objects, asker, name, [&](const Lead& lead) {
          if (Has(case_.tree.Object(Absolute(host_, lead.path))))
            found = case_.tree.RealPath(Absolute(host_, lead.path));
          return found.empty();
        });
      }
    }
    return found;
  }

  bool Shadowed() {
    for (const Loaded* winner : scope_) {
      const Rule rule = winner->lead.rule;
      const bool by_user = rule == Rule::kLibraryPath || rule == Rule::kPreload;
      const std::string loser = LosingCopy(*winner);
      if (loser.empty()) continue;
      // Which module's import brought the winner in.
      const Loaded* root = winner;
      while (root->loader) root = &failure_.wreck->objects[*root->loader];
      const bool earlier = !by_user && root->lead.rule == Rule::kPath &&
                           root->real_path != case_.tree.RealPath(attempt_.path) &&
                           case_.owners.InEnvironment(loser);
      // An environment's own library that is too old for its own module is not shadowed by the
      // system's.
      const bool both_inside = case_.owners.InEnvironment(winner->real_path) &&
                               case_.owners.InEnvironment(consumer_.real_path);
      if (!by_user && !earlier && attempt_.after.empty() && both_inside &&
          !case_.owners.InEnvironment(loser))
        continue;
      Blame(*winner);
      Note(Cat(winner->real_path, " is loaded, by ", Name(rule),
               winner->lead.entry.empty() ? "" : Cat(" (", winner->lead.entry, ')'),
               ", and lacks it"));
      Note(Cat(loser, " has it"));
      const std::string_view name = BaseName(winner->lead.path);
      if (!by_user && (earlier || !attempt_.after.empty())) {
        const std::string first = attempt_.after.empty() ? root->real_path : attempt_.after;
        if (!attempt_.after.empty())
          verdict_.advice.push_back(
              {Cat("Import ", ModuleOf(attempt_.path), " before ", ModuleOf(first), '.')});
        AddPreload(loser);
        return Say(Cause::kLoadOrder, kProved,
                   Cat("Once ", case_.Describe(first), " has loaded its ", name, ", ", Consumer(),
                       " gets that copy, which lacks ", what_, '.'));
      }
      if (rule == Rule::kLibraryPath) {
        verdict_.adjustments.push_back(
            {Cat("Take ", winner->lead.entry.empty() ? "the empty entry" : winner->lead.entry,
                 " off LD_LIBRARY_PATH."),
             Without(host_.library_path, winner->lead.entry, ":;")});
      } else if (rule == Rule::kPreload) {
        verdict_.adjustments.push_back(
            {.summary = Cat("Take ", winner->lead.entry, " out of LD_PRELOAD."),
             .preload = Without(host_.preload, winner->lead.entry, ": ")});
      }
      AddPreload(loser);
      if (by_user) {
        verdict_.providers.clear();
        verdict_.consumer = nullptr;
      }
      return Say(Cause::kShadowed, kProved,
                 Cat("The loader takes ", name, " from ", DirName(winner->real_path),
                     ", and that copy lacks ", what_, ", which ", Consumer(), " needs."));
    }
    return false;
  }

  std::string ModuleOf(const std::string& path) const {
    const std::string_view top = BaseName(case_.environment.TopOf(path));
    return std::string(top.empty() ? BaseName(path) : top.substr(0, top.find('.')));
  }

  void AddPreload(const std::string& path) {
    verdict_.adjustments.push_back(
        {.summary = Cat("Have ", BaseName(path), " loaded first."),
         .preload = Cat(path, host_.preload.empty() ? "" : ":", host_.preload)});
  }

  void FindNearest() {
    if (!symbol_ || !failure_.version.empty()) return;
    const Loaded* holder = nullptr;
    for (const Loaded* library : history_ ? std::vector{provider_} : scope_) {
      std::optional<Lookalike> one = FindLookalike(*library->file, symbol_->name);
      if (one && (!nearest_ || one->comparison.distance < nearest_->comparison.distance)) {
        nearest_ = std::move(one);
        holder = library;
      }
    }
    if (!nearest_) return;
    provider_ = holder;
    Note(Cat(BaseName(holder->real_path), " has ", nearest_->name, " instead, which ",
             Join(nearest_->comparison.details, "; ")));
  }

  StatusOr<bool> PythonApi() {
    if (!symbol_ || !IsPythonApi(symbol_->name)) return false;
    std::vector<ArtifactPtr> pythons;
    if (case_.catalog != nullptr) {
      ASSIGN_OR_RETURN(const std::vector<Match> matches,
                       LoadableExports(*case_.catalog, {}, symbol_->name, ""));
      for (const Match& match : matches) {
        if (match.artifact->name == "python") pythons.push_back(match.artifact);
      }
      if (pythons.empty() && !matches.empty()) return false;
    }
    // Other projects have names like PyArray_New too.
    std::string_view family = symbol_->name.substr(symbol_->name.starts_with('_') ? 1 : 0);
    family = family.substr(0, family.find('_') + 1);
    const bool known = !family.empty() && std::ranges::any_of(scope_, [&](const Loaded* library) {
      return library->file->Exports("PyModule_Create2") &&
             std::ranges::any_of(library->file->exports(),
                                 [&](const Symbol& one) { return one.name.starts_with(family); });
    });
    if (!known && pythons.empty() && !FindHolders(case_, *symbol_, false).empty()) return false;
    if (!pythons.empty()) Note(Cat("it is exported by ", BuildsPhrase(pythons)));
    finding_.provider = case_.environment.python;
    verdict_.providers.clear();
    verdict_.offers.clear();
    verdict_.advice.push_back(
        {"Install or compile a build of it for this Python, or use a Python that has it."});
    const PythonVersion& version = case_.environment.version;
    return Say(
        Cause::kCpythonApi, known || !pythons.empty() ? kProved : kLikely,
        Cat(Consumer(), " needs ", what_, ", which Python ", version.Text(), " does not export."));
  }

  bool Clobbered() {
    if (provider_ != nullptr && ExplainClobbered(case_, provider_->real_path, true, verdict_)) {
      Note(Cat("it lacks ", what_, ", which ", Consumer(), " needs"));
      return true;
    }
    if (ExplainClobbered(case_, consumer_.real_path, false, verdict_)) return true;
    for (const uint32_t need : provider_ == nullptr ? consumer_.needs : std::vector<uint32_t>()) {
      if (ExplainClobbered(case_, failure_.wreck->objects[need].real_path, false, verdict_))
        return true;
    }
    return case_.owners.Keeper(consumer_.real_path) != nullptr &&
           ExplainClobbered(case_, consumer_.real_path, true, verdict_);
  }

  bool Runtime() {
    bool guessed = false;
    if (provider_ == nullptr && symbol_) {  // A library that is linked without versions names none.
      const Signature signature = Signature::Of(symbol_->name);
      const auto runtime = std::ranges::find_if(
          scope_, [](const Loaded* one) { return one->binary().soname.starts_with("libstdc++."); });
      if (!signature.cxx || signature.path[0].name != "std" || signature.path.size() < 2 ||
          Contains(symbol_->name, "St3__1") || runtime == scope_.end())
        return false;
      Blame(**runtime);
      guessed = true;
    }
    const std::string& soname =
        provider_ != nullptr ? provider_->binary().soname : finding_.library;
    if (!IsGlibcLibrary(soname) && !IsCompilerRuntime(soname)) return false;
    if (OtherCopy()) return true;
    const std::string newest =
        NewestVersionNode(provider_->binary().versions_defined,
                          failure_.version.empty() ? "GLIBCXX_3" : failure_.version);
    if (!newest.empty()) Note(Cat(provider_->real_path, " goes up to ", newest));
    if (history_) Note(Cat("it is in ", BuildsPhrase(history_->builds)));
    if (IsGlibcLibrary(soname)) {
      verdict_.providers.clear();
      verdict_.offers.clear();
      verdict_.advice.push_back(
          {Cat("Use a build for glibc 2.", host_.glibc_minor,
               " or older, compile it here, or move to a newer system. Do not replace glibc.")});
    } else {
      verdict_.advice.push_back({Cat("Update the package that holds ", soname,
                                     ", or use a build made with an older compiler.")});
    }
    return Say(Cause::kRuntimeTooOld, guessed ? kLikely : kProved,
               Cat(Consumer(), " needs ", what_, ", and ", Provider(), " is too old to have it."));
  }

  bool DualAbi(bool exactly) {
    if (!nearest_ || !nearest_->comparison.Has(Difference::kStringAbi)) return false;
    const auto is_abi = [](Difference one) {
      return one == Difference::kStringAbi || one == Difference::kAbiTag;
    };
    if (exactly && !std::ranges::all_of(nearest_->comparison.differences, is_abi)) return false;
    const bool old = !Contains(symbol_->name, "cxx11");
    verdict_.advice.push_back({Cat("Rebuild ", BaseName(consumer_.real_path),
                                   " against the installed ", BaseName(provider_->real_path),
                                   ", with -D_GLIBCXX_USE_CXX11_ABI=", old ? 1 : 0, '.')});
    return Say(Cause::kDualAbi, exactly ? kProved : kLikely,
               Cat(Consumer(), " is built with the ", old ? "old" : "new", " std::string ABI, and ",
                   Provider(), " with the ", old ? "new" : "old", '.'));
  }

  bool SayVersion(bool too_new, Confidence confidence) {
    const InstalledPackage* owner = case_.owners.Owner(provider_->real_path);
    const std::string name =
        owner != nullptr ? owner->info.name : std::string(BaseName(provider_->real_path));
    verdict_.advice.push_back(
        {Cat("Install ", too_new ? "an earlier " : "a later ", name, ", or a build of ",
             BaseName(consumer_.real_path), " for this one.")});
    return Say(too_new ? Cause::kProviderTooNew : Cause::kProviderTooOld, confidence,
               Cat(Provider(), " is too ", too_new ? "new" : "old", " for ", Consumer(), ": it ",
                   too_new ? "no longer has " : "does not yet have ", what_, '.'));
  }

  StatusOr<bool> OtherVersions() {
    if (!history_) return false;
    Note(Cat("it is in ", BaseName(provider_->real_path), " of ", BuildsPhrase(history_->builds)));
    const InstalledPackage* owner = history_->owner;
    if (owner == nullptr) return false;
    ASSIGN_OR_RETURN(const ArtifactPtr same, IdentifyBinary(case_, *provider_, *owner));
    Note(same ? Cat("the installed file has the symbols of ", same->file_name)
              : Cat("the installed file is of no indexed build of ", owner->info.name,
                    ", so its version is its record's"));
    std::array<bool, 3> sides{};  // Earlier, the same and later versions that have it.
    for (const ArtifactPtr& build : history_->builds) {
      const std::string_view version = owner->info.version;
      sides[1 + std::clamp(CompareVersions(
                               build->ecosystem,
                               std::string_view(build->version).substr(0, build->version.find('+')),
                               version.substr(0, version.find('+'))),
                           -1, 1)] = true;
    }
    const Confidence confidence =
        same && history_->builds[0]->ecosystem == owner->info.ecosystem ? kProved : kLikely;
    if (sides[0] != sides[2] && !sides[1]) return SayVersion(sides[0], confidence);
    verdict_.advice.push_back(
        {Cat("Install the build of ", owner->info.name, " that ", BaseName(consumer_.real_path),
             " was made for, or rebuild it against this one.")});
    return Say(Cause::kBuildVariant, sides[1] ? kProved : kLikely,
               Cat("This build of ", owner->Label(), " lacks ", what_, ", which ", Consumer(),
                   " needs and other builds have."));
  }

  // The environment has a copy of a loaded library that would do, where the loader does not look.
  bool OtherCopy() {
    for (const std::string& path : case_.environment.libraries) {
      for (const Loaded* winner : scope_) {
        if (std::ranges::count(winner->names, BaseName(path)) == 0 ||
            case_.owners.InEnvironment(winner->real_path) || !Has(case_.tree.Object(path)))
          continue;
        Blame(*winner);
        Note(Cat(path, " has it, and is on no search path of ", BaseName(consumer_.real_path)));
        verdict_.adjustments.push_back(
            {"Put the environment's folder first on the search path.",
             Cat(DirName(path), host_.library_path.empty() ? "" : ":", host_.library_path)});
        AddPreload(path);
        return Say(Cause::kShadowed, kProved,
                   Cat("The loader takes ", BaseName(path), " from ", DirName(winner->real_path),
                       " and not from the environment, and that copy lacks ", what_, '.'));
      }
    }
    return false;
  }

  bool Underlinked(bool anywhere) {
    if (!failure_.version.empty() || history_ || !symbol_->attributes.origin.empty()) return false;
    const std::vector<std::string> holders = FindHolders(case_, *symbol_, anywhere);
    if (holders.empty()) return false;
    const std::string& holder = holders[0];
    const auto is_copy = [&](const Loaded* one) {
      return LibraryStem(one->real_path) == LibraryStem(holder);
    };
    if (std::ranges::any_of(scope_, is_copy)) return false;
    const InstalledPackage* from = case_.owners.Owner(consumer_.real_path);
    const InstalledPackage* to = case_.owners.Owner(holder);
    const bool related =
        from == nullptr || to == nullptr || from == to || case_.environment.Requires(*from, *to);
    if (!related && !anywhere) return false;
    finding_.provider = case_.tree.RealPath(holder);
    verdict_.providers.clear();
    Note(Cat(holder, " exports it, and is neither among its needs nor loaded globally"));
    if (holders.size() > 1)
      Note(Cat("so does ", holders[1], holders.size() > 2 ? ", among others" : "",
               ": only its source tells which is meant"));
    const std::string& soname = case_.tree.Object(holder)->binary().soname;
    const std::string name = soname.empty() ? std::string(BaseName(holder)) : soname;
    for (const Failure& caught : attempt_.caught) {
      if (std::ranges::count(caught.wreck->objects, finding_.provider, &Loaded::real_path) == 0)
        continue;
      Note(Cat("its package tries to load that first, and fails silently: ", caught.message));
      if (IsDriverLibrary(caught.library))
        verdict_.advice.push_back({Cat("Install the NVIDIA driver, which has ", caught.library,
                                       ", or use a build for the CPU.")});
      break;
    }
    if (from == nullptr)
      verdict_.adjustments.push_back({.summary = Cat("Add ", name, " to the file's needs."),
                                      .patched = consumer_.real_path,
                                      .added_need = name});
    AddPreload(holder);
    verdict_.advice.push_back(
        {Cat("Link ", BaseName(consumer_.real_path), " with ", holder, " when it is built.")});
    return Say(Cause::kUnderlinked, related && holders.size() == 1 ? kProved : kLikely,
               Cat(Consumer(), " uses ", what_, " from ", case_.Describe(holder),
                   ", but does not link it."));
  }

  // Version nodes, inline namespaces and name suffixes carry numbers that tell old from new.
  bool NumberedName() {
    if (provider_ == nullptr) return false;
    std::string wanted = failure_.version;
    std::string present =
        wanted.empty() ? "" : NewestVersionNode(provider_->binary().versions_defined, wanted);
    if (nearest_ && (nearest_->comparison.Has(Difference::kInlineNamespace) ||
                     nearest_->comparison.Has(Difference::kNameVersion))) {
      const Signature from = Signature::Of(symbol_->name);
      const Signature to = Signature::Of(nearest_->name);
      const auto [a, b] =
          std::ranges::mismatch(from.path, to.path, {}, &Component::name, &Component::name);
      if (a != from.path.end() && b != to.path.end())
        std::tie(wanted, present) = std::tie(a->name, b->name);
    }
    const auto [series, number] = SplitVersionNode(wanted);
    if (number.empty() || SplitVersionNode(present).first != series ||
        SplitVersionNode(present).second.empty())
      return false;
    if (!nearest_) Note(Cat(provider_->real_path, " goes up to ", present));
    return SayVersion(
        CompareVersions(Ecosystem::kConda, SplitVersionNode(present).second, number) > 0, kProved);
  }

  bool Variant() {
    const auto by_option = [](Difference one) {
      return one == Difference::kStdlib || one == Difference::kCLinkage ||
             one == Difference::kAbiTag || one == Difference::kInlineNamespace ||
             one == Difference::kNameVersion;
    };
    const bool other_version =
        provider_ != nullptr && symbol_ && provider_->file->Exports(symbol_->name);
    if (!other_version &&
        (!nearest_ || !std::ranges::all_of(nearest_->comparison.differences, by_option)))
      return false;
    if (other_version)
      Note(Cat(provider_->real_path, " has ", symbol_->name, ", but not under the version ",
               symbol_->attributes.version));
    verdict_.advice.push_back(
        {Cat("Rebuild ", BaseName(consumer_.real_path), " against the installed ",
             BaseName(provider_->real_path), ", or take both from one source.")});
    return Say(Cause::kBuildVariant, kLikely,
               Cat(Provider(), " is built differently from the one that ", Consumer(),
                   " was linked with: it lacks ", what_, '.'));
  }

  // The records alone show that a library in scope is outside the range that was declared for it.
  bool BrokenRequirement() {
    if (verdict_.consumer == nullptr) return false;
    for (const Loaded* library : provider_ != nullptr ? std::vector{provider_} : scope_) {
      const InstalledPackage* owner = case_.owners.Owner(library->real_path);
      for (const Requirement& requirement : case_.environment.RequirementsOf(*verdict_.consumer)) {
        if (owner == nullptr || !SameProject(requirement.name, owner->info.name) ||
            Requirement{.ecosystem = requirement.ecosystem, .versions = requirement.versions}
                .Allows(owner->info))
          continue;
        std::string_view bound = requirement.versions;
        ConsumeWhile(bound, [](char c) { return !IsDigit(c); });
        bound = ConsumeWhile(bound, [](char c) { return IsDigit(c) || c == '.'; });
        ConsumeSuffix(bound, ".");
        Blame(*library);
        Note(Cat(verdict_.consumer->Label(), " requires ", requirement.text));
        return SayVersion(CompareVersions(requirement.ecosystem, owner->info.version, bound) >= 0,
                          kLikely);
      }
    }
    return false;
  }

  Status Unexplained() {
    std::vector<ArtifactPtr> builds;
    std::string stem;
    if (case_.catalog != nullptr && symbol_ && !history_) {
      ASSIGN_OR_RETURN(const std::vector<Match> matches,
                       LoadableExports(*case_.catalog, case_.SamePlatform(), symbol_->name,
                                       symbol_->attributes.version));
      for (const Match& match : matches) builds.push_back(match.artifact);
      if (!matches.empty()) stem = BaseName(matches.back().path);
      Note(builds.empty() ? "no indexed build exports it"
                          : Cat("it is in ", stem, " of ", BuildsPhrase(builds)));
    }
    Note(Cat("none of the ", Counted(failure_.wreck->scope.size(), "library", "libraries"),
             " in its scope has it, nor any other of the environment"));
    if (provider_ == nullptr) {
      for (const uint32_t need : consumer_.needs) {
        const InstalledPackage* owner = case_.owners.Owner(failure_.wreck->objects[need].real_path);
        if (owner != nullptr && !IsSystemLibrary(failure_.wreck->objects[need].binary().soname) &&
            std::ranges::count(verdict_.providers, owner) == 0)
          verdict_.providers.push_back(owner);
      }
    }
    if (!builds.empty() && provider_ == nullptr) {
      verdict_.advice.push_back({Cat("Install the package that holds ", stem, ", and link ",
                                     BaseName(consumer_.real_path), " with it.")});
      Say(Cause::kUnderlinked, kLikely,
          Cat(Consumer(), " uses ", what_, " from ", stem,
              ", which it does not link and the environment lacks."));
    } else if (provider_ == nullptr && LooksLikeOwn(*consumer_.file, symbol_->name)) {
      verdict_.advice.push_back(
          {"Report it to its maintainers. If you built it, look for a source file that was left "
           "out, or a function that is only declared."});
      Say(Cause::kNeverDefined, kLikely,
          Cat(Consumer(), " uses ", what_, ", which looks like its own and was never defined."));
    } else {
      verdict_.advice.push_back(
          {"Run this command again with --fetch, to index more builds of the libraries that it "
           "links."});
      Say(Cause::kUnknown, kUnknown,
          Cat(Consumer(), " needs ", what_, ", which ",
              provider_ != nullptr ? Provider() + " lacks." : "nothing here exports."));
    }
    return OkStatus();
  }

  const Case& case_;
  const Host& host_;
  const Attempt& attempt_;
  const Failure& failure_;
  const Loaded& consumer_;
  const std::optional<Symbol>& symbol_;
  Verdict& verdict_;
  Finding& finding_;
  std::string what_;
  std::vector<const Loaded*> scope_;
  const Loaded* provider_ = nullptr;  // The library that should have had it, once that is known.
  std::optional<ProviderHistory> history_;
  std::optional<Lookalike> nearest_;
};

}  // namespace

Status ExplainMissingSymbol(const Case& at_hand, const Attempt& attempt, const Failure& failure,
                            const std::optional<Symbol>& symbol, Verdict& verdict) {
  return Inquiry(at_hand, attempt, failure, symbol, verdict).Run();
}

}  // namespace symdb
