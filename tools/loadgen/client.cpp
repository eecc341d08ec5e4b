#include "client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

namespace web {

Client::Client(EventLoop& loop, const Plan& plan, Tally& tally)
    : loop_(loop), plan_(plan), tally_(tally) {
  Open();
}

void Client::CheckTimeout(Clock::time_point now) {
  if (awaited_ > 0 && now - started_ > plan_.timeout) Fail(tally_.timed_out);
}

void Client::Open() {
  channel_.reset();
  socket_.Reset();
  input_.Consume(input_.readable());
  reader_ = ReplyReader();

  Address address = plan_.address;
  socket_.Reset(Check(socket(address.storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK, 0),
                      "cannot open a socket for every client (see ulimit -n)"));
  const int on = 1;
  setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  channel_.emplace(loop_, socket_.get(), [this](uint32_t events) { OnEvents(events); });
  // Its result is not needed: send() says EAGAIN while connecting, and fails if that did.
  static_cast<void>(connect(socket_.get(), address.raw(), address.size));
  StartBatch();
}

void Client::StartBatch() {
  unsent_ = plan_.batch;
  awaited_ = plan_.pipeline;
  started_ = Clock::now();
  Send();
}

void Client::Send() {
  const ssize_t sent = send(socket_.get(), unsent_.data(), unsent_.size(), MSG_NOSIGNAL);
  if (sent < 0 && errno != EAGAIN) return Fail(tally_.broken);
  if (sent > 0) unsent_.remove_prefix(sent);
  // Keep reading while sending, or both sides could wait with full buffers.
  channel_->Watch(unsent_.empty() ? EPOLLIN : EPOLLIN | EPOLLOUT);
}

void Client::OnEvents(uint32_t events) {
  if (awaited_ > 0 && (events & ~EPOLLOUT)) Receive();
  if (awaited_ > 0 && (events & EPOLLOUT) && !unsent_.empty()) Send();
}

void Client::Receive() {
  // Pieces of wrk's size. How a client reads changes how TCP sends a large reply, and
  // with larger pieces the two tools' rates could not be compared.
  char piece[8 * 1024];  // If more is waiting, epoll reports the socket again.
  const ssize_t size = recv(socket_.get(), piece, sizeof piece, 0);
  if (size < 0 && errno == EAGAIN) return;
  if (size == 0 && reader_.ends_with_stream()) {
    OnReply();
    return Reopen();
  }
  if (size <= 0) return Fail(tally_.broken);
  tally_.bytes += size;
  input_.Append({piece, static_cast<size_t>(size)});
  ReadReplies();
}

void Client::ReadReplies() {
  std::string_view rest = input_.Peek();
  while (awaited_ > 0) {
    const ReplyReader::Result result = reader_.Read(rest);
    if (result == ReplyReader::Result::kNeedMore) break;
    if (result == ReplyReader::Result::kMalformed) return Fail(tally_.broken);
    OnReply();
    // A server that says that it closes owes no more replies, so none of them has failed.
    if (reader_.closes() || !plan_.keep_alive) return Reopen();
  }
  input_.Consume(input_.readable() - rest.size());
  if (awaited_ > 0) return;
  if (!input_.empty()) ++tally_.broken;  // Bytes that no request asked for.
  if (!input_.empty() || !unsent_.empty()) return Reopen();
  StartBatch();
}

void Client::OnReply() {
  --awaited_;
  if (reader_.status() == plan_.status) {
    ++tally_.succeeded;
    tally_.latency.Add(Clock::now() - started_);
  } else {
    ++tally_.wrong_status;
  }
}

void Client::Fail(uint64_t& counter) {
  counter += awaited_;
  Reopen();
}

void Client::Reopen() {
  awaited_ = 0;
  loop_.Post([this] { Open(); });  // Later, since the Channel's handler may be running.
}

}  // namespace web
