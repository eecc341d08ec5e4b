// The guestbook, step 5: one loop watches every client, so an idle one costs no thread.
//
//     SIGN name: text   ->  OK
//     LIST              ->  one line for each entry, then END
//     NEW name: text        goes to every client when someone signs
#include <cstdio>
#include <string>
#include <vector>

#include "buffer/socket.h"
#include "demo_flags.h"  // In stage01_buffer/demo_support.
#include "epoll/process.h"
#include "epoll/tcp_server.h"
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
std::string Answer(Guestbook& book, TcpServer& server, const std::string& line) try {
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
  server.PostToAll([news = "NEW " + line.substr(5) + "\n"](Connection& client) {
    if (!client.IsOutputFull()) client.output().Append(news);  // It may never read.
  });
  return "OK\n";
} catch (const SqlError& error) {
  LOG_ERROR("{}", error.what());
  return "ERROR the database could not do that\n";
}

struct Session : Protocol {
  Session(Guestbook& b, TcpServer& s, ThreadPool& w) : book(b), server(s), workers(w) {}

  bool OnInput(Connection& client) override {
    const std::optional<std::string> line = client.input().TakeLine();
    if (!line) {
      if (client.input().readable() > kLongestLine) client.Close();
      return false;
    }
    // SQL would block the loop, so a worker answers. By then this session may be gone.
    auto job = [&book = book, &server = server, line, handle = client.handle()] {
      handle.Post([reply = Answer(book, server, *line)](Connection& same) {
        same.output().Append(reply);
        same.Resume();
      });
    };
    if (workers.TrySubmit(job)) {
      client.Pause();  // So that replies stay in order.
    } else {
      client.output().Append("ERROR too busy\n");
    }
    return true;
  }

  Guestbook& book;
  TcpServer& server;
  ThreadPool& workers;
};

void Run(const DemoFlags& flags) {
  const StopSignal stop_signal;
  RaiseDescriptorLimit();
  Logger::Default().Configure({.queue_size = 8192});
  UniqueFd listener = Listen("127.0.0.1", flags.port);
  const PrivateDatabase database(flags.data_dir / "database");
  Guestbook book(database.options());
  AnnouncePort(listener);
  TcpServer server(std::move(listener), {});
  ThreadPool workers(kWorkers, /*queue_size=*/64);
  server.Start([&] { return std::make_unique<Session>(book, server, workers); });
  stop_signal.Wait();
  server.Stop(std::chrono::seconds(1));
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
