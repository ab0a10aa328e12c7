// The layers of an image, and the file system that they make together.
//
// A layer is a tar archive that adds files to those below it, and deletes some: the empty file
// "lib/.wh.libz.so" deletes lib/libz.so, and "lib/.wh..wh..opq" all that lib had. No file is
// written to disk. Of a binary only the tables are kept, and of other files only the text that a
// diagnosis reads.
#pragma once

#include <map>
#include <vector>

#include "judge/image/tar_stream.h"
#include "judge/loader/tree.h"

namespace symdb::image {

// What reading one image may still take. Each call fails once that is used up.
class Allowance {
 public:
  explicit Allowance(uint64_t unpacked_bytes) : most_unpacked_(unpacked_bytes) {}

  Status TakeFile(uint64_t size);
  Status TakeMemory(uint64_t bytes);

 private:
  const uint64_t most_unpacked_;
  uint64_t files_ = 0;
  uint64_t unpacked_ = 0;
  uint64_t memory_ = 0;
};

struct LayerFile {
  std::string path;
  Tree::Node node;
  std::string original;  // Set for a hard link.
};
using Layer = std::vector<LayerFile>;

StatusOr<Layer> ReadLayer(TarStream& tar, Allowance& allowance);

// Lays it over `files`, which holds the folder above each of its paths.
Status ApplyLayer(const Layer& layer, std::map<std::string, Tree::Node>& files);

}  // namespace symdb::image
