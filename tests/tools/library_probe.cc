// Syncs a package, checks a file and picks through the public C++ library, and prints each reply.
//
//   library-probe INDEX-FOLDER INDEX-URL REQUIREMENT PACKAGE-FILE
#include <symdb/symdb.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  std::cout << symdb::v1::Sync({argv[3]}, {{"db", argv[1]}, {"index-url", argv[2]}});
  std::cout << symdb::v1::Check(argv[4], {{"db", argv[1]}});
  std::cout << symdb::v1::Pick({argv[3]},
                               {{"db", argv[1]}, {"no-resolver", "true"}, {"index-url", argv[2]}});
}
