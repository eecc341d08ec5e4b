// A slow client must not cost more for each byte as its request grows. If the parsers are
// linear, bytes_per_second is the same in every row of a benchmark, and the fit is N.
#include <benchmark/benchmark.h>

#include "http/message/body_parser.h"
#include "http/message/request_parser.h"

namespace web {
namespace {

void Report(benchmark::State& state, const std::string& bytes) {
  state.SetComplexityN(state.range(0));
  state.SetBytesProcessed(state.iterations() * std::ssize(bytes));
}

// One long field is the worst case: its line end is looked for after every byte.
void HeadAByteAtATime(benchmark::State& state) {
  const std::string bytes =
      "GET / HTTP/1.0\r\nA: " + std::string(state.range(0) - 7, 'a') + "\r\n\r\n";
  for (auto _ : state) {
    Buffer input;
    RequestParser parser;
    for (const char& byte : bytes) {
      input.Append({&byte, 1});
      benchmark::DoNotOptimize(parser.Parse(input));
    }
  }
  Report(state, bytes);
}
BENCHMARK(HeadAByteAtATime)->RangeMultiplier(4)->Range(1 << 10, 1 << 16)->Complexity();

// All at once is the worst case here: each chunk has all the others behind it.
void BodyInOneByteChunks(benchmark::State& state) {
  std::string bytes;
  for (int64_t count = 0; count < state.range(0); ++count) bytes += "1\r\na\r\n";
  bytes += "0\r\n\r\n";
  Request request;
  request.is_chunked = true;
  for (auto _ : state) {
    Buffer input;
    input.Append(bytes);
    std::string body;
    benchmark::DoNotOptimize(BodyParser(request, state.range(0)).Parse(input, body));
  }
  Report(state, bytes);
}
BENCHMARK(BodyInOneByteChunks)->RangeMultiplier(8)->Range(1 << 11, 1 << 20)->Complexity();

}  // namespace
}  // namespace web
