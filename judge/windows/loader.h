#pragma once

#include "judge/loader/rules.h"

namespace symdb::windows {

// Stands for the folders of CUDA's toolkit on a system whose files are not there.
inline constexpr std::string_view kUnseenCudaFolder = "/CUDA_PATH/bin";

const LoaderRules& Loader();

}  // namespace symdb::windows
