// BodyStream is the body of a reply whose length is not known in advance. A Producer
// writes it piece by piece; see Response::Stream(). The producer is called only while the
// connection has room for more output, so a slow client slows the producer down.
//
// The Exchange owns it. Use it only inside the producer.
#pragma once

#include <string_view>

#include "epoll/connection.h"
#include "epoll/support/connection_group.h"

namespace web {

class BodyStream {
 public:
  BodyStream(Connection& connection, bool is_chunked)
      : connection_(connection), handle_(connection.handle()), is_chunked_(is_chunked) {}
  BodyStream(const BodyStream&) = delete;
  BodyStream& operator=(const BodyStream&) = delete;
  ~BodyStream();

  void Write(std::string_view piece);
  void End();

  // A producer that writes nothing is not called again until something wakes it. Any
  // thread may do that, with handle.Post(BodyStream::Wake) or
  // group.Post(BodyStream::Wake). The task can be empty, because every task is followed
  // by a turn of the connection.
  static void Wake(Connection& /*connection*/) {}
  const ConnectionHandle& handle() const { return handle_; }
  // Stays in `group` until the stream is over. Only the first call counts.
  void Join(ConnectionGroup& group);

  bool ended() const { return ended_; }
  bool is_chunked() const { return is_chunked_; }

 private:
  Connection& connection_;
  const ConnectionHandle handle_;
  const bool is_chunked_;  // If not, closing the connection ends the body.
  bool ended_ = false;
  ConnectionGroup* group_ = nullptr;
};

}  // namespace web
