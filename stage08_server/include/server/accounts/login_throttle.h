// LoginThrottle slows down guessing: after ten misses (wrong passwords) in a minute, a
// key is blocked. It keeps only the last minute's misses, at most about kMostRemembered.
// Any thread may call it. The caller passes the time, so tests need not wait.
#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

#include "log/guarded_by.h"

namespace web {

class LoginThrottle {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;
  static constexpr int kMostMisses = 10;
  static constexpr std::chrono::seconds kWindow{60};
  static constexpr size_t kMostRemembered = 100'000;

  bool IsBlocked(const std::string& key, TimePoint now);

  // Counts a miss. Returns false, and counts nothing, if `key` is already blocked.
  bool RecordMiss(const std::string& key, TimePoint now);

 private:
  struct Miss {
    TimePoint time;
    std::string key;
  };

  // Forgets the misses that are too old or too many.
  void Forget(TimePoint now) REQUIRES(mutex_);

  std::mutex mutex_;
  std::deque<Miss> misses_ GUARDED_BY(mutex_);  // Oldest first.
  std::unordered_map<std::string, int> counts_ GUARDED_BY(mutex_);
};

}  // namespace web
