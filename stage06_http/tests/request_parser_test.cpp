#include "http/message/request_parser.h"

#include <gtest/gtest.h>

#include "requests.h"

namespace web {

using namespace std::literals;

class RequestLine : public testing::Test {
 protected:
  static Request Parse(std::string_view line) {
    RequestParser parser;
    parser.ParseRequestLine(line);
    return parser.request();
  }
  static int Refusal(std::string_view line) {
    return RefusalOf([&] { Parse(line); });
  }
};

namespace {

TEST_F(RequestLine, GivesTheMethodTheDecodedPathAndTheRawQuery) {
  const Request request = Parse("POST /a/../my%20file?b=%20/../?c#d HTTP/1.1");
  EXPECT_EQ(request.method, "POST");
  EXPECT_EQ(request.path, "/my file");
  EXPECT_EQ(request.query, "b=%20/../?c");
}

TEST_F(RequestLine, TellsVersion10FromLaterOnes) {
  EXPECT_TRUE(Parse("GET / HTTP/1.0").is_http_1_0);
  EXPECT_FALSE(Parse("GET / HTTP/1.1").is_http_1_0);
  EXPECT_FALSE(Parse("GET / HTTP/1.2").is_http_1_0);
}

TEST_F(RequestLine, AnyTokenIsAMethodAndKeepsItsCase) {
  EXPECT_EQ(Parse("M-SEARCH / HTTP/1.1").method, "M-SEARCH");
  EXPECT_EQ(Parse("get / HTTP/1.1").method, "get");
}

TEST_F(RequestLine, AMethodThatIsNoTokenIs400) {
  for (const auto line : {" / HTTP/1.1"sv, "G(T / HTTP/1.1"sv, "G\0T / HTTP/1.1"sv,
                          "G\xc9T / HTTP/1.1"sv}) {
    EXPECT_EQ(Refusal(line), 400) << line;
  }
}

TEST_F(RequestLine, NeedsThreePartsWithOneSpaceBetween) {
  for (const char* line :
       {"GET", "GET /", "GET / ", "GET HTTP/1.1", "GET  HTTP/1.1", "GET  / HTTP/1.1",
        "GET /a b HTTP/1.1", "GET / HTTP/1.1 ", "GET\t/\tHTTP/1.1"}) {
    EXPECT_EQ(Refusal(line), 400) << line;
  }
}

TEST_F(RequestLine, AMalformedVersionIs400) {
  for (const std::string version : {"http/1.1", "HTTP/1", "HTTP/1.", "HTTP/1.10",
                                    "HTTP/1,1", "HTTP/x.1", "HTTP/1.x", "HTTQ/1.1"}) {
    EXPECT_EQ(Refusal("GET / " + version), 400) << version;
  }
}

TEST_F(RequestLine, AnotherMajorVersionIs505) {
  for (const std::string version : {"HTTP/0.9", "HTTP/2.0", "HTTP/9.9"}) {
    EXPECT_EQ(Refusal("GET / " + version), 505) << version;
  }
}

TEST_F(RequestLine, AWholeUrlGivesItsHostAndItsPath) {
  const Request request = Parse("GET HTTP://example.com:81/a?b HTTP/1.1");
  EXPECT_EQ(request.host, "example.com:81");
  EXPECT_EQ(request.path, "/a");
  EXPECT_EQ(Parse("GET http://example.com HTTP/1.1").path, "/");
}

TEST_F(RequestLine, AnHttpsUrlIsRefusedSinceThisConnectionIsNotSecure) {
  EXPECT_EQ(Refusal("GET https://example.com/ HTTP/1.1"), 400);
}

TEST_F(RequestLine, AnyOtherTargetIs400) {
  for (const std::string& target : {"a"s, "*"s, "?a"s, "ftp://x/"s, "http:///a"s,
                                    "http://:80/"s, "/a\rb"s, "/a\0b"s, "/?a\tb"s}) {
    EXPECT_EQ(Refusal("GET " + target + " HTTP/1.1"), 400) << target;
  }
}

TEST_F(RequestLine, OptionsMayAskAboutTheWholeServer) {
  EXPECT_EQ(Parse("OPTIONS * HTTP/1.1").path, "*");
}

TEST_F(RequestLine, ConnectIs501) { EXPECT_EQ(Refusal("CONNECT x:443 HTTP/1.1"), 501); }

// ---- The whole head.

const std::string kStart = "GET /a HTTP/1.1\r\nHost: x\r\n";

Request ParseHead(std::string_view bytes) {
  Buffer input;
  input.Append(bytes);
  RequestParser parser;
  EXPECT_TRUE(parser.Parse(input)) << "an empty line ends the head";
  return parser.request();
}

// `bytes` need not be a whole head.
int HeadRefusal(std::string_view bytes) {
  Buffer input;
  input.Append(bytes);
  return RefusalOf([&] { RequestParser().Parse(input); });
}

TEST(ParserStates, ReadsTheRequestLineAndThenTheFields) {
  const Request request = ParseHead(kStart + "Accept: a:b\r\nEmpty:\r\n\r\n");
  EXPECT_EQ(request.path, "/a");
  EXPECT_EQ(request.fields.Get("Accept"), "a:b");
  EXPECT_EQ(request.fields.Get("Empty"), "");
  EXPECT_EQ(request.fields.Get("Missing"), std::nullopt);
}

TEST(ParserStates, InterpretsTheFieldsAtTheEnd) {
  EXPECT_EQ(ParseHead(kStart + "Content-Length: 5\r\n\r\n").content_length, 5u);
  EXPECT_EQ(HeadRefusal("GET / HTTP/1.1\r\n\r\n"), 400);
}

TEST(ParserStates, WaitsForTheEmptyLineAndConsumesNothingUntilThen) {
  const std::string head = kStart + "Accept: b\r\n\r\n";
  Buffer input;
  RequestParser parser;
  for (size_t size = 0; size < head.size(); ++size) {
    ASSERT_FALSE(parser.Parse(input)) << "after " << size << " bytes";
    ASSERT_EQ(input.readable(), size);
    input.Append(head.substr(size, 1));
  }
  ASSERT_TRUE(parser.Parse(input));
  EXPECT_EQ(parser.request().fields.Get("Accept"), "b");
}

TEST(ParserStates, LeavesWhatFollowsTheHead) {
  Buffer input;
  input.Append(kStart + "\r\n\r\nGET /next\r\n");
  ASSERT_TRUE(RequestParser().Parse(input));
  EXPECT_EQ(input.Peek(), "\r\nGET /next\r\n");
}

TEST(ParserStates, TheRequestOutlivesAMoveOfTheBufferAndItsReuse) {
  Buffer input;
  RequestParser parser;
  input.Append(kStart);
  ASSERT_FALSE(parser.Parse(input));
  input.MakeRoom(1'000'000);
  input.Append("\r\n");
  ASSERT_TRUE(parser.Parse(input));
  input.Append(std::string(100, '#'));
  EXPECT_EQ(parser.request().fields.Get("Host"), "x");
}

TEST(ParserStates, SkipsEmptyLinesBeforeTheRequestLine) {
  EXPECT_EQ(ParseHead("\r\n\n" + kStart + "\r\n").fields.Get("Host"), "x");
}

TEST(ParserStates, NotesWhetherAnyFieldIsACondition) {
  EXPECT_TRUE(ParseHead(kStart + "iF-match: *\r\nA: b\r\n\r\n").is_conditional);
  EXPECT_FALSE(ParseHead(kStart + "If: a\r\nA: If-b\r\n\r\n").is_conditional);
}

TEST(ParserStates, EndlessEmptyLinesAre400) {
  EXPECT_EQ(HeadRefusal(std::string(9000, '\n')), 400);
}

TEST(ParserStates, ALineMayEndWithLfAlone) {
  EXPECT_EQ(ParseHead("GET / HTTP/1.1\nHost: x\n\n").host, "x");
}

TEST(ParserStates, NamesIgnoreCaseAndValuesLoseTheSpaceAroundThem) {
  EXPECT_EQ(ParseHead(kStart + "aCCept:\t A  b \r\n\r\n").fields.Get("Accept"), "A  b");
}

TEST(ParserStates, ARepeatedFieldIsOneList) {
  EXPECT_EQ(ParseHead(kStart + "A: 1\r\nB: 2\r\na: 3\r\n\r\n").fields.Get("A"), "1, 3");
}

TEST(ParserStates, AMalformedFieldIs400AtOnce) {
  for (const std::string& line : {"NoColon"s, ": b"s, "A : b"s, " folded: b"s, "\tb"s,
                                  " "s, "A b: c"s, "A: b\rc"s, "A: b\0c"s, "A: b\r"s}) {
    EXPECT_EQ(HeadRefusal(kStart + line + "\r\n"), 400) << line;
  }
}

TEST(ParserStates, TheRequestLineMayHave8KiB) {
  const auto head = [](size_t size) {
    return "GET /" + std::string(size - 14, 'a') + " HTTP/1.0\r\n\r\n";
  };
  EXPECT_EQ(HeadRefusal(head(8192)), kAccepted);
  EXPECT_EQ(HeadRefusal(head(8193)), 414);
}

TEST(ParserStates, TheHeaderBlockMayHave64KiB) {
  const auto head = [](size_t size) {
    return "GET / HTTP/1.0\r\nA: " + std::string(size - 7, 'a') + "\r\n\r\n";
  };
  EXPECT_EQ(HeadRefusal(head(65536)), kAccepted);
  EXPECT_EQ(HeadRefusal(head(65537)), 431);
}

TEST(ParserStates, ThereMayBe100Fields) {
  std::string head = kStart;
  for (int count = 1; count < 100; ++count) head += "A: b\r\n";
  EXPECT_EQ(HeadRefusal(head + "\r\n"), kAccepted);
  EXPECT_EQ(HeadRefusal(head + "A: b\r\n\r\n"), 431);
}

TEST(ParserStates, ALimitDoesNotWaitForTheEndOfTheLine) {
  EXPECT_EQ(HeadRefusal("GET /" + std::string(9000, 'a')), 414);
  EXPECT_EQ(HeadRefusal(kStart + "A: " + std::string(70'000, 'a')), 431);
}

TEST(ParserStates, WhatFollowsTheHeadDoesNotCountTowardsItsLimits) {
  EXPECT_EQ(ParseHead(kStart + "\r\n" + std::string(100'000, 'a')).path, "/a");
}

}  // namespace
}  // namespace web
