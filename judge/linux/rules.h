#pragma once

#include "judge/system.h"

namespace symdb {

const SystemRules& LinuxRules();

}  // namespace symdb
