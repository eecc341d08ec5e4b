// The floor: an epoll loop that parses nothing and sends a fixed reply. What it costs is
// what the kernel costs, so it shows how much any server has left to gain. It is not a
// server: its sends block, and it trusts each request to arrive in one piece.
//
//   stage08_floor PORT FILE keep-alive|close
#include <fcntl.h>
#include <fmt/format.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/sendfile.h>

#include <csignal>
#include <cstring>
#include <filesystem>

#include "buffer/socket.h"
#include "epoll/internal/epoller.h"

namespace {

constexpr size_t kCopyLimit = 16 * 1024;  // A larger file goes by sendfile().
constexpr size_t kDeepestPipeline = 64;

class Reply {
 public:
  Reply(const char* path, bool closes)
      : file_(web::Check(open(path, O_RDONLY), path)),
        size_(std::filesystem::file_size(path)),
        flags_(closes || size_ > kCopyLimit ? MSG_MORE : 0) {  // The FIN or file follows.
    std::string one = fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n{}\r\n",
                                  size_, closes ? "Connection: close\r\n" : "");
    if (size_ <= kCopyLimit) {
      std::string body(size_, '\0');
      web::Check(static_cast<int>(read(file_.get(), body.data(), size_)), path);
      one += body;
    }
    for (size_t i = 0; i < kDeepestPipeline; ++i) copies_ += one;
  }

  // Answers the requests that are waiting. Returns false if the client has gone.
  bool Answer(int client) const {
    char input[16 * 1024];
    const ssize_t size = recv(client, input, sizeof input - 1, 0);
    if (size <= 0) return false;
    input[size] = '\0';
    size_t count = 0;
    for (const char* at = input; (at = std::strstr(at, "\r\n\r\n")); at += 4) ++count;

    const size_t each = copies_.size() / kDeepestPipeline;
    send(client, copies_.data(), each * std::min(count, kDeepestPipeline), flags_);
    off_t offset = 0;
    if (size_ > kCopyLimit) sendfile(client, file_.get(), &offset, size_);
    return true;
  }

 private:
  const web::UniqueFd file_;
  const size_t size_;
  const int flags_;
  std::string copies_;  // The reply, many times over, so that a batch is one send().
};

[[noreturn]] void ServeOnceEach(int listener, const Reply& reply) {
  const int seconds = 1;  // accept() waits for the request too, so epoll is not needed.
  setsockopt(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, sizeof seconds);
  while (true) {
    const web::UniqueFd client(accept(listener, nullptr, nullptr));
    reply.Answer(client.get());
  }
}

[[noreturn]] void ServeKeepAlive(int listener, const Reply& reply) {
  const int on = 1;  // Accepted sockets inherit it.
  setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  fcntl(listener, F_SETFL, O_NONBLOCK);
  web::Epoller epoller;
  epoller.Add(listener, EPOLLIN, nullptr);
  while (true) {
    for (const epoll_event& event : epoller.Wait(-1)) {
      if (event.data.ptr == nullptr) {
        for (intptr_t client; (client = accept(listener, nullptr, nullptr)) >= 0;) {
          // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never used as a pointer.
          epoller.Add(static_cast<int>(client), EPOLLIN, reinterpret_cast<void*>(client));
        }
        continue;
      }
      const int client = static_cast<int>(reinterpret_cast<intptr_t>(event.data.ptr));
      if (!reply.Answer(client)) close(client);
    }
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("give PORT FILE keep-alive|close");
  std::signal(SIGPIPE, SIG_IGN);
  const bool closes = std::string_view(argv[3]) == "close";
  const Reply reply(argv[2], closes);
  const web::UniqueFd listener =
      web::Listen("127.0.0.1", static_cast<uint16_t>(std::stoi(argv[1])));
  if (closes) ServeOnceEach(listener.get(), reply);
  ServeKeepAlive(listener.get(), reply);
} catch (const std::exception& error) {
  fmt::print(stderr, "floor: {}\n", error.what());
  return 1;
}
