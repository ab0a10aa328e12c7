#include "diagnose/facts/facts.h"

#include "judge/system.h"

namespace symdb {

SystemHabits Facts::habits() const { return RulesOf(system.os).habits(); }

}  // namespace symdb
