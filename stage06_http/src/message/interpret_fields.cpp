// What a request's fields mean for the request itself (RFC 9112, sections 3.2, 6 and 9).
#include "http/http_error.h"
#include "http/message/request_parser.h"
#include "http/support/grammar.h"
#include "http/support/text.h"

namespace web {

namespace {

void InterpretHost(Request& request) {
  std::optional<std::string> host = request.fields.Get("Host");
  // Two Host fields are joined by ", ", and no host has a space.
  const bool field_is_valid = host ? IsHost(*host) : request.is_http_1_0;
  if (!field_is_valid || !IsHost(request.host)) {
    throw HttpError(400, "The request needs exactly one valid Host field.");
  }
  // If the target was a whole URL, its host wins.
  if (host && request.host.empty()) request.host = std::move(*host);
}

void CheckChunked(std::string_view codings) {
  int chunked = 0;
  int all = 0;
  bool last_is_chunked = false;
  while (!codings.empty()) {
    const std::string_view coding = Trim(TakeUntil(codings, ','));
    if (coding.empty()) continue;
    last_is_chunked = EqualsIgnoringCase(coding, "chunked");
    chunked += last_is_chunked;
    ++all;
  }
  if (!last_is_chunked || chunked > 1) {
    throw HttpError(400, "Transfer-Encoding must end with one chunked.");
  }
  if (all > 1) throw HttpError(501, "The only transfer coding here is chunked.");
}

// Task 4 [Framing]: decide where the body ends, and refuse if that is in any doubt.
void InterpretFraming(Request& request) {
  const std::optional<std::string> codings = request.fields.Get("Transfer-Encoding");
  const std::optional<std::string> length = request.fields.Get("Content-Length");
  if (codings) {
    if (length || request.is_http_1_0) {
      throw HttpError(400, "Transfer-Encoding needs HTTP/1.1, and no Content-Length.");
    }
    CheckChunked(*codings);
    request.is_chunked = true;
  } else if (length) {
    const std::optional<uint64_t> number = ParseNumber(*length);
    if (!number) throw HttpError(400, "Content-Length must be one number.");
    request.content_length = *number;
  }
}

}  // namespace

void InterpretFields(Request& request) {
  InterpretHost(request);
  InterpretFraming(request);

  const std::string options = request.fields.Get("Connection").value_or("");
  request.keep_alive = !ListHas(options, "close") &&
                       (!request.is_http_1_0 || ListHas(options, "keep-alive"));

  const std::optional<std::string> expect = request.fields.Get("Expect");
  if (expect && !expect->empty() && !request.is_http_1_0) {
    request.expects_continue = ListHas(*expect, "100-continue");
    if (!request.expects_continue) {
      throw HttpError(417, "Only 100-continue can be expected.");
    }
  }
}

}  // namespace web
