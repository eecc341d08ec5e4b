// Lets clang check GUARDED_BY and REQUIRES. check.sh puts this before each file, and no
// program is built with it.
//
// clang follows only locks whose types are annotated, and the standard library's are not.
// So the macros at the end replace their names with those of annotated types.
#pragma once

// Every standard header that uses a mutex must come before the macros.
#include <bits/stdc++.h>

#define COURSE_CHECK_LOCKS

namespace std {

class __attribute__((capability("mutex"))) annotated_mutex : public mutex {
 public:
  void lock() __attribute__((acquire_capability()));
  void unlock() __attribute__((release_capability()));
  bool try_lock() __attribute__((try_acquire_capability(true)));
};

// It derives from unique_lock so that a condition variable accepts it.
template <typename Mutex>
class __attribute__((scoped_lockable)) annotated_lock : public unique_lock<mutex> {
 public:
  explicit annotated_lock(Mutex& held) __attribute__((acquire_capability(held)));
  ~annotated_lock() __attribute__((release_capability()));
  void lock() __attribute__((acquire_capability()));
  // The assertion is for a lock that is passed by reference, which clang cannot follow.
  void unlock() __attribute__((assert_capability(), release_capability()));
};

}  // namespace std

#define mutex annotated_mutex
#define lock_guard annotated_lock
#define scoped_lock annotated_lock
#define unique_lock annotated_lock
