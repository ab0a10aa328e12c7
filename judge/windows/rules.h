#pragma once

#include "judge/system.h"

namespace symdb {

const SystemRules& WindowsRules();

}  // namespace symdb
