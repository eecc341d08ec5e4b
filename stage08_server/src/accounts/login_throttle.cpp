#include "server/accounts/login_throttle.h"

namespace web {

bool LoginThrottle::IsBlocked(const std::string& key, TimePoint now) {
  const std::lock_guard lock(mutex_);
  Forget(now);
  const auto count = counts_.find(key);
  return count != counts_.end() && count->second >= kMostMisses;
}

// Task 2 [Throttle]: count a miss, unless the key is blocked already.
bool LoginThrottle::RecordMiss(const std::string& key, TimePoint now) {
  const std::lock_guard lock(mutex_);
  Forget(now);
  int& count = counts_[key];
  if (count >= kMostMisses) return false;
  ++count;
  misses_.push_back({now, key});
  return true;
}

// Task 2 [Throttle]: drop old misses, and the counts that fall to zero.
void LoginThrottle::Forget(TimePoint now) {
  while (!misses_.empty() &&
         (misses_.front().time + kWindow <= now || misses_.size() > kMostRemembered)) {
    const auto count = counts_.find(misses_.front().key);
    if (--count->second == 0) counts_.erase(count);
    misses_.pop_front();
  }
}

}  // namespace web
