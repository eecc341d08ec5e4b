// A Reactor is one event loop and the connections that belong to it. It gives each
// connection its turns, on the threads that the model names.
//
// Only its loop's thread registers, re-arms or destroys a connection, and only between
// turns. The TcpServer owns it. Other threads reach it through loop().Post().
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "epoll/channel.h"
#include "epoll/connection.h"
#include "epoll/event_loop.h"
#include "epoll/timers.h"
#include "threadpool/thread_pool.h"

namespace web {

class Reactor {
 public:
  // `workers` is null in the loops model. It and `options` must outlive Run().
  Reactor(const TcpOptions& options, ThreadPool* workers);

  EventLoop& loop() { return loop_; }

  // Makes this thread the loop's, and returns after Quit().
  void Run();
  void Quit() { quit_ = true; }

  // Takes over a new client.
  void Adopt(UniqueFd socket, std::string peer, std::unique_ptr<Protocol> protocol);

  // Runs `task` on one connection or on each, as soon as it is between turns.
  void RunFor(ConnectionHandle handle, ConnectionTask task, Callback fallback);
  void RunForEach(const ConnectionTask& task);

  // Calls `callback` once, as soon as there is no connection.
  void WhenEmpty(Callback callback);

 private:
  struct WaitingTask {
    ConnectionTask task;
    Callback fallback;
  };

  // A connection, with what only the loop's thread may touch.
  struct Client {
    Client(Reactor& reactor, ConnectionHandle handle, UniqueFd socket, std::string peer,
           std::unique_ptr<Protocol> protocol);

    Connection connection;
    Channel channel;
    std::vector<WaitingTask> waiting;  // For the turn to end.
    bool in_turn = false;
  };

  struct Slot {
    std::unique_ptr<Client> client;
    uint32_t generation = 0;  // Goes up each time the slot is emptied.
  };

  ConnectionHandle NextFreeSlot();
  void OnEvents(Client& client, uint32_t events);
  void StartTurn(Client& client);
  void FinishLocalTurns();
  void EndTurn(Client& client);
  void WatchForNextTurn(Client& client) const;
  void RunBetweenTurns(Client& client, ConnectionTask task, Callback fallback = {});
  void Destroy(Client& client);
  int MillisecondsToSleep() const;
  void ExpireTimers();

  const TcpOptions& options_;
  ThreadPool* const workers_;
  EventLoop loop_;
  const std::unique_ptr<Timers> timers_;  // May be null.
  std::vector<Slot> slots_;
  std::vector<uint32_t> free_slots_;
  std::vector<Client*> local_turns_;  // These have read, and are yet to process.
  Callback when_empty_;
  bool quit_ = false;
};

}  // namespace web
