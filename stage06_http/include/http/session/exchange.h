// Exchange is one request, from its first byte to its reply.
//
// The session owns it. While one of the jobs below runs on a pool, that worker shares it,
// and the session does not touch it.
#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "http/http_site.h"
#include "http/message/body_parser.h"
#include "http/message/request_parser.h"

namespace web {

// A job calls the route. It returns the reply, or nothing if it wants more of the body.
using Job = std::optional<Response> (*)(Exchange&);

struct Exchange {
  enum class JobState { kNone, kQueued, kStarted, kCancelled };

  explicit Exchange(const HttpSite& shared) : site(shared) {}
  Request& request() { return head.request(); }
  bool fully_read() const { return body && body->done(); }
  bool is_upload() const { return route != nullptr && route->open_sink; }
  size_t MemoryHeld();

  // A worker and the session may both try to take a queued job. Only one succeeds.
  bool StartJob();
  bool CancelJob();  // Also true if it was cancelled before.

  const HttpSite& site;
  RequestParser head;
  std::optional<BodyParser> body;  // Set once the head has been accepted.
  const Route* route = nullptr;
  std::unique_ptr<BodySink> sink;
  // A refusal that waits until the body has been discarded, or the reply being streamed.
  std::optional<Response> reply;

  Job job = nullptr;  // The latest one.
  std::atomic<JobState> job_state = JobState::kNone;
  size_t held_while_waiting = 0;  // MemoryHeld(), measured before a worker could see it.
  bool probe_sent = false;        // See HttpSession::OnInputEnded().

  std::optional<BodyStream> stream;
  bool stays_open = false;  // Whether the connection stays open after the stream.
};

// The reply of the first check that refuses the request, if one does.
std::optional<Response> RunChecks(const std::vector<RequestCheck>& checks,
                                  Request& request);

// Deleting half an upload can wait for the disk, so the route's pool destroys the sink.
void DestroyOnPool(std::shared_ptr<Exchange> upload) noexcept;

// The four jobs.
std::optional<Response> RunBlockingChecks(Exchange& exchange);  // After the head.
std::optional<Response> OpenSink(Exchange& exchange);           // After an upload's head.
std::optional<Response> FeedSink(Exchange& exchange);     // After each piece of its body.
std::optional<Response> CallHandler(Exchange& exchange);  // After the whole body.

}  // namespace web
