#include "sqlpool/support/child_process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "buffer/unique_fd.h"

namespace web {

ChildProcess::ChildProcess(std::vector<std::string> command, int output_fd) {
  // The child must not allocate: it may inherit malloc's lock in the locked state.
  std::vector<char*> argv;
  argv.reserve(command.size() + 1);
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);

  const pid_t parent = getpid();
  pid_ = Check(fork(), "cannot start " + command[0]);
  if (pid_ > 0) return;

  // The signals of our terminal (Ctrl-C, and SIGHUP when it closes) must not reach the
  // child, since we still need it while we shut down. So it gets a session of its own.
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent) _exit(1);  // The parent died before the line above.
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output_fd, STDOUT_FILENO);
  dup2(output_fd, STDERR_FILENO);
  execv(argv[0], argv.data());
  _exit(127);
}

ChildProcess::~ChildProcess() {
  if (!IsRunning()) return;
  kill(pid_, SIGTERM);
  kill(pid_, SIGCONT);  // A process that was stopped by SIGSTOP cannot act on SIGTERM.
  if (WaitFor(kTimeToStop)) return;
  kill(pid_, SIGKILL);
  WaitFor(kTimeToStop);  // Even SIGKILL waits for a disk that does not answer.
}

bool ChildProcess::WaitFor(std::chrono::seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  while (IsRunning()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

bool ChildProcess::IsRunning() {
  if (pid_ != 0 && waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
  return pid_ != 0;
}

bool ChildProcess::Wait() {
  int status = -1;
  if (pid_ != 0) waitpid(std::exchange(pid_, 0), &status, 0);
  return status == 0;
}

}  // namespace web
