// wrong-libc: the file is built for musl and the system has glibc, or the reverse.
#include "diagnose/causes/rule.h"

namespace symdb {

std::optional<Conclusion> WrongLibcRule(const Facts& facts) {
  if (facts.foreign_build && facts.foreign_build->aspect == ForeignBuild::Aspect::kLibc)
    return ConcludeForeignBuild(facts, Advice::kGetBuildForThisSystem);

  // Under musl, the names that glibc's headers compile to betray a build for glibc.
  const Symbol* symbol = facts.symbol();
  if (!facts.FromText() || facts.system.libc != Libc::kMusl || symbol == nullptr || facts.history ||
      !(symbol->name.starts_with("__") || symbol->name.ends_with("64")))
    return std::nullopt;
  Conclusion conclusion = Conclude(facts, Ground::kCertain);
  conclusion.advice = {Advice::kGetBuildForThisSystem};
  return conclusion;
}

}  // namespace symdb
