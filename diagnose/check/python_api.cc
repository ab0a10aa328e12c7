#include "diagnose/check/python_api.h"

#include <algorithm>

#include "core/base/add_once.h"
#include "judge/indexed.h"

namespace symdb {
namespace {

// The names that the loader must find.
std::vector<Symbol> NeededPythonApi(const Binary& binary) {
  std::vector<Symbol> needed;
  for (const Symbol& symbol : binary.table->symbols(Side::kImport)) {
    const SymbolTraits& traits = symbol.attributes.traits;
    if (IsPythonApi(symbol.name) && traits.binding != Binding::kWeak && traits.use != Use::kNever)
      needed.push_back(symbol);
  }
  return needed;
}

class PythonApiCheck {
 public:
  PythonApiCheck(Review& review, TrialInstall& install) : review_(review), install_(install) {}

  Status Run(std::span<const Attempt> attempts) {
    ASSIGN_OR_RETURN(python_, PythonToJudge());
    std::set<std::string> judged;
    for (const Attempt& attempt : attempts) {
      if (!python_ || !IsImportedModule(attempt)) continue;
      ASSIGN_OR_RETURN(const bool is_judged, CheckModule(attempt.path));
      if (is_judged && ClaimsOnePython()) judged.insert(install_.Refer(attempt.path).path);
    }
    for (const Binary* binary : review_.Loadable()) {
      if (!judged.contains(binary->path) &&
          std::ranges::any_of(binary->table->symbols(Side::kImport), IsPythonApi, &Symbol::name))
        review_.Skip({Unchecked::Kind::kPythonApi});
    }
    return OkStatus();
  }

 private:
  bool ClaimsOnePython() const { return review_.target.version.minor != 0; }

  // The one that the package is for, or the oldest that an abi3 wheel claims. Nothing if the loader
  // model has a Python of its own, or if the usual builds do not stand for this one.
  StatusOr<std::optional<PythonVersion>> PythonToJudge() {
    const Environment& target = install_.environment();
    if (target.host.platform.os != Os::kLinux || target.free_threaded ||
        install_.tree().Find(target.python) != nullptr)
      return std::nullopt;
    if (ClaimsOnePython()) return review_.target.version;
    const ArtifactInfo& info = review_.artifact.info;
    if (std::ranges::count(AbiTagsOf(info, review_.artifact.contents), "abi3") == 0)
      return std::nullopt;
    ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> builds,
                     review_.index.Builds(Ecosystem::kConda, "python", {.os = Os::kLinux}));
    for (const ArtifactPtr& build : builds) {
      const std::optional<PythonVersion> python = OnlyPythonOf(*build);
      if (python && SupportsPython(info, python->major, python->minor)) return python;
    }
    return std::nullopt;
  }

  bool IsImportedModule(const Attempt& attempt) {
    const std::string& path = attempt.path;
    if (attempt.role != Attempt::Role::kRequired ||
        !HasEntryPoint(*install_.tree().Object(path), path))
      return false;
    if (!ClaimsOnePython()) return !IsTagged(path) || ModuleTag(path) == "abi3";
    return !IsTagged(path) || HasOwnSuffix(install_.environment(), path);
  }

  // The builds of Python that export it.
  StatusOr<std::vector<ArtifactPtr>> PythonsWith(const Symbol& symbol) {
    const std::string name(symbol.name);
    if (!pythons_with_.contains(name)) {
      const Filter filter{.packages = {{.text = "python", .name = "python"}},
                          .ecosystem = Ecosystem::kConda,
                          .os = Os::kLinux};
      ASSIGN_OR_RETURN(const std::vector<Match> exports,
                       LoadableExports(review_.index, filter, Symbol{name}));
      pythons_with_[name] = BuildsOf(exports);
    }
    return pythons_with_[name];
  }

  // Returns false if the index does not tell whether that Python has all that the module needs.
  StatusOr<bool> CheckModule(const std::string& path) {
    const auto is_judged_python = [this](const ArtifactPtr& build) {
      return SupportsPython(*build, python_->major, python_->minor);
    };
    bool is_python_indexed = false;
    bool has_unknown_name = false;
    std::vector<Symbol> missing;
    for (const Symbol& symbol : NeededPythonApi(install_.tree().Object(path)->binary())) {
      ASSIGN_OR_RETURN(const std::vector<ArtifactPtr> pythons, PythonsWith(symbol));
      if (std::ranges::any_of(pythons, is_judged_python)) {
        is_python_indexed = true;
      } else if (pythons.empty() && !install_.complete()) {
        has_unknown_name = true;  // Other projects have names that start with Py too.
      } else if (install_.HolderOf(symbol).empty()) {
        missing.push_back(symbol);
      }
    }
    if (!is_python_indexed) return false;
    if (!missing.empty()) RETURN_IF_ERROR(AddFinding(path, missing));
    return !has_unknown_name;
  }

  Status AddFinding(const std::string& path, const std::vector<Symbol>& missing) {
    Facts facts = review_.FactsAbout(install_.Refer(path).path);
    facts.system.python = python_;
    facts.failure = MissingSymbols{missing};
    ASSIGN_OR_RETURN(facts.exporters.builds, PythonsWith(missing[0]));
    AddOnce(review_.Add(facts, missing[0].name).affected, facts.consumer.path);
    return OkStatus();
  }

  Review& review_;
  TrialInstall& install_;
  std::optional<PythonVersion> python_;
  std::map<std::string, std::vector<ArtifactPtr>> pythons_with_;  // By symbol.
};

}  // namespace

Status CheckPythonApi(Review& review, TrialInstall& install, std::span<const Attempt> attempts) {
  return PythonApiCheck(review, install).Run(attempts);
}

}  // namespace symdb
