// Settings of the process and its threads that a server needs.
#pragma once

#include "buffer/unique_fd.h"

namespace web {

// StopSignal turns SIGINT, SIGTERM and SIGHUP into something to wait for, so that
// shutting down is ordinary code and not a signal handler. Make it before any thread
// starts: it blocks these signals, and only new threads inherit that.
class StopSignal {
 public:
  StopSignal();

  // Returns when one of the signals has come, even if it came before this call.
  // After that, Ctrl-C ends the process at once.
  void Wait() const;

 private:
  UniqueFd signals_;  // A signalfd.
};

// Raises the limit on open descriptors, often 1,024, as far as this user may.
void RaiseDescriptorLimit();

// When the calling thread wakes, it will wait for a free core and not interrupt a worker.
void UseBatchScheduling();

}  // namespace web
