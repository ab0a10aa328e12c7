// A container image as `docker save`, `podman save` or `skopeo copy` writes it into one file: in
// Docker's layout, with a manifest.json, or in OCI's, with an index.json.
#pragma once

#include "judge/loader/host.h"

namespace symdb {

struct ContainerImage {
  Tree tree;
  Variables variables;  // That its processes start with.
};

// Of a file with several images, it takes the one for `arch`, by default this machine's.
StatusOr<ContainerImage> ReadImage(const std::string& path, std::optional<Arch> arch);

}  // namespace symdb
