#include "http/session/exchange.h"

#include <span>

namespace web {

namespace {

Response CallWrapped(std::span<const Wrapper> wrappers, const Handler& handler,
                     const Request& request) {
  if (wrappers.empty()) return handler(request);
  return wrappers.front()(request, [&](const Request& passed) {
    return CallWrapped(wrappers.subspan(1), handler, passed);
  });
}

}  // namespace

bool Exchange::StartJob() {
  JobState expected = JobState::kQueued;
  return job_state.compare_exchange_strong(expected, JobState::kStarted);
}

bool Exchange::CancelJob() {
  JobState seen = job_state;
  if (seen != JobState::kQueued) return seen == JobState::kCancelled;
  return job_state.compare_exchange_strong(seen, JobState::kCancelled);
}

std::optional<Response> RunChecks(const std::vector<RequestCheck>& checks,
                                  Request& request) {
  try {
    for (const RequestCheck& check : checks) {
      if (std::optional<Response> refusal = check(request)) return refusal;
    }
    return std::nullopt;
  } catch (...) {
    return ResponseForException();
  }
}

void DestroyOnPool(std::shared_ptr<Exchange> upload) noexcept {
  ThreadPool& pool = *upload->route->pool;
  try {
    pool.TrySubmit([dropped = std::move(upload)] {});
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    // Then it has been destroyed on this thread, as it is when the queue is full.
  }
}

std::optional<Response> RunBlockingChecks(Exchange& exchange) {
  const Route& route = *exchange.route;
  std::optional<Response> refusal = RunChecks(route.blocking_checks, exchange.request());
  if (refusal || route.pool != route.check_pool) return refusal;
  // The next step needs this pool too, so run it now, without queuing another job.
  if (route.open_sink) return OpenSink(exchange);
  if (exchange.body->done()) return CallHandler(exchange);
  return std::nullopt;
}

std::optional<Response> OpenSink(Exchange& exchange) {
  exchange.sink = exchange.route->open_sink(exchange.request());
  if (!exchange.sink) throw std::logic_error("an upload route made no sink");
  return std::nullopt;
}

std::optional<Response> FeedSink(Exchange& exchange) {
  std::string& piece = exchange.request().body;
  exchange.sink->Write(piece);
  piece.clear();
  if (!exchange.body->done()) return std::nullopt;
  return exchange.sink->Finish();
}

std::optional<Response> CallHandler(Exchange& exchange) {
  return CallWrapped(exchange.site.wrappers, exchange.route->handler, exchange.request());
}

}  // namespace web
