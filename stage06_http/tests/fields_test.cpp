// What a request's fields mean.
#include <gtest/gtest.h>

#include "http/message/request_parser.h"
#include "requests.h"

namespace web {
namespace {

enum Version { kHttp10, kHttp11 };

Request Interpret(FieldList fields, Version version = kHttp11) {
  fields.push_back({"Host", "x"});
  Request request = MakeRequest("POST", "/", fields);
  request.is_http_1_0 = version == kHttp10;
  InterpretFields(request);
  return request;
}

int Refusal(const FieldList& fields, Version version = kHttp11) {
  return RefusalOf([&] { Interpret(fields, version); });
}

TEST(Framing, WithNeitherFieldThereIsNoBody) {
  EXPECT_EQ(Interpret({}).content_length, 0u);
  EXPECT_FALSE(Interpret({}).is_chunked);
}

TEST(Framing, ContentLengthIsDecimal) {
  const Request request = Interpret({{"content-length", "010"}});
  EXPECT_EQ(request.content_length, 10u);
  EXPECT_FALSE(request.is_chunked);
}

TEST(Framing, ALargeLengthDoesNotWrapAround) {
  EXPECT_EQ(Interpret({{"Content-Length", "4294967301"}}).content_length, 4294967301u);
  EXPECT_EQ(Interpret({{"Content-Length", "18446744073709551617"}}).content_length,
            UINT64_MAX);
}

TEST(Framing, ALengthThatIsNotDigitsIs400) {
  for (const char* length : {"", "-1", "+5", "5a", "0x5", "5 5", "5.0", "5, 6"}) {
    EXPECT_EQ(Refusal({{"Content-Length", length}}), 400) << length;
  }
}

TEST(Framing, TwoLengthsThatDifferAre400) {
  EXPECT_EQ(Refusal({{"Content-Length", "5"}, {"Content-Length", "6"}}), 400);
}

TEST(Framing, ChunkedIsReadInAnyCaseAndAmongEmptyElements) {
  for (const char* coding : {"chunked", "Chunked", ", chunked,"}) {
    EXPECT_TRUE(Interpret({{"transfer-encoding", coding}}).is_chunked) << coding;
  }
}

TEST(Framing, ChunkedTogetherWithALengthIs400) {
  for (const char* length : {"5", "0"}) {
    EXPECT_EQ(Refusal({{"Transfer-Encoding", "chunked"}, {"Content-Length", length}}),
              400);
  }
}

TEST(Framing, ChunkedInHttp10Is400) {
  EXPECT_EQ(Refusal({{"Transfer-Encoding", "chunked"}}, kHttp10), 400);
}

TEST(Framing, CodingsThatDoNotEndWithOneChunkedAre400) {
  for (const char* list : {"", "gzip", "xchunked", "chunked, gzip", "chunked, chunked"}) {
    EXPECT_EQ(Refusal({{"Transfer-Encoding", list}}), 400) << list;
  }
}

TEST(Framing, AnotherCodingUnderChunkedIs501) {
  EXPECT_EQ(Refusal({{"Transfer-Encoding", "gzip, chunked"}}), 501);
}

int HostRefusal(const FieldList& fields) {
  Request request = MakeRequest("GET", "/", fields);
  return RefusalOf([&] { InterpretFields(request); });
}

TEST(Host, IsNeededExactlyOnce) {
  EXPECT_EQ(HostRefusal({}), 400);
  EXPECT_EQ(HostRefusal({{"Host", "a"}, {"host", "a"}}), 400);
}

TEST(Host, IsANameOrAnAddressWithPerhapsAPort) {
  for (const char* host : {"a.b", "a_b:80", "127.0.0.1:8080", "[::1]", "[::1]:80"}) {
    EXPECT_EQ(HostRefusal({{"Host", host}}), kAccepted) << host;
  }
  for (const char* host : {"a b", "a/b", "user@a", "a:b", "[", "[::1", "[::1]x"}) {
    EXPECT_EQ(HostRefusal({{"Host", host}}), 400) << host;
  }
}

TEST(Host, InTheTargetWinsOverTheField) {
  Request request = MakeRequest("GET", "/", {{"Host", "field"}});
  request.host = "target";
  InterpretFields(request);
  EXPECT_EQ(request.host, "target");
}

TEST(Expect, OnlyContinueIsKnown) {
  EXPECT_TRUE(Interpret({{"Expect", "100-Continue"}}).expects_continue);
  EXPECT_EQ(Refusal({{"Expect", "miracles"}}), 417);
}

TEST(Expect, IsIgnoredInHttp10) {
  EXPECT_FALSE(Interpret({{"Expect", "100-continue"}}, kHttp10).expects_continue);
}

TEST(Cookies, AreFoundByTheirWholeNameInAnyOfTheFields) {
  const Request request = Interpret({{"Cookie", "xid=1; id=a=b"}, {"Cookie", "z=3"}});
  EXPECT_EQ(request.Cookie("id"), "a=b");
  EXPECT_EQ(request.Cookie("z"), "3");
  EXPECT_EQ(request.Cookie("i"), std::nullopt);
}

TEST(ReadForm, AnotherContentTypeIs415) {
  const Request request = Interpret({{"Content-Type", "application/json"}});
  EXPECT_EQ(RefusalOf([&] { request.ReadForm(); }), 415);
}

}  // namespace
}  // namespace web
