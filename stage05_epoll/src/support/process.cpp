#include "epoll/process.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <csignal>

namespace web {

namespace {

bool IsIgnored(int signal) {
  struct sigaction action {};
  Check(sigaction(signal, nullptr, &action), "sigaction");
  return action.sa_handler == SIG_IGN;
}

}  // namespace

StopSignal::StopSignal() {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  sigaddset(&set, SIGTERM);
  if (!IsIgnored(SIGHUP)) sigaddset(&set, SIGHUP);  // Under nohup we keep running.
  pthread_sigmask(SIG_BLOCK, &set, nullptr);
  signals_.Reset(Check(signalfd(-1, &set, SFD_CLOEXEC), "signalfd"));
}

void StopSignal::Wait() const {
  signalfd_siginfo info{};
  while (read(signals_.get(), &info, sizeof info) < 0 && errno == EINTR) continue;

  // Only SIGINT: a closing terminal sends SIGHUP twice, and `timeout` SIGTERM twice.
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGINT);
  std::signal(SIGINT, SIG_DFL);
  pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

void RaiseDescriptorLimit() {
  rlimit limit{};
  Check(getrlimit(RLIMIT_NOFILE, &limit), "getrlimit");
  limit.rlim_cur = limit.rlim_max;
  Check(setrlimit(RLIMIT_NOFILE, &limit), "setrlimit");
}

// A worker wakes the loop after each turn, and on a shared core Linux would switch to the
// loop at once. Under SCHED_BATCH the worker goes on, and the loop then ends many turns.
void UseBatchScheduling() {
  if (sched_getscheduler(0) != SCHED_OTHER) return;  // The user has chosen a policy.
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);  // If refused, we are only slower.
}

}  // namespace web
