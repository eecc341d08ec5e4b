// loadgen is the reactor of stage 05 turned around: one thread, and many clients.
// It exits with 0 if all went well, 1 if a request failed or none succeeded, and 2 if it
// could not start.
#include <fmt/format.h>

#include <deque>

#include "client.h"
#include "epoll/process.h"

namespace web {

namespace {

constexpr std::chrono::milliseconds kTick{50};  // How often time-outs are looked for.

// Returns how long it really ran. Requests that are still out then are not counted.
Seconds Run(const Plan& plan, Tally& tally) {
  EventLoop loop;
  std::deque<Client> clients;  // A deque never moves them, and they hand out `this`.
  const Clock::time_point start = Clock::now();
  for (int i = 0; i < plan.clients; ++i) clients.emplace_back(loop, plan, tally);

  Clock::time_point next_tick = start;
  for (auto now = start; now - start < plan.time; now = Clock::now()) {
    if (now >= next_tick) {
      for (Client& client : clients) client.CheckTimeout(now);
      next_tick = now + kTick;
    }
    loop.RunOnce(kTick.count());
  }
  return Clock::now() - start;
}

}  // namespace

}  // namespace web

int main(int argc, char** argv) try {
  const std::optional<web::Plan> plan = web::ReadPlan(argc, argv);
  if (!plan) return 0;
  web::RaiseDescriptorLimit();
  web::Connect(plan->address.host(), plan->address.port());  // Throws if nobody listens.

  web::Tally tally;
  const web::Seconds elapsed = web::Run(*plan, tally);
  (plan->json ? web::PrintJson : web::PrintSummary)(tally, elapsed);
  return tally.succeeded > 0 && tally.failed() == 0 ? 0 : 1;
} catch (const std::exception& error) {
  fmt::print(stderr, "loadgen: {}\n", error.what());
  return 2;
}
