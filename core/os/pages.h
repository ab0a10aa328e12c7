// How the process gets and gives back its pages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

namespace symdb {

// Uninitialised, and in huge pages where the kernel gives them on request: filling it then takes
// few faults, and reading far back in it few address translations.
std::unique_ptr<char[]> LargeBuffer(size_t size);

// Page faults are a third of a lookup's time, so this gets the heap's pages in a few large steps.
// The first 700 kB, which RocksDB's static initialisers and an open index fill, come in one call.
// After the first megabytes the heap grows in huge pages, which a small question never gets to.
void PrepareHeap();
// Gives the heap's free pages back to the system.
void TrimHeap();

// For a whole mapped file: its pages no longer count as this process's, until they are read again.
void ReleasePages(std::string_view mapped);

// A range of addresses that reads as zeros. The first two give null, with errno set, if they fail.
void* ReserveZeros(uint64_t size);
// It may move, and what was written in it may be lost.
void* ResizeZeros(void* start, uint64_t size, uint64_t new_size);
void FreeZeros(void* start, uint64_t size);

}  // namespace symdb
