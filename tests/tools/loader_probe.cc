// Opens libraries in the loader model, and prints what tests/tools/dlopen_probe.c prints for real.
//
//   loader-probe PROGRAM {FLAGS NAME}...     FLAGS has "g" for global and "l" for lazy.
#include <iostream>

#include "judge/loader/process.h"

int main(int argc, char** argv) {
  using namespace symdb;
  Tree tree = Tree::OnDisk("");
  const Host host = ModelOf(Os::kLinux).ReadHost(tree, argv[1], Variables::Current());
  Process process(tree, host);
  if (!process.Start(argv[1]).empty()) return 1;
  for (int i = 2; i + 1 < argc; i += 2) {
    const std::vector<LoadFailure> failures =
        process.Open(argv[i + 1], {Contains(argv[i], "g"), Contains(argv[i], "l")});
    std::cout << (failures.empty() ? "ok" : failures[0].message) << '\n';
    if (!failures.empty() && failures[0].message.starts_with("Inconsistency")) break;
  }
}
