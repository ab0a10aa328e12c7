// Where a command looks for packages: its flags, and behind them what installers/ knows.
#pragma once

#include <memory>

#include "api/call.h"
#include "indexer/sync.h"
#include "installers/sources/conda_origins.h"

namespace symdb {

// Reads no settings until they are needed.
class Sources {
 public:
  // `list` is the lock or the requirements that the user has named.
  Sources(const Call& call, PackageList list) : call_(call), list_(std::move(list)) {}
  Sources(const Sources&) = delete;

  // Until this is called, there is none.
  void SetEnvironment(const std::optional<EnvironmentSummary>& environment);

  const Owner& owner();
  WheelOrigins& wheels();
  CondaOrigins& conda();

  enum class Purpose : uint8_t {
    kNamed,   // The user or a lock has named the packages, and flags count for all of them.
    kSearch,  // Other builds of installed ones, which keep the sources that they are tied to.
  };
  // Gives `options` the requirements and the files of `asked`, and the addresses for them.
  Status Choose(const PackageList& asked, Purpose purpose, SyncOptions& options);

  // Notes the addresses of the flags in the index, so that a later fix may name them.
  void Remember();

 private:
  void ChooseWheels(const PackageList& asked, Purpose purpose, SyncOptions& options);
  Status ChooseChannels(const PackageList& asked, std::vector<Requirement>& requirements,
                        SyncOptions& options);
  void WarnOnce(const std::string& warning);

  const Call& call_;
  const PackageList list_;
  std::optional<EnvironmentSummary> environment_;
  NamedSources named_;
  std::optional<Owner> owner_;
  std::optional<WheelOrigins> wheels_;
  std::optional<CondaOrigins> conda_;
  std::set<std::string> warnings_;
};

// So that a wrong flag is an error, and not one more fetch that failed.
Status CheckNetworkOptions(const Arguments& arguments);

bool NamesSources(const Arguments& arguments, Ecosystem ecosystem);

StatusOr<File> DownloadOperand(const Arguments& arguments, const std::string& url);

}  // namespace symdb
