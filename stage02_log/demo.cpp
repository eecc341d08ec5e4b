// The guestbook, step 2: another thread writes the log, so a slow log delays no reply.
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

namespace web {
namespace {

constexpr size_t kLongestLine = 64 * 1024;

struct Entry {
  std::string name;
  std::string text;
};

class Guestbook {
 public:
  void Sign(const Entry& entry) { entries_.push_back(entry); }

  std::vector<Entry> List() { return entries_; }

 private:
  std::vector<Entry> entries_;
};

std::string Answer(Guestbook& book, const std::string& line) {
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
  Guestbook book;
  AnnouncePort(listener);
  while (true) {
    Serve(book, Accept(listener));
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
