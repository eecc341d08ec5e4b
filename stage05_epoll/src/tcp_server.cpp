#include "epoll/tcp_server.h"

#include <csignal>
#include <future>

namespace web {

namespace {

// A connection has at most one turn queued, so only a very busy loop ever waits for room.
constexpr size_t kWorkerQueueSize = 65536;

struct CallOnDestruction {
  explicit CallOnDestruction(Callback to_call) : callback(std::move(to_call)) {}
  ~CallOnDestruction() {
    if (callback) callback();
  }
  Callback callback;
};

// The future is ready once `reactor` has no connection left.
std::future<void> Emptied(Reactor& reactor) {
  auto promise = std::make_shared<std::promise<void>>();
  std::future<void> future = promise->get_future();
  reactor.loop().Post(
      [&reactor, promise] { reactor.WhenEmpty([promise] { promise->set_value(); }); });
  return future;
}

}  // namespace

TcpServer::TcpServer(UniqueFd listener, TcpOptions options)
    : options_(std::move(options)), listener_(std::move(listener)) {
  if (options_.threads == 0) throw std::invalid_argument("a server needs a thread");
  std::signal(SIGPIPE, SIG_IGN);  // sendfile() has no MSG_NOSIGNAL.

  if (options_.model != Model::kLoops) {
    workers_ = std::make_unique<ThreadPool>(options_.threads, kWorkerQueueSize);
  }
  const size_t loops = workers_ ? 1 : options_.threads;
  for (size_t i = 0; i < loops; ++i) {
    reactors_.push_back(std::make_unique<Reactor>(options_, workers_.get()));
  }
}

void TcpServer::Start(ProtocolFactory make_protocol) {
  make_protocol_ = std::move(make_protocol);
  acceptor_.emplace(reactors_[0]->loop(), std::move(listener_), options_.listen_trigger,
                    [this](UniqueFd socket, std::string peer) {
                      HandOver(std::move(socket), std::move(peer));
                    });
  try {
    // The accepting loop goes last, so that it never hands a client to a missing thread.
    for (auto reactor = reactors_.rbegin(); reactor != reactors_.rend(); ++reactor) {
      threads_.emplace_back(&Reactor::Run, reactor->get());
    }
  } catch (...) {
    acceptor_.reset();
    throw;
  }
}

// Deals new clients to the loops in turn. It runs on the first loop.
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

void TcpServer::PostToAll(ConnectionTask task, Callback done) {
  // Every copy of `counted` shares this. It dies with the last copy, whether that has run
  // or its connection has closed.
  const auto countdown = std::make_shared<CallOnDestruction>(std::move(done));
  const ConnectionTask counted = [task = std::move(task), countdown](Connection& c) {
    if (c.phase() == Connection::Phase::kOpen) task(c);
  };
  PostToEachLoop([counted](Reactor& reactor) { reactor.RunForEach(counted); });
}

void TcpServer::PostToEachLoop(const std::function<void(Reactor&)>& task) {
  for (const auto& reactor : reactors_) {
    reactor->loop().Post([task, &target = *reactor] { task(target); });
  }
}

void TcpServer::Stop(Clock::duration grace) {
  if (!acceptor_) return;
  const TimePoint deadline = Clock::now() + grace;

  std::packaged_task<void()> stop_accepting([this] { acceptor_.reset(); });
  const std::future<void> stopped = stop_accepting.get_future();
  reactors_[0]->loop().Post(std::move(stop_accepting));
  stopped.wait();

  PostToAll([](Connection& connection) { connection.BeginShutdown(); });
  std::vector<std::future<void>> emptied;
  for (const auto& reactor : reactors_) emptied.push_back(Emptied(*reactor));
  for (const auto& future : emptied) future.wait_until(deadline);

  PostToEachLoop([](Reactor& reactor) { reactor.RunForEach(&Connection::Abort); });
  for (const auto& future : emptied) future.wait();
}

TcpServer::~TcpServer() {
  Stop(Clock::duration::zero());
  workers_.reset();  // A worker may still be inside its last Post().
  PostToEachLoop(&Reactor::Quit);
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace web
