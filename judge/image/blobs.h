// The members of a saved image: its JSON documents and its layers.
//
// The manifest, which says what each member is, often comes last. So the file is read once, and
// each member is taken for what it looks like. What is wrong with one counts only if the manifest
// names it.
#pragma once

#include "judge/image/layer.h"

namespace symdb::image {

struct Blob {
  std::string document;  // If it is JSON.
  StatusOr<Layer> layer;
  bool is_compressed = false;
  std::string sha256;  // In hex, of its bytes as they are stored.
  std::string link;    // If it is the same as that other member.
};
using Blobs = std::map<std::string, Blob>;  // By path, from "/" on.

StatusOr<Blobs> ReadBlobs(const std::string& path);

// Follows links. Fails if it is not there, or if its name has a hash that its bytes do not.
StatusOr<const Blob*> FindBlob(const Blobs& blobs, const std::string& name);

}  // namespace symdb::image
