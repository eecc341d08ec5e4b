// A Client is one simulated user. It sends a batch of requests, waits for every reply,
// and sends the next, on a new connection whenever the last one has ended.
// The loop, the plan and the tally must outlive it. Only the loop's thread uses it.
#pragma once

#include <optional>

#include "buffer/buffer.h"
#include "epoll/channel.h"
#include "plan.h"
#include "reply_reader.h"
#include "tally.h"

namespace web {

using Clock = std::chrono::steady_clock;

class Client {
 public:
  // Connects at once. Throws if the process has no descriptor left.
  Client(EventLoop& loop, const Plan& plan, Tally& tally);

  // Gives up on requests that have waited for longer than the plan allows.
  void CheckTimeout(Clock::time_point now);

 private:
  void Open();
  void StartBatch();
  void Send();
  void OnEvents(uint32_t events);
  void Receive();
  void ReadReplies();
  void OnReply();
  void Fail(uint64_t& counter);
  void Reopen();

  EventLoop& loop_;
  const Plan& plan_;
  Tally& tally_;
  UniqueFd socket_;
  std::optional<Channel> channel_;  // After socket_, so that it is destroyed first.
  Buffer input_;
  ReplyReader reader_;
  std::string_view unsent_;
  int awaited_ = 0;  // Replies to come. It is 0 only between two connections.
  Clock::time_point started_;
};

}  // namespace web
