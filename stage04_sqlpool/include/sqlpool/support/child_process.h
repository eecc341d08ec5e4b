// ChildProcess runs another program, and never leaves it behind: the child gets SIGTERM
// when this object is destroyed, and even when our own process is killed.
// The kernel ties that to the *thread* that started it, so one thread must own it.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace web {

class ChildProcess {
 public:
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
  pid_t pid_;  // 0 once it has ended.
};

}  // namespace web
