// A static program that opened one of the host's modules would get a second, other C library.
#include <nss.h>
#include <openssl/crypto.h>

#include "cli/handover.h"

namespace symdb::cli {

void KeepFromHostsModules() {
  // glibc has these two services built in. The host's nsswitch.conf may name others.
  __nss_configure_lookup("hosts", "files dns");
  for (const char* database : {"passwd", "group", "services"})
    __nss_configure_lookup(database, "files");
  // OpenSSL's settings may name providers and engines.
  OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
}

}  // namespace symdb::cli
