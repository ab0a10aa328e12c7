// The phrases that the sentences of a diagnosis are made of.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/results/finding.h"

namespace symdb {

std::string Label(const PackageRef& package);  // "torch 2.5.1".
std::string FileName(std::string_view path);   // Also of a Windows path.

// A file as a sentence names it: "_C.so (torchvision 0.20.1)" or "libz.so.1 (in /usr/lib)" in an
// environment, and its name alone elsewhere.
std::string FilePhrase(const FileRef& file, Setting setting);
std::string ConsumerPhrase(const Finding& finding);
std::string ProviderPhrase(const Finding& finding);
// The symbol, version node or library that is missing.
std::string MissingPhrase(const Finding& finding);

// Demangled without its noise, and cut to fit a line.
std::string ShortName(std::string_view symbol);
// "f(int) and 2 more symbols".
std::string SymbolsPhrase(std::span<const std::string> symbols);
// "1.0, 1.1", or "1.0 to 2.4 (9 indexed versions)".
std::string VersionsPhrase(Ecosystem ecosystem, std::vector<std::string> versions);
// "torch (wheel) 2.0.0, 2.0.1; pytorch (conda) 2.0.0".
std::string BuildsPhrase(std::span<const ArtifactPtr> builds);
// "a 1.0 requires b>=2".
std::string RequirementPhrase(const BrokenRequirement& broken);
std::vector<std::string> ConflictPhrases(const Fix& fix);
// "_C.so would lack libcudnn.so.8".
std::string RejectionPhrase(const RejectedBuild& rejected);
// What follows "because": "it is a linker script".
std::string RefusalPhrase(const Refusal& refusal);
// "is installed", or of a lock "would be installed".
std::string_view IsInstalledPhrase(const Finding& finding);
// "glibc 2.36" or "musl". Another system is its own C library: "Windows".
std::string LibcPhrase(const System& system);
// "x86_64 with glibc".
std::string SystemPhrase(const System& system);

// Whether the missing symbol is of libstdc++'s old std::string ABI.
bool NeedsOldStringAbi(const Finding& finding);

inline bool IsFromText(const Finding& finding) {
  return finding.setting == Setting::kLoadError || finding.setting == Setting::kLinkError;
}

// Breaks at spaces. The first line follows `lead`, and the others are indented as far.
std::string Wrapped(std::string_view lead, std::string_view text);

}  // namespace symdb
