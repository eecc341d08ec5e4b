// Requests per second through RequestParser and through http-parser, once Node.js's.
#include <benchmark/benchmark.h>
#include <http_parser.h>

#include <string>
#include <vector>

#include "http/message/request_parser.h"

namespace web {
namespace {

constexpr std::string_view kRequest =
    "GET /articles/2027/event-loops.html?from=index HTTP/1.1\r\n"
    "Host: www.example.com\r\n"
    "Connection: keep-alive\r\n"
    "sec-ch-ua: \"Chromium\";v=\"130\", \"Not?A_Brand\";v=\"99\"\r\n"
    "sec-ch-ua-mobile: ?0\r\n"
    "sec-ch-ua-platform: \"Linux\"\r\n"
    "Upgrade-Insecure-Requests: 1\r\n"
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/130.0.0.0 Safari/537.36\r\n"
    "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,"
    "image/apng,*/*;q=0.8,application/signed-exchange;v=b3;q=0.7\r\n"
    "Sec-Fetch-Site: same-origin\r\n"
    "Sec-Fetch-Mode: navigate\r\n"
    "Sec-Fetch-User: ?1\r\n"
    "Sec-Fetch-Dest: document\r\n"
    "Referer: https://www.example.com/articles/\r\n"
    "Accept-Encoding: gzip, deflate, br, zstd\r\n"
    "Accept-Language: en-GB,en;q=0.9\r\n"
    "Cookie: session=6f1d0c52a9b84e37b2c5d8e1f4a70963; theme=dark\r\n"
    "\r\n";
constexpr size_t kFields = 16;

// Ours also copies the head, decodes the path and checks the host, as the server needs.
void Ours(benchmark::State& state) {
  Buffer input;
  for (auto _ : state) {
    input.Append(kRequest);
    RequestParser parser;
    if (!parser.Parse(input) || parser.request().fields.list.size() != kFields) {
      return state.SkipWithError("the request was not parsed");
    }
  }
  state.SetItemsProcessed(state.iterations());
}

// http-parser keeps nothing: it calls back with each part. This is the least that a
// server could do with them, which is to note where they are.
int Note(http_parser* parser, const char* start, size_t size) {
  static_cast<std::vector<std::string_view>*>(parser->data)->emplace_back(start, size);
  return 0;
}

void HttpParser(benchmark::State& state) {
  http_parser_settings callbacks{};
  callbacks.on_url = callbacks.on_header_field = callbacks.on_header_value = Note;
  Buffer input;
  std::vector<std::string_view> parts;
  for (auto _ : state) {
    input.Append(kRequest);
    parts.clear();
    http_parser parser{};
    http_parser_init(&parser, HTTP_REQUEST);
    parser.data = &parts;
    input.Consume(
        http_parser_execute(&parser, &callbacks, input.Peek().data(), input.readable()));
    if (!input.empty() || parts.size() != 1 + 2 * kFields) {
      return state.SkipWithError("the request was not parsed");
    }
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(Ours)->Name("ParseBrowserRequest/ours");
BENCHMARK(HttpParser)->Name("ParseBrowserRequest/http_parser");

}  // namespace
}  // namespace web
