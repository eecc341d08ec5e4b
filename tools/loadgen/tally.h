// What a run has counted, and how it is printed. Only the loop's thread uses it.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>

#include "plan.h"

namespace web {

// Counts times in buckets that are each 1% wider than the last, so a run of any length
// takes the same memory, and a percentile is at most 1% too high.
class Histogram {
 public:
  void Add(Seconds time);

  // The time that `percent` of the samples did not exceed; 0 if there are none.
  double Microseconds(double percent) const;

 private:
  static constexpr double kGrowth = 1.01;

  std::array<uint64_t, 2800> buckets_{};  // From a microsecond to two weeks.
  uint64_t count_ = 0;
};

struct Tally {
  uint64_t failed() const { return wrong_status + broken + timed_out; }

  uint64_t succeeded = 0;
  uint64_t wrong_status = 0;
  uint64_t broken = 0;  // Refused, reset, cut short, or not HTTP.
  uint64_t timed_out = 0;
  uint64_t bytes = 0;  // Received, with the headers.
  Histogram latency;   // Of the requests that succeeded.
};

void PrintSummary(const Tally& tally, Seconds elapsed);
void PrintJson(const Tally& tally, Seconds elapsed);

}  // namespace web
