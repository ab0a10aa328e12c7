#pragma once

namespace symdb::cli {

// symdb throws nothing, but the libraries do when memory or threads run out. From here on, that
// ends the process with an error that names the cause, in whichever thread it happens.
void ReportExhaustion();

}  // namespace symdb::cli
