#include "epoll/tcp_server.h"

#include <csignal>

#include "epoll/process.h"

namespace web {

namespace {
// A connection has at most one turn queued, so only a very busy loop ever waits for room.
constexpr size_t kWorkerQueueSize = 65536;
}  // namespace

TcpServer::TcpServer(UniqueFd listener, TcpOptions options)
    : options_(std::move(options)), listener_(std::move(listener)) {
  if (options_.threads == 0) throw std::invalid_argument("a server needs a thread");
  std::signal(SIGPIPE, SIG_IGN);  // sendfile() has no MSG_NOSIGNAL.

  if (options_.model != Model::kLoops) {
    workers_ = std::make_unique<ThreadPool>(options_.threads, kWorkerQueueSize);
  }
  for (size_t i = 0; i < options_.loops(); ++i) {
    reactors_.push_back(std::make_shared<Reactor>(options_, workers_.get()));
  }
  if (workers_) reactors_[0]->loop().Post(UseBatchScheduling);
}

void TcpServer::Start(ProtocolFactory make_protocol) {
  make_protocol_ = std::move(make_protocol);
  acceptor_.emplace(reactors_[0]->loop(), std::move(listener_), options_.listen_trigger,
                    [this](UniqueFd socket, std::string peer) {
                      HandOver(std::move(socket), std::move(peer));
                    });
  try {
    // The accepting loop starts last, so that the others are there to take its clients.
    for (auto reactor = reactors_.rbegin(); reactor != reactors_.rend(); ++reactor) {
      threads_.emplace_back(&Reactor::Run, reactor->get());
    }
  } catch (...) {
    StopLoops(Clock::now());
    JoinThreads();
    throw;
  }
}

// Gives new clients to the loops in rotation. It runs on the first loop.
void TcpServer::HandOver(UniqueFd socket, std::string peer) {
  Reactor& reactor = *reactors_[next_reactor_];
  Task adopt = [this, &reactor, socket = std::move(socket),
                peer = std::move(peer)]() mutable {
    reactor.Adopt(std::move(socket), std::move(peer), make_protocol_());
  };
  if (next_reactor_ == 0) {
    RunAndCatch(adopt);
  } else {
    reactor.loop().Post(std::move(adopt));
  }
  next_reactor_ = (next_reactor_ + 1) % reactors_.size();
}

void TcpServer::PostToAll(const ConnectionTask& task) {
  for (const auto& reactor : reactors_) {
    reactor->loop().Post(
        [&target = *reactor, task = OnlyIfOpen(task)] { target.RunForEach(task); });
  }
}

void TcpServer::Stop(Clock::duration grace) {
  if (threads_.empty()) return;
  // The accepting loop tells the others, so no new client reaches a loop that has ended.
  reactors_[0]->loop().Post(
      [this, deadline = Clock::now() + grace] { StopLoops(deadline); });
  JoinThreads();
}

void TcpServer::StopLoops(TimePoint deadline) {
  acceptor_.reset();
  for (const auto& reactor : reactors_) {
    reactor->loop().Post([&target = *reactor, deadline] { target.Stop(deadline); });
  }
}

void TcpServer::JoinThreads() {
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
  if (workers_) workers_->Shutdown();
}

}  // namespace web
