// A real TcpServer that speaks HTTP, and a client that reads its replies.
#pragma once

#include <gmock/gmock.h>

#include <map>
#include <mutex>

#include "epoll/tcp_server.h"
#include "http/http_session.h"
#include "http/static_files.h"
#include "log/logger.h"
#include "site_folder.h"
#include "support/client.h"

namespace web {

struct Reply {
  int status = 0;  // 0 if the connection ended first.
  std::map<std::string, std::string> fields;
  std::string body;
};

// `fields` are whole lines.
inline std::string Head(const std::string& method, const std::string& target,
                        const std::string& fields = "") {
  return method + " " + target + " HTTP/1.1\r\nHost: test\r\n" + fields + "\r\n";
}

inline std::string Post(const std::string& target, const std::string& form) {
  return Head("POST", target,
              fmt::format("Content-Type: application/x-www-form-urlencoded\r\n"
                          "Content-Length: {}\r\n",
                          form.size())) +
         form;
}

class HttpClient : public Client {
 public:
  using Client::Client;

  Reply ReadHead() {
    Reply reply;
    const std::string first = ReadLine();
    if (first.empty()) return reply;
    EXPECT_THAT(first, testing::StartsWith("HTTP/1.1 ")) << "no stray bytes come first";
    reply.status = std::stoi(first.substr(9));
    for (std::string line; !(line = ReadLine()).empty();) {
      const size_t colon = line.find(": ");
      reply.fields[line.substr(0, colon)] = line.substr(colon + 2);
    }
    return reply;
  }

  Reply ReadReply() {
    Reply reply = ReadHead();
    if (reply.fields.contains("Content-Length")) {
      reply.body = Read(std::stoull(reply.fields["Content-Length"]));
    }
    return reply;
  }

  // The data of the next chunk: "" for the last one, and nothing if the stream ends
  // first.
  std::optional<std::string> ReadChunk() {
    const std::string size = ReadLine();
    if (size.empty()) return std::nullopt;
    std::string data = Read(std::stoull(size, nullptr, 16));
    if (Read(2) != "\r\n") return std::nullopt;
    return data;
  }

  Reply Ask(std::string_view request) {
    Send(request);
    return ReadReply();
  }

  bool IsOpen() { return Ask(Head("GET", "/hello")).body == "hello"; }
  bool IsClosed() { return ReadToEnd().empty(); }
};

class ServerTest : public testing::Test {
 protected:
  ServerTest() {
    Logger::Default().Configure({.sink = std::make_unique<Recorder>(*this)});
    const Handler password = [](const Request& request) {
      return Response::Text(request.ReadForm()["password"]);
    };
    site.router.Add("GET", "/hello", [](auto&) { return Response::Text("hello"); });
    site.router.Add("POST", "/form", password);
    site.router.AddBlocking("POST", "/login", pool, password);
  }

  ~ServerTest() override {
    if (server) server->Stop({});
    pool.Shutdown();
    server.reset();
    Logger::Default().Configure({});
  }

  // Call it once the test has added its own routes.
  void Start(TcpOptions options = {}, FileIo io = FileIo::kAuto) {
    files_.emplace(folder.root(), StaticOptions{.io = io, .now = AnHourLater});
    site.router.Add("GET", "/*",
                    [this](auto& request) { return files_->Serve(request); });
    UniqueFd listener = Listen("127.0.0.1", 0);
    port = Address::OfSocket(listener.get()).port();
    server.emplace(std::move(listener), std::move(options));
    server->Start([this] { return std::make_unique<HttpSession>(site); });
  }

  // Each on a new connection.
  Reply Ask(std::string_view request) { return HttpClient(port).Ask(request); }
  Reply Get(const std::string& target, const std::string& fields = "") {
    return Ask(Head("GET", target, fields));
  }

  std::string Log() {
    const std::lock_guard lock(log_mutex_);
    return log_;
  }

  SiteFolder folder;
  HttpSite site;
  ThreadPool pool{1, 256};
  std::optional<TcpServer> server;
  uint16_t port = 0;

 private:
  struct Recorder : LogSink {
    explicit Recorder(ServerTest& owner) : test(owner) {}
    void Write(std::string_view line) override {
      const std::lock_guard lock(test.log_mutex_);
      test.log_ += line;
    }
    void Flush() override {}
    ServerTest& test;
  };

  std::optional<StaticFiles> files_;
  std::mutex log_mutex_;
  std::string log_;
};

// A suite that derives from this runs in every model, trigger and way of sending files.
using Way = std::tuple<Model, Trigger, FileIo>;

class EveryWayTest : public ServerTest, public testing::WithParamInterface<Way> {
 public:
  static auto All() {
    return testing::Combine(
        testing::Values(Model::kLoops, Model::kPool, Model::kProactor),
        testing::Values(Trigger::kLevel, Trigger::kEdge),
        testing::Values(FileIo::kAuto, FileIo::kMmap));
  }

  static std::string Name(const testing::TestParamInfo<Way>& way) {
    const auto [model, trigger, io] = way.param;
    return fmt::format(
        "{}_{}_{}", std::array{"loops", "pool", "proactor"}[static_cast<size_t>(model)],
        trigger == Trigger::kLevel ? "lt" : "et", io == FileIo::kAuto ? "auto" : "mmap");
  }

 protected:
  void SetUp() override {
    const auto [model, trigger, io] = GetParam();
    Start({model, 2, trigger, trigger}, io);
  }
};

// A suite that derives from this runs in every model and trigger. It adds its routes in
// its constructor.
class EveryModelTest : public EveryWayTest {
 public:
  static auto All() {
    return testing::Combine(
        testing::Values(Model::kLoops, Model::kPool, Model::kProactor),
        testing::Values(Trigger::kLevel, Trigger::kEdge), testing::Values(FileIo::kAuto));
  }

 protected:
  // Stops while the suite's members, which the routes use, are still there.
  void TearDown() override {
    if (server) server->Stop({});
    pool.Shutdown();
    server.reset();
  }
};

}  // namespace web
