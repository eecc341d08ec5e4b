// Replies that go on after their head: a streamed body, and an upgrade.
#include <fmt/format.h>

#include "http/http_session.h"
#include "http/support/body_stream.h"

namespace web {

BodyStream::~BodyStream() {
  if (group_ != nullptr) group_->Remove(handle_);
}

void BodyStream::Write(std::string_view piece) {
  if (ended_) throw std::logic_error("a producer wrote after End()");
  if (piece.empty()) return;  // A chunk of size 0 would end the body.
  OutputQueue& output = connection_.output();
  if (is_chunked_) output.Append(fmt::format("{:x}\r\n", piece.size()));
  output.Append(piece);
  if (is_chunked_) output.Append("\r\n");
}

void BodyStream::End() {
  if (is_chunked_ && !ended_) connection_.output().Append("0\r\n\r\n");
  ended_ = true;
}

void BodyStream::Join(ConnectionGroup& group) {
  if (group_ != nullptr) return;
  group.Add(handle_);
  group_ = &group;
}

void HttpSession::StartStream(Connection& connection, Response response) {
  const Request& request = exchange_->request();
  const bool is_chunked = !request.is_http_1_0;  // HTTP/1.0 has no chunks.
  exchange_->stays_open = is_chunked && exchange_->fully_read() && request.keep_alive &&
                          !stopping_ && ++replies_ != site_.keep_alive_max;
  if (is_chunked) response.Add("Transfer-Encoding", "chunked");
  LogAccess(connection, request, response);
  WriteHead(response, exchange_->stays_open ? "" : "close", connection.output());
  exchange_->stream.emplace(connection, is_chunked);
  exchange_->reply = std::move(response);
  exchange_->probe_sent = false;
  state_ = State::kStreaming;
  connection.Pause();
}

// If the producer throws, the connection is aborted. No last chunk is sent, so the client
// knows that the body is incomplete. An HTTP/1.0 client cannot tell.
void HttpSession::OnOutputSent(Connection& connection) {
  if (state_ != State::kStreaming) return;
  BodyStream& stream = *exchange_->stream;
  const Response& reply = *exchange_->reply;
  while (!stream.ended() && !connection.IsOutputFull()) {
    const uint64_t queued = connection.output().size();
    reply.producer(stream);
    if (connection.output().size() == queued) break;
  }
  if (reply.is_endless && stopping_) stream.End();
  if (!stream.ended()) return;
  connection.Resume();
  if (!exchange_->stays_open || stopping_) connection.Close();
  DropExchange();
}

void HttpSession::StartUpgrade(Connection& connection, const Response& response) {
  LogAccess(connection, exchange_->request(), response);
  WriteHead(response, "Upgrade", connection.output());
  connection.SwitchProtocol(response.upgrade());
  DropExchange();
}

}  // namespace web
