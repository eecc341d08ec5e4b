// Two notes that say which mutex protects what:
//
//     std::deque<T> items_ GUARDED_BY(mutex_);  // Lock mutex_ before you use items_.
//     void Forget() REQUIRES(mutex_);           // Lock mutex_ before you call Forget().
//
// In a normal build they are empty. The course's CI has clang check them.
#pragma once

#ifdef COURSE_CHECK_LOCKS
#define GUARDED_BY(mutex) __attribute__((guarded_by(mutex)))
#define REQUIRES(mutex) __attribute__((requires_capability(mutex)))
#else
#define GUARDED_BY(mutex)
#define REQUIRES(mutex)
#endif
