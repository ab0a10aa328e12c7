// Where the commands that download get their addresses.
#pragma once

#include "api/call.h"
#include "core/results/diagnosis.h"
#include "indexer/lists/package_list.h"
#include "indexer/sync.h"

namespace symdb {

// Flags come first, then what the list names, then the settings: those of the tool that owns the
// environment, if there is one.
Status ChooseSources(const Call& call, PackageList list,
                     const std::optional<EnvironmentSummary>& environment, SyncOptions& options);

// So that a wrong flag is an error, and not one more fetch that failed.
Status CheckNetworkOptions(const Arguments& arguments);

bool NamesSources(const Arguments& arguments, Ecosystem ecosystem);

// Tells each fix which of its sources the installer has in its own settings.
void MarkConfiguredSources(Diagnosis& diagnosis);

}  // namespace symdb
