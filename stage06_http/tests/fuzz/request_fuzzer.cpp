// Feeds made-up bytes to the parsers and the decoders. The sanitizers watch for memory
// errors, and Require() for broken promises. To run it for 20 minutes:
//
//     CXX=clang++ cmake -S . -B /tmp/fuzz -DCOURSE_FUZZ=ON
//     cmake --build /tmp/fuzz --target stage06_fuzz
//     cd stage06_http/tests/fuzz && mkdir /tmp/corpus
//     /tmp/fuzz/bin/stage06_fuzz -max_total_time=1200 -dict=http.dict /tmp/corpus seeds
#include <cstdio>
#include <cstdlib>
#include <random>

#include "http/message/url.h"
#include "http/support/checks/cross_site_check.h"
#include "http/support/text.h"
#include "parse_stream.h"

namespace web {
namespace {

void Require(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "broken rule: %s\n", rule);
  std::abort();
}

void CheckDecodedPath(const std::string& path) {
  Require(path.starts_with('/'), "a path starts with a slash");
  Require(path.find("//") == path.npos, "a path has no empty segment");
  for (std::string_view rest = path; !rest.empty();) {
    const std::string_view segment = TakeUntil(rest, '/');
    Require(segment != "." && segment != "..", "a path has no dot segment");
  }
  if (path.find('\0') != path.npos) return;  // Only from a raw NUL: see CheckRequest().
  Require(DecodePath(EncodePath(path)) == path, "decoding a path undoes encoding it");
}

void CheckForm(const Form& form) {
  std::string encoded;
  for (const auto& [name, value] : form) {
    encoded += EncodePath(name) + "=" + EncodePath(value) + "&";
  }
  Require(DecodeForm(encoded) == form, "decoding a form undoes encoding it");
}

void CheckRequest(const Request& request) {
  if (request.path != "*") CheckDecodedPath(request.path);
  Require(request.path.find('\0') == request.path.npos, "a request's path has no NUL");
  Require(!HasControl(request.query + request.host), "no control gets into a reply");
  Require(request.is_chunked || request.body.size() == request.content_length,
          "a body is as long as was announced");
  CheckForm(DecodeForm(request.body));
  request.Cookie("id");
  IsFromAnotherSite(request);
}

void CheckInput(std::string_view bytes) {
  const ParsedStream whole = ParseStream(bytes);
  for (const Request& request : whole.requests) CheckRequest(request);

  std::minstd_rand random(static_cast<unsigned>(bytes.size()));
  const std::string expected = whole.Describe();
  Require(ParseStream(bytes, [] { return 1; }).Describe() == expected,
          "the result is the same a byte at a time");
  Require(ParseStream(bytes, [&] { return 1 + random() % 40; }).Describe() == expected,
          "the result is the same in pieces of any size");

  CheckForm(DecodeForm(bytes));
  std::string path;
  try {
    path = DecodePath(bytes);
  } catch (const HttpError& error) {
    return Require(error.status() == 400, "a bad path is a 400");
  }
  CheckDecodedPath(path);
}

}  // namespace
}  // namespace web

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  web::CheckInput({reinterpret_cast<const char*>(data), size});
  return 0;
}
