#include "plan.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <fstream>
#include <regex>
#include <sstream>

namespace web {

namespace {

struct Url {
  std::string authority;  // What the Host header says.
  std::string host;
  uint16_t port;
  std::string target;
};

Url ParseUrl(const std::string& text) {
  static const std::regex kForm(
      R"(http://((?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::(\d{1,5}))?)(/[^\s#]*)?)");
  std::smatch parts;
  if (!std::regex_match(text, parts, kForm)) {
    throw std::runtime_error("the URL must look like http://127.0.0.1:8080/index.html");
  }
  const int port = parts[4].matched ? std::stoi(parts[4]) : 80;
  if (port > 65535) throw std::runtime_error("the URL's port must be at most 65535");
  return {parts[1], parts[2].matched ? parts[2] : parts[3], static_cast<uint16_t>(port),
          parts[5].matched ? parts[5].str() : "/"};
}

std::string ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

std::string MakeRequest(const Url& url, const std::vector<std::string>& headers,
                        const std::optional<std::string>& body, bool keep_alive) {
  std::string head = fmt::format("{} {} HTTP/1.1\r\n", body ? "POST" : "GET", url.target);
  for (const std::string& header : headers) {
    if (header.find(':') == std::string::npos ||
        header.find_first_of("\r\n") != std::string::npos) {
      throw std::runtime_error("a header must be one line, like 'Name: value'");
    }
    head += header + "\r\n";
  }
  const auto add_unless_given = [&](const std::string& name, const std::string& value) {
    if (std::regex_search(head, std::regex("\n" + name + ":", std::regex::icase))) return;
    head += fmt::format("{}: {}\r\n", name, value);
  };
  add_unless_given("Host", url.authority);
  if (!keep_alive) add_unless_given("Connection", "close");
  if (body) {
    add_unless_given("Content-Type", "application/x-www-form-urlencoded");
    add_unless_given("Content-Length", std::to_string(body->size()));
  }
  return head + "\r\n" + body.value_or("");
}

}  // namespace

std::optional<Plan> ReadPlan(int argc, char** argv) {
  Plan plan;
  std::string url_text, body_file;
  std::optional<std::string> body;
  std::vector<std::string> headers;
  double time = plan.time.count(), timeout = plan.timeout.count();
  const CLI::Range seconds(0.01, 1e6);

  CLI::App app("Puts HTTP load on a server, and counts the replies that are right.",
               "loadgen");
  app.add_option("url", url_text, "Such as http://127.0.0.1:8080/")->required();
  app.add_option("-c,--clients", plan.clients, "Connections at once (1)")
      ->check(CLI::Range(1, 1'000'000));
  app.add_option("-t,--time", time, "Seconds to run (30)")->check(seconds);
  app.add_flag("-k,--keep-alive", plan.keep_alive, "Use each connection again");
  app.add_option("--pipeline", plan.pipeline, "Requests sent at once; implies -k (1)")
      ->check(CLI::Range(1, 1024));
  app.add_option("-H,--header", headers, "A header to add; may be repeated")
      ->allow_extra_args(false);
  CLI::Option* text = app.add_option("--body", body, "POST this text");
  app.add_option("--body-file", body_file, "POST this file")
      ->check(CLI::ExistingFile)
      ->excludes(text);
  app.add_option("--status", plan.status, "The status that counts as success (200)")
      ->check(CLI::Range(200, 599));
  app.add_option("--timeout", timeout, "Seconds after which a request has failed (30)")
      ->check(seconds);
  app.add_flag("--json", plan.json, "Print the result as JSON");
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return std::nullopt;
  }

  const Url url = ParseUrl(url_text);
  if (!body_file.empty()) body = ReadFile(body_file);
  plan.address = Address::Resolve(url.host, url.port);
  plan.time = Seconds(time);
  plan.timeout = Seconds(timeout);
  plan.keep_alive |= plan.pipeline > 1;
  const std::string request = MakeRequest(url, headers, body, plan.keep_alive);
  for (int i = 0; i < plan.pipeline; ++i) plan.batch += request;
  return plan;
}

}  // namespace web
