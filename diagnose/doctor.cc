#include "diagnose/doctor.h"

#include <algorithm>

#include <filesystem>
#include "core/add_once.h"
#include "core/path.h"
#include "diagnose/case.h"
#include "diagnose/environment/saved.h"
#include "diagnose/fixes.h"

namespace symdb {
namespace {

using Role = Attempt::Role;

constexpr size_t kMostFixed = 20;  // Findings for which changes are tried.

// A path that leads into `root` on this machine is taken for the one within it.
std::string Within(const std::string& root, const std::string& path) {
  if (root.empty() || path.empty()) return path;
  std::error_code ignored;
  const std::string top = NormalPath(std::filesystem::absolute(root, ignored).string());
  const std::string whole = NormalPath(std::filesystem::absolute(path, ignored).string());
  return top != "/" && IsUnder(whole, top) ? whole.substr(top.size()) : path;
}

bool LacksDriver(const Attempt& attempt) {
  return std::ranges::any_of(attempt.failures, [](const Failure& failure) {
    return failure.kind == Failure::Kind::kNotFound && IsDriverLibrary(failure.library);
  });
}

class Doctor {
 public:
  Doctor(Patient& patient, Catalog* catalog, const DoctorOptions& options)
      : tree_(patient.tree),
        environment_(patient.environment),
        importer_(tree_, environment_),
        case_{tree_, environment_, importer_.ownership(), catalog},
        options_(options) {}

  StatusOr<Diagnosis> Run() {
    Survey();
    for (const Attempt& attempt : attempts_) RETURN_IF_ERROR(Judge(attempt));
    if (options_.files.empty() && !options_.concerns) {
      for (const std::string& path : importer_.ForeignModules())
        Merge(ForeignModuleCause(case_, path)).finding.affected.push_back(path);
    }
    std::ranges::sort(verdicts_, {}, [](const Verdict& one) {
      return std::tuple(SIZE_MAX - one.finding.affected.size(), one.finding.consumer,
                        one.finding.summary);
    });
    for (Verdict& verdict : verdicts_) {
      if (result_.findings.size() < kMostFixed) {
        RETURN_IF_ERROR(FindFixes(case_, baseline_, verdict));
      } else {
        verdict.finding.fixes = verdict.advice;
      }
      NoteWanted(verdict);
      result_.findings.push_back(std::move(verdict.finding));
    }
    AddNotes();
    Describe();
    return std::move(result_);
  }

 private:
  void Survey() {
    attempts_.push_back({environment_.python, Role::kRequired, importer_.start_failures()});
    if (importer_.started().objects().empty() ||
        importer_.started().objects()[0].lead.rule != Rule::kProgram)
      NoInterpreter();
    const bool everything = options_.files.empty();
    // The other modules are loaded even for one file, since a fix must not break them.
    for (const std::string& path : options_.files) attempts_.push_back(importer_.Import(path));
    if (options_.list_libraries) result_.libraries = importer_.found();
    if (everything ||
        std::ranges::any_of(attempts_, [](const Attempt& one) { return !one.failures.empty(); })) {
      for (const std::string& path : importer_.Roots()) Keep(importer_.Import(path));
      for (Attempt& attempt : importer_.FindOrderFailures()) {
        --checked_;
        Keep(std::move(attempt));
      }
    }
    for (const std::string& path : everything ? importer_.Untouched() : std::vector<std::string>())
      TrySpare(path);
    if (everything && options_.list_libraries) result_.libraries = importer_.found();
    if (!everything) checked_ = options_.files.size();
    baseline_.files = options_.files;
    for (const Attempt& attempt : attempts_) {
      for (const Failure& failure : attempt.failures) baseline_.Add(failure);
    }
  }

  void Keep(Attempt attempt) {
    ++checked_;
    if (options_.files.empty() || (!attempt.after.empty() && options_.concerns))
      return attempts_.push_back(std::move(attempt));
    for (const Failure& failure : attempt.failures) baseline_.Add(failure);
  }

