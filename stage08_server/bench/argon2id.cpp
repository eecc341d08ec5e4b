// Password checks per second with nothing else to do: the most that logins could reach.
#include <benchmark/benchmark.h>

#include "server/accounts/secrets.h"
#include "threadpool/thread_pool.h"

namespace {

void CheckPassword(benchmark::State& state) {
  const std::string hash = web::HashPassword("correct horse");
  for (auto _ : state) {
    if (!web::PasswordMatches("correct horse", hash)) state.SkipWithError("no match");
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(CheckPassword)
    ->Name("Argon2id/every_core")
    ->Threads(static_cast<int>(web::UsableCores()))
    ->UseRealTime()
    ->MinTime(2);

}  // namespace
