// The operating system as RocksDB sees it when it only reads. Opening an index is a third of a
// lookup, and RocksDB's own environment prepares much that a reader never uses.
#pragma once

namespace rocksdb {
class Env;
}

namespace symdb::db {

// Never destroyed, since a store may be open at exit.
rocksdb::Env* ReaderEnv();

}  // namespace symdb::db
