#include "epoll/internal/reactor.h"

#include <algorithm>
#include <bit>

namespace web {

Reactor::Reactor(const TcpOptions& options, ThreadPool* workers)
    : options_(options),
      workers_(workers),
      timers_(options.make_timers ? options.make_timers() : nullptr) {}

void Reactor::Run() {
  loop_.MoveToThisThread();
  while (!stopping_ || free_slots_.size() < slots_.size()) {
    loop_.RunOnce(MillisecondsToSleep());  // Events and tasks make clients ready.
    RunReadyTurns();
    EnforceMemoryBudget();
    CheckDeadlines();
  }
}

// ---- A connection's life: it is adopted, has many turns, and is destroyed.

Reactor::Client::Client(Reactor& reactor, ConnectionHandle handle, UniqueFd socket,
                        std::string peer, std::unique_ptr<Protocol> protocol)
    : connection(std::move(socket), std::move(peer), std::move(protocol),
                 reactor.options_, std::move(handle)),
      channel(reactor.loop_, connection.fd(),
              [this, &reactor](uint32_t events) { reactor.OnEvents(*this, events); }) {}

void Reactor::Adopt(UniqueFd socket, std::string peer,
                    std::unique_ptr<Protocol> protocol) {
  if (free_slots_.empty()) AddSlot();
  Slot& slot = slots_[free_slots_.back()];
  ConnectionHandle handle{weak_from_this(), free_slots_.back(), slot.generation};
  slot.client = std::make_unique<Client>(*this, std::move(handle), std::move(socket),
                                         std::move(peer), std::move(protocol));
  free_slots_.pop_back();  // Only now, because the line above may throw.
  // A turn follows. If it is the connection's only turn, epoll is never used for it.
  TcpConnection& connection = slot.client->connection;
  RunTask(*slot.client, [&](Connection&) { connection.protocol().OnOpen(connection); });
}

void Reactor::AddSlot() {
  // Reserve room now, so that adding a client to these lists can never fail.
  const size_t room = std::bit_ceil(slots_.size() + 1);
  ready_.reserve(room);
  free_slots_.reserve(room);
  slots_.emplace_back();
  free_slots_.push_back(static_cast<uint32_t>(slots_.size() - 1));
}

void Reactor::OnEvents(Client& client, uint32_t events) {
  if (client.state == State::kLent) return;  // Re-arming will report the event again.
  // epoll reports these two even if we did not ask. A read would notice them too.
  if ((events & (EPOLLERR | EPOLLHUP)) && !client.connection.WantsToRead()) {
    client.connection.Abort();
  }
  MakeReady(client);
}

void Reactor::MakeReady(Client& client) {
  if (client.state != State::kIdle) return;
  client.state = State::kReady;
  ready_.push_back(&client);
}

// All ready connections read before any is processed. So stage 06's file cache can check
// a file once for all their requests.
void Reactor::RunReadyTurns() {
  if (workers_) return LendReadyClients();
  for (Client* client : ready_) client->connection.Read();
  for (Client* client : ready_) {
    client->connection.Process();
    client->connection.Write();
    EndTurn(*client);
  }
  ready_.clear();
}

void Reactor::EndTurn(Client& client) {
  loop_.AssertOnLoopThread();
  client.state = State::kIdle;
  TcpConnection& connection = client.connection;
  if (!connection.finished()) {
    // If epoll refuses the socket, Run() catches the exception and aborts the connection.
    connection.Run([this, &client](Connection&) { WatchForNextTurn(client); });
    CountMemory(client, connection.MemoryHeld());
  }
  if (connection.finished()) Destroy(client);
}

// Task 8 [Rearming]: tell epoll, and the timers, what should start the next turn.
void Reactor::WatchForNextTurn(Client& client) const {
  const TcpConnection& connection = client.connection;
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
  CountMemory(client, 0);
  if (timers_) timers_->Forget(index);
  slots_[index].client.reset();
  ++slots_[index].generation;
  free_slots_.push_back(index);
}

// ---- Tasks.

ConnectionTask OnlyIfOpen(ConnectionTask task) {
  return [task = std::move(task)](Connection& connection) {
    if (connection.is_open()) task(connection);
  };
}

void ConnectionHandle::Post(ConnectionTask task) const {
  const std::shared_ptr<Reactor> owner = reactor.lock();
  if (!owner) return;
  task = OnlyIfOpen(std::move(task));
  owner->loop().Post([&target = *owner, handle = *this, task = std::move(task)] {
    target.RunFor(handle, task);
  });
}

// Task 9 [Tasks]: run the task only if the handle still names the same connection.
void Reactor::RunFor(const ConnectionHandle& handle, const ConnectionTask& task) {
  const Slot& slot = slots_[handle.slot];
  if (slot.generation == handle.generation) RunTask(*slot.client, task);
}

void Reactor::RunForEach(const ConnectionTask& task) {
  for (const Slot& slot : slots_) {
    if (slot.client) RunTask(*slot.client, task);
  }
}

void Reactor::RunTask(Client& client, const ConnectionTask& task) {
  loop_.AssertOnLoopThread();
  if (client.state == State::kLent) return DelayTask(client, task);
  client.connection.Run(task);
  MakeReady(client);  // The turn acts on what the task did: it sends, resumes or closes.
}

// ---- Deadlines and stopping.

void Reactor::Stop(TimePoint deadline) {
  RunReadyTurns();  // A client whose request has just arrived is not idle.
  stopping_ = true;
  abort_at_ = deadline;
  for (const Slot& slot : slots_) {
    Client* const client = slot.client.get();
    if (!client) continue;
    RunTask(*client, [client](Connection&) { client->connection.BeginShutdown(); });
  }
}

int Reactor::MillisecondsToSleep() const {
  if (!ready_.empty()) return 0;
  Clock::duration left = std::chrono::hours(1);
  if (stopping_) left = std::min(left, abort_at_ - Clock::now());
  if (const auto deadline = timers_ ? timers_->NextDeadline() : std::nullopt) {
    left = std::min(left, *deadline - options_.now());
  }
  // Round up. If we woke early, we would loop without sleeping until the deadline.
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(left);
  return static_cast<int>(std::max<int64_t>(milliseconds.count(), 0));
}

void Reactor::CheckDeadlines() {
  if (stopping_ && Clock::now() >= abort_at_) {
    abort_at_ = TimePoint::max();
    RunForEach([](Connection& connection) { connection.Abort(); });
  }
  if (!timers_) return;
  const TimePoint now = options_.now();
  while (const std::optional<uint32_t> slot = timers_->PopExpired(now)) {
    Client& client = *slots_[*slot].client;
    RunTask(client, [this, &client](Connection&) {
      timers_->OnExpired(client.connection, options_.now());
      if (client.connection.finished()) client.connection.ReportTimeout();
    });
  }
}

}  // namespace web