  // A library that no module links counts if its package's code names it, and opens libraries.
  void TrySpare(const std::string& path) {
    const ObjectFile* file = tree_.Object(path);
    if (file == nullptr || (file->sound() && file->binary().kind == BinaryKind::kExecutable))
      return;
    Attempt attempt = importer_.Import(path);
    if (attempt.role == Role::kRequired && !attempt.failures.empty()) {
      const SourceFacts& source = environment_.SourceOf(tree_, path);
      const bool own = file->sound() && file->binary().platform == environment_.host.platform;
      if (!own || !source.opens_libraries ||
          !source.named_libraries.contains(std::string(BaseName(path))))
        attempt.role = Role::kSpare;
    }
    attempt.assumed.clear();
    Keep(std::move(attempt));
  }

  void NoInterpreter() {
    Verdict verdict{{.consumer = environment_.python, .affected = {environment_.python}}};
    Conclude(verdict, Cause::kMissingLibrary, Confidence::kProved,
             Cat("The interpreter ", environment_.python, " is missing, or is no program."));
    verdict.finding.evidence.emplace_back(
        "the modules were checked as if it exported all of Python's API");
    verdict.advice.push_back(
        {"Install the Python that the environment was made from, or make the environment again."});
    if (!options_.concerns) verdicts_.push_back(std::move(verdict));
  }

  Status Judge(const Attempt& attempt) {
    const bool asked = options_.concerns || !options_.files.empty();
    if (!asked && (attempt.role != Role::kRequired || LacksDriver(attempt))) return OkStatus();
    for (const Failure& failure : attempt.failures) {
      if (options_.concerns && !options_.concerns(failure)) continue;
      const std::string key = Cat(failure.consumer ? failure.Consumer()->real_path : attempt.path,
                                  '\n', failure.library, '\n', failure.version, '\n',
                                  failure.symbols.empty() ? "" : failure.symbols[0].name);
      const auto [known, first] = judged_.try_emplace(key);
      if (first) {
        ASSIGN_OR_RETURN(std::vector<Verdict> verdicts, FindCauses(case_, attempt, failure));
        for (Verdict& verdict : verdicts) {
          const Verdict& merged = Merge(std::move(verdict));  // Which may move the list.
          known->second.push_back(&merged - verdicts_.data());
        }
      }
      for (const size_t position : known->second) {
        AddOnce(verdicts_[position].finding.affected, attempt.path);
        verdicts_[position].failures.push_back(&failure);
      }
    }
    return OkStatus();
  }

  // One finding for each root cause.
  Verdict& Merge(Verdict verdict) {
    const auto root = [this](const Verdict& one) {
      const Finding& finding = one.finding;
      const bool of_consumer = finding.cause == Cause::kCpythonApi ||
                               finding.cause == Cause::kWrongArch ||
                               finding.cause == Cause::kWrongLibc ||
                               (finding.provider.empty() && finding.library.empty());
      if (of_consumer) return one.consumer != nullptr ? one.consumer->Label() : finding.consumer;
      const InstalledPackage* owner =
          finding.provider.empty() ? nullptr : case_.owners.Owner(finding.provider);
      if (owner != nullptr && finding.cause != Cause::kUnderlinked) return owner->Label();
      return finding.cause == Cause::kShadowed ? std::string(DirName(finding.provider))
             : finding.provider.empty()        ? finding.library
                                               : finding.provider;
    };
    const auto same = std::ranges::find_if(verdicts_, [&](const Verdict& other) {
      return other.finding.cause == verdict.finding.cause && root(other) == root(verdict);
    });
    if (same == verdicts_.end()) return verdicts_.emplace_back(std::move(verdict));
    std::set<std::string> symbols(same->finding.symbols.begin(), same->finding.symbols.end());
    for (const std::string& symbol : verdict.finding.symbols) {
      if (symbols.insert(symbol).second) same->finding.symbols.push_back(symbol);
    }
    return *same;
  }

