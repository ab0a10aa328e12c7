#include "api/options.h"

namespace symdb {
namespace {

template <class Enum>
Option Choice(std::string_view name, std::string_view value, std::string_view help) {
  static constexpr auto kChoices = Spellings(Enum{});
  Option option = TextOption(name, value, help);
  option.choices = kChoices;
  return option;
}

}  // namespace

Option Flag(std::string_view name, std::string_view help, char letter) {
  return {.name = name, .help = help, .letter = letter};
}

Option TextOption(std::string_view name, std::string_view value, std::string_view help,
                  char letter) {
  return {.name = name, .takes = Takes::kText, .value = value, .help = help, .letter = letter};
}

Option PathOption(std::string_view name, std::string_view value, std::string_view help,
                  char letter) {
  return {.name = name, .takes = Takes::kPath, .value = value, .help = help, .letter = letter};
}

Option NumberOption(std::string_view name, std::string_view value, std::string_view help,
                    char letter) {
  return {.name = name, .takes = Takes::kNumber, .value = value, .help = help, .letter = letter};
}

Option Repeating(Option option) {
  option.repeats = true;
  return option;
}

Option Only(FrontEnds offered, Option option) {
  option.offered = offered;
  return option;
}

Option SigningKeyOption() {
  return PathOption("key", "FILE", "Sign the index with this secret key of minisign's");
}

Option OsOption(std::string_view help) { return Choice<Os>("os", "OS", help); }

Option ArchOption(std::string_view help) { return Choice<Arch>("arch", "ARCH", help); }

Options PackageFilter() {
  return {Repeating(TextOption("package", "PACKAGE", "Only this package; may be repeated"))};
}

Options ArtifactFilters() {
  return {Choice<Ecosystem>("ecosystem", "NAME", "Only this ecosystem"),
          OsOption("Only this system"), ArchOption("Only this architecture"),
          TextOption("python", "X.Y", "Only artifacts that install for this Python")};
}

Options BinaryFilters() {
  return ArtifactFilters() +
         Options{Choice<BinaryKind>("kind", "KIND", "Only this kind of binary")};
}

Options PagingOptions() {
  return {NumberOption("limit", "N", "At most N rows (default 100; 0 for all)"),
          TextOption("after", "CURSOR", "Go on where a cut list ended")};
}

Options NetworkOptions() {
  return {NumberOption("connections", "N", "At most N connections at a time (default 4)"),
          NumberOption("retries", "N", "Try a failed request N more times (default 5)"),
          NumberOption("timeout", "SECONDS",
                       "Give a stalled connection up after so long (default 30)")};
}

Options SourceOptions() {
  return Options{
             Repeating(TextOption("index-url", "URL",
                                  "A Simple API index; may be repeated (default: pip's settings)")),
             Repeating(TextOption("find-links", "URL",
                                  "A page of links to wheels, or a folder; may be repeated")),
             Repeating(TextOption(
                 "channel", "URL",
                 "A conda channel's address or name; may be repeated (default: conda's settings)",
                 'c')),
             Flag("whole",
                  "Download each package whole, check its hash, and replace what was read in "
                  "parts")} +
         NetworkOptions();
}

Options ReadingOptions() {
  return {NumberOption("jobs", "N", "Read on N threads (default: every core)", 'j'),
          Only(kTerminal, Flag("quiet", "Show no progress", 'q'))};
}

// None is for a server, which must not download what its visitors ask for.
Options FetchingOptions(std::string_view help) {
  Options options =
      Options{Flag("fetch", help),
              NumberOption("max-download", "MB",
                           "With --fetch, ask before downloading more than this (default 1000)")} +
      ReadingOptions() + SourceOptions();
  for (Option& option : options) option.offered &= kTerminal | kLibrary;
  return options;
}

}  // namespace symdb
