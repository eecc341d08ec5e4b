#include "epoll/reactor.h"

#include <sched.h>

#include <algorithm>

namespace web {

namespace {

// A worker wakes the loop after each turn, and on a shared core Linux would switch to the
// loop at once. A SCHED_BATCH thread lets the worker go on, and then ends many turns.
void StopInterruptingWorkers() {
  if (sched_getscheduler(0) != SCHED_OTHER) return;  // The user has chosen a policy.
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);  // If refused, we are only slower.
}

}  // namespace

Reactor::Reactor(const TcpOptions& options, ThreadPool* workers)
    : options_(options),
      workers_(workers),
      timers_(options.make_timers ? options.make_timers() : nullptr) {}

void Reactor::Run() {
  loop_.MoveToThisThread();
  if (workers_) StopInterruptingWorkers();
  while (!quit_) {
    loop_.RunOnce(MillisecondsToSleep());
    ExpireTimers();
    FinishLocalTurns();
  }
}

// ---- A connection's life: adopted, turn after turn, destroyed.

Reactor::Client::Client(Reactor& reactor, ConnectionHandle handle, UniqueFd socket,
                        std::string peer, std::unique_ptr<Protocol> protocol)
    : connection(std::move(socket), std::move(peer), std::move(protocol),
                 reactor.options_, handle),
      channel(reactor.loop_, connection.fd(),
              [this, &reactor](uint32_t events) { reactor.OnEvents(*this, events); }) {}

void Reactor::Adopt(UniqueFd socket, std::string peer,
                    std::unique_ptr<Protocol> protocol) {
  loop_.AssertOnLoopThread();
  const ConnectionHandle handle = NextFreeSlot();
  Slot& slot = slots_[handle.slot];
  slot.client = std::make_unique<Client>(*this, handle, std::move(socket),
                                         std::move(peer), std::move(protocol));
  free_slots_.pop_back();  // Only now, since the line above may throw.
  // Its first turn starts now. If that is its only turn, epoll never hears of it.
  RunBetweenTurns(*slot.client, [](Connection& c) { c.protocol().OnOpen(c); });
}

ConnectionHandle Reactor::NextFreeSlot() {
  if (free_slots_.empty()) {
    free_slots_.push_back(static_cast<uint32_t>(slots_.size()));
    slots_.emplace_back();
  }
  const uint32_t index = free_slots_.back();
  return {this, index, slots_[index].generation};
}

void Reactor::OnEvents(Client& client, uint32_t events) {
  // A task has started a turn on a worker. Re-arming after it will report this again.
  if (client.in_turn) return;
  // These two are reported even when unasked for, and only a read would notice them.
  if ((events & (EPOLLERR | EPOLLHUP)) && !client.connection.WantsToRead()) {
    client.connection.Abort();
  }
  StartTurn(client);
}

// Task 7 [Models]: run the three steps on the threads that the model names.
void Reactor::StartTurn(Client& client) {
  client.in_turn = true;
  switch (options_.model) {
    case Model::kLoops:
      client.connection.Read();
      local_turns_.push_back(&client);  // FinishLocalTurns() does the rest.
      break;
    case Model::kPool:
      workers_->Submit([this, &client] {
        client.connection.Read();
        client.connection.Process();
        client.connection.Write();
        loop_.Post([this, &client] { EndTurn(client); });
      });
      break;
    case Model::kProactor:
      client.connection.Read();
      workers_->Submit([this, &client] {
        client.connection.Process();
        loop_.Post([this, &client] {
          client.connection.Write();
          EndTurn(client);
        });
      });
      break;
  }
}

// All ready connections read before any is processed. So no Channel dies in the middle of
// a batch. Stage 06 gains too: one look at a file then serves every request in the batch.
void Reactor::FinishLocalTurns() {
  // By index, since ending one turn may start another.
  for (size_t i = 0; i < local_turns_.size(); ++i) {
    Client& client = *local_turns_[i];
    client.connection.Process();
    client.connection.Write();
    EndTurn(client);
  }
  local_turns_.clear();
}

