// The guestbook, step 4: the entries are in a database, and survive a restart.
//
//     SIGN name: text   ->  OK
//     LIST              ->  one line for each entry, then END
#include <cstdio>
#include <string>
#include <vector>

#include "buffer/buffer.h"
#include "buffer/socket.h"
#include "demo_flags.h"  // In stage01_buffer/demo_support.
#include "log/logger.h"
#include "sqlpool/private_database.h"
#include "sqlpool/sql_pool.h"
#include "threadpool/thread_pool.h"

namespace web {
namespace {

constexpr size_t kLongestLine = 64 * 1024;
constexpr size_t kWorkers = 4;

struct Entry {
  std::string name;
  std::string text;
};

class Guestbook {
 public:
  explicit Guestbook(const SqlOptions& options) : pool_(options, kWorkers) {
    pool_.Acquire()->Execute(
        "CREATE TABLE IF NOT EXISTS entries "
        "(id SERIAL PRIMARY KEY, name TEXT, text TEXT)");
  }

  void Sign(const Entry& entry) {
    pool_.Acquire()->Execute("INSERT INTO entries (name, text) VALUES (?, ?)",
                             {entry.name, entry.text});
  }

  std::vector<Entry> List() {
    const std::vector<SqlRow> rows =
        pool_.Acquire()->Query("SELECT name, text FROM entries ORDER BY id");
    std::vector<Entry> entries;
    for (const SqlRow& row : rows) entries.push_back({row[0], row[1]});
    return entries;
  }

 private:
  SqlPool pool_;
};

// A try before the opening brace covers the whole function.
std::string Answer(Guestbook& book, const std::string& line) try {
  if (line == "LIST") {
    std::string reply;
    for (const Entry& entry : book.List()) reply += entry.name + ": " + entry.text + "\n";
    return reply + "END\n";
  }
  const size_t colon = line.find(": ", 6);  // After "SIGN " and one letter of a name.
  if (!line.starts_with("SIGN ") || colon == std::string::npos) {
    return "ERROR say 'SIGN name: text' or 'LIST'\n";
  }
  const Entry entry{line.substr(5, colon - 5), line.substr(colon + 2)};
  book.Sign(entry);
  LOG_INFO("{} signed: {}", entry.name, entry.text);
  return "OK\n";
} catch (const SqlError& error) {
  LOG_ERROR("{}", error.what());
  return "ERROR the database could not do that\n";
}

void Serve(Guestbook& book, const UniqueFd& client) {
  Buffer input;
  while (input.readable() <= kLongestLine && input.ReadFrom(client.get()) > 0) {
    while (const std::optional<std::string> line = input.TakeLine()) {
      if (!SendAll(client.get(), Answer(book, *line))) return;
    }
  }
}

void Run(const DemoFlags& flags) {
  Logger::Default().Configure({.queue_size = 8192});
  const UniqueFd listener = Listen("127.0.0.1", flags.port);
  const PrivateDatabase database(flags.data_dir / "database");
  Guestbook book(database.options());
  ThreadPool workers(kWorkers, /*queue_size=*/64);
  AnnouncePort(listener);
  while (true) {
    workers.Submit([&book, client = Accept(listener)] { Serve(book, client); });
  }
}

}  // namespace
}  // namespace web

int main(int argc, char** argv) {
  try {
    web::Run(web::ParseDemoFlags(argc, argv));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
