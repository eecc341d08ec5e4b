// LoginThrottle slows down guessing: after ten misses within a minute, a key must wait.
// It remembers only the last minute's misses, and about kMostRemembered at most.
// Accounts owns it. Any thread may call it. It reads no clock.
#pragma once

#include <chrono>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_map>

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

  // Forgets the misses that are too old or too many. The caller holds the mutex.
  void Forget(TimePoint now);

  std::mutex mutex_;         // Guards both.
  std::deque<Miss> misses_;  // Oldest first.
  std::unordered_map<std::string, int> counts_;
};

}  // namespace web