void Reactor::EndTurn(Client& client) {
  loop_.AssertOnLoopThread();
  client.in_turn = false;
  Connection& connection = client.connection;
  if (connection.finished()) {
    Destroy(client);
  } else if (!client.waiting.empty()) {
    for (const WaitingTask& waiting : std::exchange(client.waiting, {})) {
      connection.Run(waiting.task);
    }
    StartTurn(client);
  } else {
    // If epoll refuses the socket, Run() catches the exception and aborts the connection.
    connection.Run([this, &client](Connection&) { WatchForNextTurn(client); });
    if (connection.finished()) Destroy(client);
  }
}

// Task 8 [Rearming]: tell epoll, and the timers, what should start the next turn.
void Reactor::WatchForNextTurn(Client& client) const {
  const Connection& connection = client.connection;
  uint32_t events = EpollFlag(options_.connection_trigger);
  if (connection.WantsToRead()) events |= EPOLLIN;
  if (connection.WantsToWrite()) events |= EPOLLOUT;

  if (options_.model != Model::kLoops) {
    // Otherwise epoll would go on reporting the socket while a worker has it.
    client.channel.Rearm(events | EPOLLONESHOT);
  } else if ((events & EPOLLET) &&
             (connection.left_input_unread() || (events & EPOLLOUT))) {
    // We may have stopped before EAGAIN, and then no edge will come.
    client.channel.Rearm(events);
  } else {
    client.channel.Watch(events);
  }
  if (timers_) timers_->Update(connection);
}

void Reactor::Destroy(Client& client) {
  const uint32_t index = client.connection.handle().slot;
  const std::vector<WaitingTask> too_late = std::move(client.waiting);
  if (timers_) timers_->Forget(index);
  slots_[index].client.reset();
  ++slots_[index].generation;
  free_slots_.push_back(index);

  for (const WaitingTask& waiting : too_late) {
    if (waiting.fallback) loop_.Post(waiting.fallback);
  }
  if (when_empty_) WhenEmpty(std::exchange(when_empty_, {}));
}

void Reactor::WhenEmpty(Callback callback) {
  if (free_slots_.size() == slots_.size()) {
    callback();
  } else {
    when_empty_ = std::move(callback);
  }
}

// ---- Tasks.

void ConnectionHandle::Post(ConnectionTask task, Callback fallback) const {
  reactor->loop().Post(
      [handle = *this, task = std::move(task), fallback = std::move(fallback)]() mutable {
        handle.reactor->RunFor(handle, std::move(task), std::move(fallback));
      });
}

// Task 9 [Tasks]: run the task only if the handle still names the same connection.
void Reactor::RunFor(ConnectionHandle handle, ConnectionTask task, Callback fallback) {
  const Slot& slot = slots_[handle.slot];
  if (slot.generation == handle.generation) {
    RunBetweenTurns(*slot.client, std::move(task), std::move(fallback));
  } else if (fallback) {
    fallback();
  }
}

void Reactor::RunForEach(const ConnectionTask& task) {
  for (const Slot& slot : slots_) {
    if (slot.client) RunBetweenTurns(*slot.client, task);
  }
}

void Reactor::RunBetweenTurns(Client& client, ConnectionTask task, Callback fallback) {
  loop_.AssertOnLoopThread();
  if (client.in_turn) {
    client.waiting.push_back({std::move(task), std::move(fallback)});
    return;
  }
  client.connection.Run(task);
  StartTurn(client);  // To act on whatever the task did: send, resume or close.
}

// ---- Deadlines.

int Reactor::MillisecondsToSleep() const {
  const std::optional<TimePoint> deadline =
      timers_ ? timers_->NextDeadline() : std::nullopt;
  if (!deadline) return -1;
  // Round up. Woken early, we would spin through the last millisecond.
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(*deadline - options_.now());
  return static_cast<int>(std::clamp<int64_t>(left.count(), 0, 3'600'000));
}

void Reactor::ExpireTimers() {
  if (!timers_) return;
  const TimePoint now = options_.now();
  while (const std::optional<uint32_t> slot = timers_->PopExpired(now)) {
    RunBetweenTurns(*slots_[*slot].client,
                    [this](Connection& c) { timers_->OnExpired(c, options_.now()); });
  }
}

}  // namespace web
