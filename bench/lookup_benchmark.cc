// Queries on an index that is already open. Usage: symdb-bench [benchmark options] INDEX
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>

#include "query/lookup.h"

namespace symdb {
namespace {

constexpr int kSamples = 20000;

std::string index_folder;

template <class T>
T OrExit(StatusOr<T> value) {
  if (!value.ok()) {
    std::fprintf(stderr, "%s\n", Message(value.status()).c_str());
    std::exit(2);
  }
  return *std::move(value);
}

// Drawn through a store of its own, so that the one that is measured starts with empty caches.
std::vector<std::string> UniformNames() {
  db::Reader reader(OrExit(db::OpenCurrent(index_folder)));
  if (reader.totals().names == 0) OrExit<int>(Invalid("the index has no names"));
  std::mt19937_64 random(1);
  std::vector<std::string> names;
  while (names.size() < kSamples) {
    const std::string_view name =
        OrExit(reader.ReadName(random() % reader.generation().meta.next_name));
    if (!name.empty()) names.emplace_back(name);
  }
  return names;
}

// who-exports with no limit, and every match decoded. With the argument 1, also the relatives for
// the versions that lack the name.
void UniformLookup(benchmark::State& state) {
  const std::vector<std::string> names = UniformNames();
  Catalog catalog(OrExit(db::OpenCurrent(index_folder)));
  std::vector<double> micros;
  size_t matches = 0;
  while (state.KeepRunning()) {
    const auto start = std::chrono::steady_clock::now();
    const LookupOptions options{.page = {.limit = 0}, .relatives_of_hits = state.range(0) == 1};
    matches += OrExit(Lookup(catalog, names[micros.size()], options)).found.matches.size();
    micros.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
            .count());
  }
  std::sort(micros.begin(), micros.end());
  state.counters["p50_us"] = micros[micros.size() / 2];
  state.counters["p99_us"] = micros[micros.size() * 99 / 100];
  state.counters["matches"] = static_cast<double>(matches) / static_cast<double>(micros.size());
}
BENCHMARK(UniformLookup)->Arg(0)->Arg(1)->Iterations(kSamples)->Unit(benchmark::kMicrosecond);

void OpenIndex(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(OrExit(db::OpenCurrent(index_folder)));
}
BENCHMARK(OpenIndex)->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace symdb

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::fputs("usage: symdb-bench [benchmark options] INDEX\n", stderr);
    return 2;
  }
  symdb::index_folder = argv[1];
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
