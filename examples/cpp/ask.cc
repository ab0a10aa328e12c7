// ask INDEX PACKAGES SYMBOL: indexes a folder of packages, and says which versions have a symbol.
#include <symdb/symdb.h>

#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 4) return 2;
  symdb::v1::AddPackages({argv[2]}, {{"db", argv[1]}});
  const symdb::v1::Index index(argv[1]);

  for (const auto& lookup : index.WhoExportsEach({argv[3]})) {
    for (const auto& match : lookup.matches)
      std::cout << match.artifact << ' ' << match.path << '\n';
  }
  for (const auto& entry : index.History(argv[3]))
    std::cout << entry.version << ' ' << entry.state << '\n';
  std::cout << index.Ask("who-exports", {{"symbol", argv[3]}});
  return index.WhoExports(argv[3]).matches.empty() ? 1 : 0;
} catch (const symdb::v1::Error& error) {
  std::cerr << error.code() << ": " << error.what() << '\n';
  return 2;
}
