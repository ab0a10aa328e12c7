// Syncs a package and checks a file through the public C++ library, and prints both replies.
//
//   library-probe INDEX-FOLDER INDEX-URL REQUIREMENT PACKAGE-FILE
#include <symdb/symdb.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  std::cout << symdb::v1::Sync({argv[3]}, {{"db", argv[1]}, {"index-url", argv[2]}});
  std::cout << symdb::v1::Check(argv[4], {{"db", argv[1]}});
}
