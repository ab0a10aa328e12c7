#pragma once

namespace symdb::cli {

// Has the heap grow in huge pages after its first megabytes. Page faults are otherwise a third of
// the time of a question that needs much memory, and a small one never gets that far.
void PrepareHeap();

}  // namespace symdb::cli
