// One Reactor on a thread of its own, with no listener: the test hands it its sockets.
#pragma once

#include <fstream>
#include <future>

#include "epoll/internal/reactor.h"
#include "fixtures.h"
#include "support/background.h"

namespace web {

// Keeps no deadline, and counts what the loop asks of it.
struct CountingTimers : Timers {
  void Update(const TcpConnection&) override { ++updates; }
  void Forget(uint32_t) override { ++forgotten; }
  std::optional<TimePoint> NextDeadline() const override {
    ++rounds;
    return std::nullopt;
  }
  std::optional<uint32_t> PopExpired(TimePoint) override { return std::nullopt; }
  void OnExpired(TcpConnection&, TimePoint) override {}

  std::atomic<int> updates = 0;
  std::atomic<int> forgotten = 0;
  mutable std::atomic<int> rounds = 0;
};

class ReactorFixture : public testing::TestWithParam<std::tuple<Model, Trigger>> {
 public:
  static std::string Name(const testing::TestParamInfo<ParamType>& test) {
    return NameOf(std::get<Model>(test.param)) + "_" +
           NameOf(std::get<Trigger>(test.param));
  }

 protected:
  void SetUp() override {
    options_.model = std::get<Model>(GetParam());
    options_.connection_trigger = std::get<Trigger>(GetParam());
    options_.make_timers = [this] {
      auto timers = std::make_unique<CountingTimers>();
      timers_ = timers.get();
      return timers;
    };
    if (options_.model != Model::kLoops) workers_ = std::make_unique<ThreadPool>(1, 64);
    reactor_ = std::make_shared<Reactor>(options_, workers_.get());
    thread_ = std::thread([this] { reactor_->Run(); });
    OnLoop([this] { loop_thread_ = gettid(); });
  }

  void TearDown() override {
    Release();
    reactor_->loop().Post([this] { reactor_->Stop(Clock::now()); });
    Background("every lent client must be given back", [&] { thread_.join(); }).Result();
    workers_.reset();
  }

  // Runs `work` on the loop, which meanwhile sees no event, and waits for it.
  void OnLoop(std::function<void()> work) {
    std::packaged_task<void()> task(std::move(work));
    std::future<void> done = task.get_future();
    reactor_->loop().Post(std::move(task));
    Background("the loop must never block", [&] { done.get(); }).Result();
  }

  Client Adopt(Ends ends = Ends::Local(), std::unique_ptr<Protocol> protocol = {}) {
    if (!protocol) protocol = std::make_unique<Commands>(journal_);
    OnLoop([&] { reactor_->Adopt(std::move(ends.server), "peer", std::move(protocol)); });
    return std::move(ends.client);
  }

  // Whether the loop goes to sleep in epoll_wait. One that spins is never in state S.
  bool LoopSleeps() const {
    return Eventually([this] {
      const int before = timers_->rounds;
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      std::string stat;
      std::getline(
          std::ifstream("/proc/self/task/" + std::to_string(loop_thread_) + "/stat"),
          stat);
      return stat.find(") S ") != std::string::npos && timers_->rounds == before;
    });
  }

  // Lets a "hold" command end.
  void Release() {
    if (!std::exchange(released_, true)) journal_.release.count_down();
  }

  bool Closed(int count) {
    return Eventually([&] { return journal_.closed == count; });
  }

  Journal journal_;
  TcpOptions options_;
  CountingTimers* timers_ = nullptr;
  std::unique_ptr<ThreadPool> workers_;  // One worker, so turns run in a known order.
  std::shared_ptr<Reactor> reactor_;
  std::thread thread_;
  pid_t loop_thread_ = 0;
  bool released_ = false;
};

}  // namespace web