  void NoteWanted(const Verdict& verdict) {
    const Cause cause = verdict.finding.cause;
    if (cause == Cause::kClobbered || std::ranges::any_of(verdict.finding.fixes, &Fix::verified))
      return;
    std::vector<const InstalledPackage*> packages = verdict.providers;
    if (verdict.consumer != nullptr) packages.push_back(verdict.consumer);
    for (const InstalledPackage* package : packages) {
      AddOnce(result_.wanted, {package->info.ecosystem, package->info.name, package->info.version,
                               "", package->info.source});
    }
    for (const auto& [ecosystem, name] : verdict.missing_companions) {
      const InstalledPackage* installed = environment_.Find(ecosystem, name);
      AddOnce(result_.wanted, {ecosystem, name, installed != nullptr ? installed->info.version : "",
                               "", installed != nullptr ? installed->info.source : ""});
    }
  }

  void AddNotes() {
    Note driver{Note::Code::kGpuDriver};
    Note optional{Note::Code::kOptional};
    Note assumed{Note::Code::kAssumed};
    std::set<std::string> explained;
    for (const Verdict& verdict : verdicts_) {
      for (const Failure* failure : verdict.failures) explained.insert(failure->message);
    }
    for (const Attempt& attempt : attempts_) {
      if (attempt.failures.empty()) {
        if (!attempt.assumed.empty())
          assumed.details.push_back(Cat(attempt.path, " after ", attempt.assumed.back()));
      } else if (!explained.contains(attempt.failures[0].message) && !options_.concerns) {
        (LacksDriver(attempt) ? driver : optional)
            .details.push_back(Cat(attempt.path, ": ", attempt.failures[0].message));
      }
    }
    const auto add = [this](Note& note, std::string_view rest) {
      note.summary = Cat(Counted(note.details.size(), "file"), rest);
      if (!note.details.empty()) result_.notes.push_back(std::move(note));
    };
    add(driver, " cannot load without the NVIDIA driver, which is not installed.");
    add(optional, " cannot load, in optional parts or in what nothing is known to open.");
    add(assumed, " can load only after another, which the package's code seems to open first.");
  }

  void Describe() {
    const Host& host = environment_.host;
    result_.environment = {
        environment_.prefix, environment_.kind,
        host.glibc_minor == 0 ? std::string(Name(host.libc)) : Cat("glibc 2.", host.glibc_minor),
        checked_};
    result_.subject = options_.files.empty() ? "" : options_.files[0];
    result_.platform = host.platform;
    result_.python = environment_.version.Text();
    result_.platform_tag = host.libc == Libc::kMusl ? "musllinux" : "manylinux";
    result_.indexed = case_.catalog != nullptr;
  }

  Tree& tree_;
  Environment& environment_;
  Importer importer_;
  const Case case_;
  const DoctorOptions& options_;
  std::vector<Attempt> attempts_;
  uint64_t checked_ = 0;
  Baseline baseline_;
  std::map<std::string, std::vector<size_t>> judged_;  // By failure: positions in `verdicts_`.
  std::vector<Verdict> verdicts_;
  Diagnosis result_;
};

}  // namespace

StatusOr<Patient> OpenEnvironment(const std::string& name, const std::string& root,
                                  const Variables& variables) {
  Patient patient{.tree = Tree::OnDisk(root), .root = root};
  if (!root.empty() && patient.tree.List("/").empty())
    return Invalid("--root ", root, " is no folder with files in it");
  if (root.empty() && IsSavedEnvironment(name)) {
    patient.tree = Tree();
    RETURN_IF_ERROR(LoadEnvironment(name, patient.tree, patient.environment));
    return patient;
  }
  ASSIGN_OR_RETURN(patient.environment,
                   ReadEnvironment(patient.tree, Within(root, name),
                                   root.empty() ? variables : Variables{{{"PWD", "/"}}}));
  return patient;
}

StatusOr<Diagnosis> Examine(Patient& patient, Catalog* catalog, const DoctorOptions& options) {
  DoctorOptions resolved = options;
  for (std::string& path : resolved.files) {
    path = Absolute(patient.environment.host, Within(patient.root, path));
    if (patient.tree.Object(path) == nullptr) return Invalid("there is no file at ", path);
  }
  return Doctor(patient, catalog, resolved).Run();
}

}  // namespace symdb
