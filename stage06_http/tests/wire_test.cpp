// What real clients send and ask for, over real sockets, in every way that we can serve.
#include "server_fixture.h"
#include "support/bytes.h"

namespace web {
namespace {

namespace fs = std::filesystem;
using testing::AnyOf;
using testing::HasSubstr;

// More than the sockets' buffers hold, so it cannot be sent in one go.
const std::string& LargeBytes() {
  static const std::string bytes = RandomBytes(8'000'000);
  return bytes;
}

using RequestsOnTheWire = EveryWayTest;
INSTANTIATE_TEST_SUITE_P(, RequestsOnTheWire, EveryWayTest::All(), EveryWayTest::Name);

TEST_P(RequestsOnTheWire, ACutAtAnyByteChangesNothing) {
  const std::string request = Post("/login", "password=a%26b+c");
  std::vector<HttpClient> clients;
  for (size_t cut = 0; cut < request.size(); ++cut) {
    clients.emplace_back(port).Send(request.substr(0, cut));
  }
  // The pause: each loop answers a later client, and so has seen the first parts.
  for (int loop = 0; loop < 2; ++loop) ASSERT_EQ(Get("/hello").status, 200);
  for (size_t cut = 0; cut < request.size(); ++cut) {
    clients[cut].Send(request.substr(cut));
  }
  for (size_t cut = 0; cut < request.size(); ++cut) {
    ASSERT_EQ(clients[cut].ReadReply().body, "a&b c") << "cut at " << cut;
  }
}

TEST_P(RequestsOnTheWire, PipelinedRequestsAreAnsweredInOrder) {
  const std::string medium = RandomBytes(140'000);
  folder.Put("small", "small");
  folder.Put("medium", medium);
  std::string requests;
  for (int round = 0; round < 13; ++round) {
    requests += Head("GET", "/small") + Head("GET", "/missing") +
                Post("/login", fmt::format("password={}", round)) +
                Head("GET", "/medium");
  }
  HttpClient client(port);
  client.Send(requests);
  for (int round = 0; round < 13; ++round) {
    ASSERT_EQ(client.ReadReply().body, "small");
    ASSERT_EQ(client.ReadReply().status, 404);
    ASSERT_EQ(client.ReadReply().body, std::to_string(round));
    ASSERT_TRUE(client.ReadReply().body == medium);
  }
}

TEST_P(RequestsOnTheWire, Http11AndHttp10WithKeepAliveStayOpen) {
  HttpClient client(port);
  EXPECT_TRUE(client.IsOpen());
  client.Ask("GET /hello HTTP/1.0\r\nconnection: Keep-Alive\r\n\r\n");
  EXPECT_TRUE(client.IsOpen());
}

TEST_P(RequestsOnTheWire, PlainHttp10IsAnsweredAndThenClosed) {
  HttpClient client(port);
  EXPECT_EQ(client.Ask("GET /hello HTTP/1.0\r\n\r\n").body, "hello");
  EXPECT_TRUE(client.IsClosed());
}

TEST_P(RequestsOnTheWire, AClientThatHalfClosesGetsEveryReplyWhole) {
  folder.Put("large", LargeBytes());
  HttpClient client(port);
  client.Send(Head("GET", "/large") + Post("/login", "password=last"));
  client.ShutdownWrite();
  EXPECT_TRUE(client.ReadReply().body == LargeBytes());
  EXPECT_EQ(client.ReadReply().body, "last");
  EXPECT_TRUE(client.IsClosed());
}

TEST_P(RequestsOnTheWire, AChunkedFormIsAskedForAtOnceAndRead) {
  HttpClient client(port);
  const std::string fields =
      "content-type: Application/X-WWW-Form-Urlencoded; charset=UTF-8\r\n"
      "Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n";
  ASSERT_EQ(client.Ask(Head("POST", "/form", fields)).status, 100);
  EXPECT_EQ(client.Ask("b\r\npassword=%2\r\n2\r\n6b\r\n0\r\n\r\n").body, "&b");
}

TEST_P(RequestsOnTheWire, AMalformedRequestIs400AndCloses) {
  for (const std::string& request :
       {Head("GET", "/a b"),
        {"GET / HTTP/1.1\r\n\r\n"},
        Head("GET", "/", "Host: b\r\n"),
        Head("POST", "/form", "Content-Length: -1\r\n"),
        Head("POST", "/form", "Content-Length: 1\r\nContent-Length: 2\r\n")}) {
    HttpClient client(port);
    EXPECT_EQ(client.Ask(request + Head("GET", "/hello")).status, 400) << request;
    EXPECT_TRUE(client.IsClosed()) << request;
  }
}

TEST_P(RequestsOnTheWire, WhatWeDoNotDoHasItsOwnStatus) {
  folder.Put("a", "a");
  Reply reply = Ask(Head("DELETE", "/a"));
  EXPECT_EQ(reply.status, 405);
  EXPECT_EQ(reply.fields["Allow"], "GET, HEAD, OPTIONS");
  EXPECT_EQ(Ask(Head("BREW", "/a")).status, 501);
  EXPECT_EQ(Ask("GET /a HTTP/9.9\r\n\r\n").status, 505);
}

TEST_P(RequestsOnTheWire, AHeadPastALimitGetsAReplyAndNotAReset) {
  const auto cookie = [](size_t size) {
    return "Cookie: " + std::string(size, 'a') + "\r\n";
  };
  EXPECT_EQ(Get("/hello", cookie(32'000)).status, 200);
  EXPECT_EQ(Get("/hello", cookie(200'000)).status, 431);
  EXPECT_EQ(Get("/hello?" + std::string(25'000, 'a')).status, 414);
}

TEST_P(RequestsOnTheWire, ABodyInMemoryMayHave1MiB) {
  const std::string fits = Head("GET", "/hello", "Content-Length: 1048576\r\n");
  EXPECT_EQ(Ask(fits + std::string(1048576, 'a')).status, 200);
  EXPECT_EQ(Get("/hello", "Content-Length: 1048577\r\n").status, 413);
}

using FilesOnTheWire = EveryWayTest;
INSTANTIATE_TEST_SUITE_P(, FilesOnTheWire, EveryWayTest::All(), EveryWayTest::Name);

TEST_P(FilesOnTheWire, ANameIsDecodedAndTheQueryIsNoPartOfIt) {
  for (const char* name : {"a.js", "my file.txt", "中文.txt"}) folder.Put(name, name);
  EXPECT_EQ(Get("/a.js?v=1").body, "a.js");
  EXPECT_EQ(Get("/my%20file.txt").body, "my file.txt");
  EXPECT_EQ(Get("/%E4%B8%AD%E6%96%87.txt").body, "中文.txt");
}

TEST_P(FilesOnTheWire, EverySizeArrivesWholeTheFirstTimeAndFromTheCache) {
  HttpClient client(port);
  for (const size_t size : {0, 1, 4096, 131072, 131073, 1048577}) {
    const std::string bytes = LargeBytes().substr(size, size);
    folder.Put("a", bytes);
    for (int round = 0; round < 2; ++round) {
      Reply reply = client.Ask(Head("GET", "/a"));
      EXPECT_EQ(reply.fields["Content-Length"], std::to_string(size));
      EXPECT_TRUE(reply.status == 200 && reply.body == bytes) << size;
    }
  }
}

TEST_P(FilesOnTheWire, HeadGetsTheFieldsOfGet) {
  folder.Put("a.txt", "text");
  HttpClient client(port);
  for (const char* path : {"/a.txt", "/missing"}) {
    client.Send(Head("HEAD", path) + Head("GET", path));
    Reply head = client.ReadHead();
    Reply get = client.ReadReply();
    head.fields["Date"] = get.fields["Date"];
    EXPECT_EQ(head.status, get.status);
    EXPECT_EQ(head.fields, get.fields);
    EXPECT_THAT(get.fields["Content-Type"], HasSubstr("; charset=utf-8"));
  }
}

TEST_P(FilesOnTheWire, AFolderRedirectsToItsSlashWhichGivesItsIndex) {
  folder.Put("my sub/index.html", "index");
  folder.Put("bare/a", "a");
  Reply redirect = Get("//my%20sub?a=1");
  EXPECT_EQ(redirect.status, 301);
  EXPECT_EQ(redirect.fields["Location"], "/my%20sub/?a=1");
  EXPECT_EQ(Get("/my%20sub/").body, "index");
  EXPECT_EQ(Get("/bare/").status, 404);
}

TEST_P(FilesOnTheWire, NothingOutsideHiddenOrSpecialIsServed) {
  fs::create_symlink(folder.Put("../x", "secret"), folder.root() / "absolute");
  fs::create_symlink("..", folder.root() / "up");
  folder.Put(".git/config", "secret");
  Check(mkfifo((folder.root() / "fifo").c_str(), 0644), "mkfifo");
  for (const char* path : {"/../x", "/%2e%2e/x", "/..%2fx", "/x%00", "/absolute", "/up/x",
                           "/.git/config", "/%2egit/config", "/fifo"}) {
    EXPECT_THAT(Get(path).status, AnyOf(400, 403, 404)) << path;
  }
}

TEST_P(FilesOnTheWire, AFileThatOthersMayNotReadIs403AndTheLogSaysWhy) {
  fs::permissions(folder.Put("a", "secret"), fs::perms::owner_read);
  EXPECT_EQ(Get("/a").status, 403);
  EXPECT_THAT(Log(), HasSubstr("chmod o+r"));
}

TEST_P(FilesOnTheWire, ARangeGivesThatPart) {
  for (const size_t size : {2000, 140'000}) {
    const std::string bytes = LargeBytes().substr(0, size);
    folder.Put("a", bytes);
    Reply reply = Get("/a", "Range: bytes=1024-\r\n");
    EXPECT_EQ(reply.fields["Content-Range"],
              fmt::format("bytes 1024-{}/{}", size - 1, size));
    EXPECT_TRUE(reply.status == 206 && reply.body == bytes.substr(1024));
    EXPECT_EQ(Get("/a", "Range: bytes=140000-\r\n").status, 416);
  }
}

TEST_P(FilesOnTheWire, AValidatorThatIsSentBackGives304) {
  folder.Put("a", "a");
  auto fields = Get("/a").fields;
  EXPECT_EQ(Get("/a", "If-None-Match: " + fields["ETag"] + "\r\n").status, 304);
  EXPECT_EQ(Get("/a", "If-Modified-Since: " + fields["Last-Modified"] + "\r\n").status,
            304);
}

TEST_P(FilesOnTheWire, SizesAndOffsetsGoPast32Bits) {
  const fs::path file = folder.Put("huge", "");
  fs::resize_file(file, 5'000'000'000);  // A hole, which takes no room.
  std::ofstream(file, std::ios::app) << "end";
  HttpClient client(port);
  EXPECT_EQ(client.Ask(Head("GET", "/huge", "Range: bytes=5000000000-\r\n")).body, "end");
  client.Send(Head("GET", "/huge"));
  EXPECT_EQ(client.ReadHead().fields["Content-Length"], "5000000003");
}

TEST_P(FilesOnTheWire, AChangeShowsInTheVeryNextReply) {
  HttpClient client(port);
  const auto get = [&] { return client.Ask(Head("GET", "/a")); };
  for (const char* bytes : {"one", "two", "six"}) {
    folder.Put("a", bytes);
    for (int round = 0; round < 3; ++round) EXPECT_EQ(get().body, bytes);
  }
  fs::rename(folder.Put("b", "ten"), folder.root() / "a");
  EXPECT_EQ(get().body, "ten");
  fs::remove(folder.root() / "a");
  EXPECT_EQ(get().status, 404);
}

TEST_P(FilesOnTheWire, TruncationDuringADownloadClosesOnlyThatConnection) {
  const fs::path file = folder.Put("a", "");
  fs::resize_file(file, 200'000'000);
  HttpClient client(port);
  client.Send(Head("GET", "/a"));
  ASSERT_EQ(client.ReadHead().status, 200);
  fs::resize_file(file, 0);
  EXPECT_LT(client.ReadToEnd().size(), 200'000'000u);
  EXPECT_EQ(Get("/hello").body, "hello");
}

}  // namespace
}  // namespace web
