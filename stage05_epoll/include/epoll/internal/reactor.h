// A Reactor is one event loop and the connections that belong to it. An event or a task
// puts a client on the *ready list*, and each client on that list then gets one turn.
//
// Only the loop's thread registers, re-arms or destroys a connection, and only between
// turns. The TcpServer owns it. Other threads reach it through loop().Post().
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "epoll/channel.h"
#include "epoll/event_loop.h"
#include "epoll/internal/tcp_connection.h"
#include "epoll/internal/timers.h"
#include "threadpool/thread_pool.h"

namespace web {

// It must be owned by a shared_ptr, so that a handle can tell whether it still exists.
class Reactor : public std::enable_shared_from_this<Reactor> {
 public:
  // `workers` is null in the loops model. It and `options` must outlive Run().
  Reactor(const TcpOptions& options, ThreadPool* workers);

  EventLoop& loop() { return loop_; }

  // Makes this thread the loop's. Returns after Stop(), when no connection is left.
  void Run();

  // Asks each connection to finish, and aborts those that are still open at `deadline`.
  void Stop(TimePoint deadline);

  // Takes over a new client.
  void Adopt(UniqueFd socket, std::string peer, std::unique_ptr<Protocol> protocol);

  // Runs `task` on one connection or on each, and then gives the connection a turn.
  void RunFor(const ConnectionHandle& handle, const ConnectionTask& task);
  void RunForEach(const ConnectionTask& task);

 private:
  enum class State : uint8_t {
    kIdle,   // Waiting for an event or a task.
    kReady,  // On the ready list.
    kLent,   // A worker has it. This never happens in the loops model.
  };

  // A connection, with what only the loop's thread may touch.
  struct Client {
    Client(Reactor& reactor, ConnectionHandle handle, UniqueFd socket, std::string peer,
           std::unique_ptr<Protocol> protocol);

    TcpConnection connection;
    Channel channel;
    std::vector<ConnectionTask> delayed_tasks;  // They came while it was lent.
    uint32_t memory = 0;                        // Its part of memory_.
    State state = State::kIdle;
  };

  struct Slot {
    std::unique_ptr<Client> client;
    uint32_t generation = 0;  // Goes up each time the slot is emptied.
  };

  void AddSlot();
  void OnEvents(Client& client, uint32_t events);
  void RunTask(Client& client, const ConnectionTask& task);
  void MakeReady(Client& client);
  void RunReadyTurns();
  void EndTurn(Client& client);
  void WatchForNextTurn(Client& client) const;
  void Destroy(Client& client);
  int MillisecondsToSleep() const;
  void CheckDeadlines();

  // In support/memory_budget.cpp.
  void CountMemory(Client& client, size_t bytes);
  void EnforceMemoryBudget();

  // In reactor_workers.cpp. The loops model uses none of these.
  void LendReadyClients();
  void Lend(Client& client);
  void GiveBack(Client& client);
  void TakeBack(Client& client);
  static void DelayTask(Client& client, const ConnectionTask& task);

  const TcpOptions& options_;
  ThreadPool* const workers_;
  EventLoop loop_;
  const std::unique_ptr<Timers> timers_;  // May be null.
  std::vector<Slot> slots_;
  std::vector<uint32_t> free_slots_;
  std::vector<Client*> ready_;
  size_t memory_ = 0;  // The bytes that all our connections held after their last turns.
  bool stopping_ = false;
  TimePoint abort_at_ = TimePoint::max();
};

// A task that calls `task` only if the connection is not closing.
ConnectionTask OnlyIfOpen(ConnectionTask task);

}  // namespace web
