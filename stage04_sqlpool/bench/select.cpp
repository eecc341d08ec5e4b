// One SELECT by primary key among 10,000 rows, on a pooled connection and on a new one.
// The private database has a Unix socket and no password, where connecting is cheapest.
#include <benchmark/benchmark.h>

#include "sqlpool/private_database.h"
#include "sqlpool/sql_pool.h"
#include "support/temp_dir.h"

namespace web {
namespace {

constexpr int64_t kRows = 10'000;

struct Database {
  Database() {
    options.database = "bench";
    CreateDatabaseIfMissing(options);
    SqlConnection sql(options);
    sql.Execute("CREATE TABLE users (id BIGINT PRIMARY KEY, name VARCHAR(32))");
    sql.Execute("SET autocommit = 0");  // One write to disk, and not one for each row.
    for (int64_t id = 0; id < kRows; ++id) {
      sql.Execute("INSERT INTO users VALUES (?, 'somebody')", {id});
    }
    sql.Execute("COMMIT");
  }

  TempDir folder;
  PrivateDatabase server{folder.path()};
  SqlOptions options = server.options();
};

// Set by main(), so that the server has stopped before any static object is destroyed.
const SqlOptions* options = nullptr;

bool FindsUser(SqlConnection& sql, int64_t id) {
  return sql.Query("SELECT name FROM users WHERE id = ?", {id % kRows}).size() == 1;
}

void Pooled(benchmark::State& state, std::chrono::seconds ping_after) {
  SqlOptions chosen = *options;
  chosen.ping_after = ping_after;
  SqlPool pool(chosen, 8);
  int64_t id = 0;
  for (auto _ : state) {
    if (!FindsUser(*pool.Acquire(), ++id)) return state.SkipWithError("no such row");
  }
  state.SetItemsProcessed(state.iterations());
}

void NewConnection(benchmark::State& state) {
  int64_t id = 0;
  for (auto _ : state) {
    SqlConnection sql(*options);
    if (!FindsUser(sql, ++id)) return state.SkipWithError("no such row");
  }
  state.SetItemsProcessed(state.iterations());
}

// By the clock, since most of the work is done in the server's process.
BENCHMARK_CAPTURE(Pooled, , SqlOptions().ping_after)
    ->Name("IndexedSelect/ours_pool")
    ->UseRealTime();
BENCHMARK(NewConnection)->Name("IndexedSelect/new_connection")->UseRealTime();
BENCHMARK_CAPTURE(Pooled, , std::chrono::seconds(0))
    ->Name("IndexedSelect/pool_that_always_pings")
    ->UseRealTime();

}  // namespace
}  // namespace web

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  const web::Database database;
  web::options = &database.options;
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
