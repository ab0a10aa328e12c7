#include "cure/test.h"

#include <re2/re2.h>
#include <algorithm>
#include "core/base/limits.h"
#include "core/base/path.h"
#include "core/os/file.h"
#include "core/os/paths.h"
#include "core/os/this_process.h"
#include "core/packaging/secrets.h"
#include "cure/mirror.h"

namespace symdb::cure {
namespace {

constexpr std::string_view kProbe =
#include "probe.py.inc"
    ;

LoaderTrace TakeTrace(const std::string& folder) {
  LoaderTrace trace;
  std::vector<std::string> paths = Glob(folder, "trace.*");
  // Their names end in their process's number.
  std::ranges::sort(paths, {},
                    [](const std::string& path) { return std::pair(path.size(), path); });
  for (const std::string& path : paths)
    ReadLoaderTrace(ReadFile(path, limits::kTraceBytes).value_or(""), trace);
  return trace;
}

// On Windows a command such as pytest.exe is a small program with a script zipped to its end.
bool IsZippedScript(const std::string& program) {
  return program.ends_with(".exe") &&
         Contains(ReadFile(program, limits::kMiB).value_or(""), "__main__.py") &&
         !BaseName(program).starts_with("python");
}

}  // namespace

bool IsModuleName(std::string_view name) {
  const auto is_letter = [](char c) {
    return IsWordChar(c) || static_cast<unsigned char>(c) > 127;
  };
  return std::ranges::all_of(Split(name, '.'), [&](std::string_view part) {
    return !part.empty() && !IsDigit(part[0]) && std::ranges::all_of(part, is_letter);
  });
}

bool Test::OnlyImports() const {
  static const RE2 kImports(R"((?:\s*(?:from [\w.]+ )?import [\w.,* ]+(?:[;\n]|$))+\s*)");
  return command.empty() || (command.size() == 3 && BaseName(command[0]).starts_with("python") &&
                             command[1] == "-c" && RE2::FullMatch(command[2], kImports));
}

Step Test::StepIn(const Environment& real) const {
  return command.empty() ? Step{real.python, "-c", "import " + Join(modules, ", ")} : command;
}

// A path within the real environment stands for the same in a copy.
std::string Tester::Moved(const std::string& word, const std::string& prefix) const {
  const std::string path = PortablePath(word);
  if (!Contains(path, "/")) return word;
  // A venv's own programs are links that lead out of it.
  const std::string folder = RealPathOf(std::string(DirName(path)));
  if (folder == JoinPath(real_.prefix, kScriptsFolder))
    return Cat(prefix, '/', kScriptsFolder, '/', BaseName(path));
  // conda's python.exe lies in the prefix itself.
  const bool is_python = folder == real_.prefix && folder == DirName(real_.python) &&
                         BaseName(path).starts_with("python");
  return is_python ? JoinPath(prefix, BaseName(path)) : word;
}

Step Tester::StepOf(const Test& test, const std::string& prefix,
                    const ChildVariables& variables) const {
  Step step = test.StepIn(real_);
  for (std::string& word : step) word = Moved(word, prefix);
  // Python finds its environment by this word.
  if (const std::string program = variables.FindProgram(step[0]); !program.empty())
    step[0] = program;
  // Such a program has the path of the real environment's Python built in.
  if (IsUnder(step[0], prefix) && IsZippedScript(step[0]))
    step.insert(step.begin(), Moved(real_.python, prefix));
  return step;
}

StatusOr<TestRun> Tester::Run(const Test& test, const std::string& prefix,
                              ChildVariables variables) const {
  ASSIGN_OR_RETURN(const TemporaryFolder folder, TemporaryFolder::Make(runner_.scratch().path()));
  RETURN_IF_ERROR(folder.Write("probe/sitecustomize.py", kProbe));
  if (prefix == real_.prefix) variables.Set("PYTHONDONTWRITEBYTECODE", "1");
  for (const char* name :
       {"LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
    if (!variables.Get(name).empty())
      variables.Set(name, WithOtherPrefix(variables.Get(name), real_.prefix, prefix));
  }
  // As activating it does. On Windows, MKL finds its own DLLs only by that.
  if (kIsWindows && real_.kind == EnvironmentKind::kConda &&
      RealPathOf(variables.Get("CONDA_PREFIX")) == prefix)
    variables.Prepend("PATH", prefix + "/Library/bin");
  variables.Prepend("PATH", JoinPath(prefix, kScriptsFolder));
  if (DirName(real_.python) == real_.prefix) variables.Prepend("PATH", prefix);
  // Otherwise Python writes to a file in the machine's code page.
  if (kIsWindows) variables.Set("PYTHONIOENCODING", "utf-8");
  // `uv run` and `poetry run` then take this environment, and leave it as it is.
  if (real_.kind == EnvironmentKind::kVenv) {
    variables.Set("VIRTUAL_ENV", prefix);
    variables.Set("UV_PROJECT_ENVIRONMENT", prefix);
  }
  variables.Set("UV_NO_SYNC", "1");
  variables.Set("PIXI_NO_INSTALL", "true");
  variables.Set("PIXI_FROZEN", "true");
  variables.Prepend("PYTHONPATH", folder.path() + "/probe");
  variables.Set("SYMDB_PROBE", folder.path() + "/notes");
  variables.Set("PYTHONFAULTHANDLER", "1");
  variables.Set("PYTHON_COLORS", "0");
  variables.Set("LD_DEBUG", "files,libs");
  variables.Set("LD_DEBUG_OUTPUT", folder.path() + "/trace");

  Step step = StepOf(test, prefix, variables);
  if (test.activates) {
    step.insert(
        step.begin(),
        {"bash", "-c",
         R"(for f in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$f"; done; exec "$@")",
         "bash"});
  }

  ASSIGN_OR_RETURN(const Ran ran, runner_.Run(step, variables, limit_));
  TestRun run{.passed = ran.worked(),
              .modules = test.modules,
              .observation = {.program = Moved(real_.python, prefix),
                              .ending = {ran.end.exit_status, ran.end.signal},
                              .printed = ran.printed,
                              .trace = TakeTrace(folder.path())}};
  run.observation.trace.library_path.reset();
  ReadProbeNotes(ReadFile(folder.path() + "/notes", limits::kRecordBytes).value_or(""), run);
  if (run.passed) return run;
  ReadTraceback(ran.printed, run);
  if (ran.timed_out) {
    run.error =
        Cat("it did not end within ", limit_.count(), " seconds (--time-limit allows more)");
  } else if (const std::optional<Crash> crash = CrashOfSignal(ran.end.signal.value_or(0))) {
    run.error = crash->description;
    run.messages = ran.printed.substr(0, ran.printed.find("Fatal Python error"));
  } else if (run.error.empty()) {
    run.error = Cat("exit status ", ran.end.exit_status.value_or(0));
  }
  run.error = WithoutSecrets(run.error);
  return run;
}

StatusOr<std::vector<std::string>> Tester::Failing(const std::vector<std::string>& modules,
                                                   const std::string& prefix) const {
  // Most work, and one process for all of them is much faster.
  TestRun together;
  if (modules.size() > 1) {
    Step step = {real_.python, "-c",
                 "import sys; sys.modules['_symdb_probe'].import_each(sys.argv[1:])"};
    step.insert(step.end(), modules.begin(), modules.end());
    ASSIGN_OR_RETURN(together, Run({.command = step}, prefix));
  }
  std::vector<std::string> failing;
  for (const std::string& module : modules) {
    if (together.imported.contains(module)) continue;
    ASSIGN_OR_RETURN(const TestRun alone, Run({{module}}, prefix));
    if (!alone.passed) failing.push_back(module);
  }
  return failing;
}

}  // namespace symdb::cure
