// ChildProcess runs another program, and stops it when this object is destroyed.
// If our own process is killed, the kernel sends the child SIGTERM. It does so when the
// *thread* that started the child ends, so one thread must own this object.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <string>
#include <vector>

namespace web {

class ChildProcess {
 public:
  static constexpr std::chrono::seconds kTimeToStop{3};  // From SIGTERM to SIGKILL.

  // `command[0]` is a full path. Both its outputs go to `output_fd`, which it keeps open
  // for as long as it lives.
  ChildProcess(std::vector<std::string> command, int output_fd);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  bool IsRunning();

  // Waits for it to end by itself. Returns whether it succeeded.
  bool Wait();

 private:
  bool WaitFor(std::chrono::seconds timeout);  // Returns whether it has ended.

  pid_t pid_;  // 0 once it has ended.
};

}  // namespace web
