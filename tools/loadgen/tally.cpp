#include "tally.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace web {

void Histogram::Add(Seconds time) {
  const double microseconds = std::max(time.count() * 1e6, 1.0);
  const auto bucket =
      static_cast<size_t>(std::ceil(std::log(microseconds) / std::log(kGrowth)));
  ++buckets_[std::min(bucket, buckets_.size() - 1)];
  ++count_;
}

double Histogram::Microseconds(double percent) const {
  if (count_ == 0) return 0;
  const auto wanted = static_cast<uint64_t>(std::ceil(percent / 100 * count_));
  size_t bucket = 0;
  for (uint64_t seen = buckets_[0]; seen < wanted; seen += buckets_[bucket]) ++bucket;
  return std::pow(kGrowth, bucket);
}

void PrintSummary(const Tally& tally, Seconds elapsed) {
  const double rate = tally.succeeded / elapsed.count();
  const auto ms = [&](double percent) {
    return tally.latency.Microseconds(percent) / 1e3;
  };
  // The first two lines are WebBench's, misspelling and all, for scripts that read them.
  fmt::print("Speed={:.0f} pages/min, {:.0f} bytes/sec.\n", rate * 60,
             tally.bytes / elapsed.count());
  fmt::print("Requests: {} susceed, {} failed.\n", tally.succeeded, tally.failed());
  fmt::print("Rate: {:.0f} requests/s over {:.2f} s.\n", rate, elapsed.count());
  fmt::print("Latency: p50 {:.3f} ms, p90 {:.3f} ms, p99 {:.3f} ms, max {:.3f} ms.\n",
             ms(50), ms(90), ms(99), ms(100));
  if (tally.failed() > 0) {
    fmt::print("Failures: {} wrong status, {} broken, {} timed out.\n",
               tally.wrong_status, tally.broken, tally.timed_out);
  }
}

void PrintJson(const Tally& tally, Seconds elapsed) {
  const auto us = [&](double percent) { return tally.latency.Microseconds(percent); };
  fmt::print(R"({{"seconds": {:.6f}, "rate": {:.3f}, "bytes": {}, "succeeded": {}, )"
             R"("failed": {}, "wrong_status": {}, "broken": {}, "timed_out": {}, )"
             R"("p50_us": {:.0f}, "p90_us": {:.0f}, "p99_us": {:.0f}, "max_us": {:.0f}}})"
             "\n",
             elapsed.count(), tally.succeeded / elapsed.count(), tally.bytes,
             tally.succeeded, tally.failed(), tally.wrong_status, tally.broken,
             tally.timed_out, us(50), us(90), us(99), us(100));
}

}  // namespace web
