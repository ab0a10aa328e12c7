#include "api/console.h"

#include <cstdio>

#include "core/base/escape.h"
#include "core/packaging/secrets.h"

namespace symdb {

void Console::Warn(std::string_view line) {
  std::fputs(Cat("warning: ", Printable(WithoutSecrets(line)), '\n').c_str(), stderr);
}

}  // namespace symdb
