// Grows an index with synthetic packages, and prints how long the store took.
//
//   symdb-grow SNAPSHOT INDEX FIRST-UNIT OCCURRENCES NAMES [onto|empty]
//
// A unit is one package of the snapshot in one "world". World 0 is the snapshot itself. In each
// other world, every word of the package's own identifiers is swapped for another word of the
// corpus, of the same length; names of the standard libraries stay. So the change from version to
// version is the real one, and so is the share of hot names. Each version gets five builds, of
// which one lacks a few symbols. Units are added until the index has so many occurrences and names.
// With a last word, so many single builds are added instead, each in a commit of its own, to the
// index or to an empty one.
#include <xxhash.h>

#include <chrono>
#include <deque>
#include <iostream>
#include <set>

#include "core/abi/itanium_tree.h"
#include "db/writer.h"
#include "transfer/snapshot.h"

namespace symdb {
namespace {

using Clock = std::chrono::steady_clock;

uint64_t Hash(std::string_view text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

class Worlds {
 public:
  Status Read(const std::string& path) {
    ASSIGN_OR_RETURN(File file, File::Open(path));
    std::set<std::string> words;
    RETURN_IF_ERROR(ReadSnapshot(file, [&](Artifact artifact) {
      if (packages_.empty() || packages_.back()[0].info.name != artifact.info.name)
        packages_.emplace_back();
      const bool runtime = artifact.info.name.starts_with("libstdcxx");
      for (Binary& binary : artifact.contents.binaries) {
        SymbolTable compact;
        for (const Side side : kSides) {
          for (const Symbol& symbol : binary.table->symbols(side)) {
            Name& name = Intern(symbol.name, words);
            name.shared = name.shared || runtime ||
                          symbol.attributes.version.starts_with("GLIBC") ||
                          symbol.name.starts_with("Py");
            RETURN_IF_ERROR(compact.Add(
                side, {name.text,
                       {symbol.attributes.traits, Intern(symbol.attributes.version, words).text,
                        Intern(symbol.attributes.origin, words).text}}));
          }
        }
        binary.table = std::make_shared<const SymbolTable>(std::move(compact));
      }
      packages_.back().push_back(std::move(artifact));
      return OkStatus();
    }));
    for (const std::string& word : words) by_length_[word.size()].push_back(word);
    return OkStatus();
  }

  std::span<const Artifact> Package(uint64_t unit) const {
    return packages_[unit % packages_.size()];
  }
  uint64_t World(uint64_t unit) const { return unit / packages_.size(); }

  Artifact Make(const Artifact& real, uint64_t world, bool thinned) {
    Artifact artifact = real;
    if (world > 0) artifact.info.name = Cat("synthetic", world, '-', real.info.name);
    for (Binary& binary : artifact.contents.binaries) {
      SymbolTable table;
      for (const Side side : kSides) {
        for (const Symbol& symbol : binary.table->symbols(side)) {
          Name& name = *by_address_[symbol.name.data()];
          if (!thinned || Hash(name.text, 1) % 200 != 0)
            table.Add(side, {Renamed(name, world), symbol.attributes}).IgnoreError();
        }
      }
      table.Seal();
      binary.table_hash = table.hash();
      binary.export_count = table.symbols(Side::kExport).size();
      binary.import_count = table.symbols(Side::kImport).size();
      binary.table = std::make_shared<const SymbolTable>(std::move(table));
    }
    return artifact;
  }

 private:
  struct Name {
    std::string text;
    std::vector<std::pair<uint32_t, uint32_t>> words;  // Start and length.
    bool shared = false;
    uint64_t world = 0;
    std::string renamed;
  };

  Name& Intern(std::string_view text, std::set<std::string>& words) {
    if (const auto known = by_text_.find(text); known != by_text_.end()) return *known->second;
    Name& name = names_.emplace_back(Name{std::string(text)});
    const std::string_view whole = name.text;
    const ItaniumTree tree = ParseItanium(whole);
    for (const std::string_view identifier :
         tree.root != nullptr ? tree.identifiers
                              : std::span(&whole, whole.starts_with("_Z") ? 0 : 1)) {
      if (identifier.starts_with("__") || identifier.data() < whole.data() ||
          identifier.data() >= whole.data() + whole.size())
        continue;
      for (size_t begin = 0, end = 1; begin < identifier.size(); begin = end++) {
        const auto lower = [&](size_t i) { return identifier[i] >= 'a' && identifier[i] <= 'z'; };
        if (!IsLetter(identifier[begin])) continue;
        const bool capitals = end < identifier.size() && !lower(begin) && !lower(end);
        while (end < identifier.size() && IsLetter(identifier[end]) && lower(end) != capitals)
          ++end;
        if (end - begin < 3) continue;
        name.words.emplace_back(identifier.data() - whole.data() + begin, end - begin);
        words.insert(Lower(identifier.substr(begin, end - begin)));
      }
    }
    return *(by_address_[name.text.data()] = by_text_[whole] = &name);
  }

  std::string_view Renamed(Name& name, uint64_t world) {
    if (world == 0 || name.shared) return name.text;
    if (std::exchange(name.world, world) == world) return name.renamed;
    name.renamed = name.text;
    for (const auto& [begin, size] : name.words) {
      const std::vector<std::string>& choices = by_length_[size];
      const std::string& other =
          choices[Hash(Lower(name.text.substr(begin, size)), world) % choices.size()];
      for (size_t i = 0; i < size; ++i)
        name.renamed[begin + i] =
            static_cast<char>(other[i] - (name.text[begin + i] < 'a' ? 32 : 0));
    }
    return name.renamed;
  }

  std::deque<Name> names_;
  absl::flat_hash_map<std::string_view, Name*, TextHash> by_text_;
  absl::flat_hash_map<const char*, Name*> by_address_;
  std::map<size_t, std::vector<std::string>> by_length_;
  std::vector<std::vector<Artifact>> packages_;
};

Status Grow(const std::vector<std::string>& arguments) {
  Worlds worlds;
  RETURN_IF_ERROR(worlds.Read(arguments[0]));
  uint64_t unit = *ParseUnsigned(arguments[2]);
  const uint64_t goal = *ParseUnsigned(arguments[3]);
  const bool singly = arguments.size() > 5;
  Clock::duration spent{};
  const auto timed = [&spent](auto work) {
    const Clock::time_point start = Clock::now();
    Status status = work();
    spent += Clock::now() - start;
    return status;
  };
  std::unique_ptr<db::Writer> writer;
  const auto add = [&](const Artifact& artifact) -> Status {
    if (!writer) {
      ASSIGN_OR_RETURN(
          writer, db::Writer::Open(singly && arguments[5] == "empty" ? Cat(arguments[1], '/', unit)
                                                                     : arguments[1],
                                   true));
    }
    RETURN_IF_ERROR(writer->Add(artifact));
    if (singly || writer->pending_bytes() > db::kCommitBytes) RETURN_IF_ERROR(writer->Commit());
    if (singly) writer.reset();
    return OkStatus();
  };
  const auto enough = [&] {
    const Totals totals = writer ? writer->generation().meta.totals : Totals();
    return totals.exports + totals.imports >= goal && totals.names >= *ParseUnsigned(arguments[4]);
  };
  for (const uint64_t first = unit; singly ? unit - first < goal : !enough(); ++unit) {
    const uint64_t world = worlds.World(unit);
    for (const Artifact& real : singly ? worlds.Package(unit).last(1) : worlds.Package(unit)) {
      Artifact artifact;
      for (int build = 0; build < (world == 0 || singly ? 1 : 5); ++build) {
        if (build == 0 || build == 4) artifact = worlds.Make(real, world, build == 4);
        if (world > 0) {
          artifact.info.build = Cat(real.info.build, '_', build);
          artifact.info.file_name = Cat("synthetic", world, '-', build, '-', real.info.file_name);
          artifact.info.sha256 =
              Cat(real.info.sha256.substr(0, 16), 1'000'000'000'000'000 + world * 10 + build);
        }
        RETURN_IF_ERROR(timed([&] { return add(artifact); }));
      }
    }
    // A small index must not overshoot its goal by a whole batch.
    if (!singly && goal <= 100'000'000) RETURN_IF_ERROR(timed([&] { return writer->Commit(); }));
  }
  if (writer) RETURN_IF_ERROR(timed([&] { return writer->Commit(); }));
  std::cout << unit << ' ' << std::chrono::duration<double>(spent).count() << '\n';
  return OkStatus();
}

}  // namespace
}  // namespace symdb

int main(int argc, char** argv) {
  const absl::Status status = argc < 6 ? symdb::Invalid("see the head of grow.cc for the arguments")
                                       : symdb::Grow({argv + 1, argv + argc});
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
