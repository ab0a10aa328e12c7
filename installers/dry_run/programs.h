// Finds uv, pip and micromamba outside an environment, and runs them with a dry run's sources.
#pragma once

#include "installers/dry_run/dry_run.h"
#include "installers/dry_run/shadow.h"

namespace symdb {

// The first of `paths`, or else on PATH, that is no part of the environment. Empty if there is
// none.
std::string OutsideProgram(const Environment& environment, std::vector<std::string> paths,
                           std::string_view name);
// Likewise, an interpreter.
std::string OutsidePython(const Environment& environment, bool needs_own_version);

std::string FindUv(const Environment& environment);  // Likewise.
// These give NotFound if there is none that will do.
StatusOr<Step> FindPip(const DryRun& run, const Shadow& shadow, const std::string& python);
StatusOr<std::string> FindMamba(const Environment& environment);

// Each adds the sources, and the options that keep it to binaries. pip and mamba answer in JSON.
// The release to name to a resolver, which by itself would take an old one.
std::string MacosOf(const Host& host);

StatusOr<Shadow::Output> RunUv(const DryRun& run, const Shadow& shadow, Step step);
StatusOr<Shadow::Output> RunPip(const DryRun& run, const Shadow& shadow, Step step);
StatusOr<Shadow::Output> RunMamba(const DryRun& run, const Shadow& shadow, Step step,
                                  std::vector<std::string> variables = {});

Status TroubleOf(std::string_view tool, const Shadow::Output& output);

}  // namespace symdb
