// Stands in for the body of a task. Delete the call when you write the body.
#ifndef WEB_UNWRITTEN_H_  // Not #pragma once: each of your stages has a copy.
#define WEB_UNWRITTEN_H_

#include <cstdio>
#include <cstdlib>

// What an empty body does not use yet is no mistake.
#pragma GCC diagnostic ignored "-Wunused-const-variable"
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"

// It ends the program, because an exception could be caught, and cannot leave a thread or
// a destructor. The exit status names the task even if a test has redirected stderr.
[[noreturn]] inline void Unwritten(int stage, int task) {
  std::fprintf(stderr, "stage %02d, task %d is not written yet\n", stage, task);
  std::fflush(nullptr);
  std::_Exit(100 + task);
}

// Marks a task that the course has changed since you wrote it. While this call is in a
// function, ./course builds its own version of that function in place of yours.
[[noreturn]] inline void TaskChanged(int stage, int task) { Unwritten(stage, task); }

#endif
