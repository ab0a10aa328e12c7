#pragma once

#include "judge/system.h"

namespace symdb {

const SystemRules& MacosRules();

}  // namespace symdb
