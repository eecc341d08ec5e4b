#include "http/message/body_parser.h"

#include <gtest/gtest.h>

#include "parse_stream.h"
#include "requests.h"
#include "support/bytes.h"

namespace web {
namespace {

class Bodies : public testing::Test {
 protected:
  void ExpectLength(uint64_t length, uint64_t limit = 1000) {
    Request request;
    request.content_length = length;
    Begin(request, limit);
  }
  void ExpectChunks(uint64_t limit = 1000) {
    Request request;
    request.is_chunked = true;
    Begin(request, limit);
  }
  bool Feed(std::string_view bytes) {
    input.Append(bytes);
    return parser_->Parse(input, body);
  }
  int ChunksRefusal(std::string_view bytes, uint64_t limit = 1000) {
    ExpectChunks(limit);
    return RefusalOf([&] { Feed(bytes); });
  }

  Buffer input;
  std::string body;

 private:
  void Begin(const Request& request, uint64_t limit) {
    input.Consume(input.readable());
    body.clear();
    parser_.emplace(request, limit);
  }

  std::optional<BodyParser> parser_;
};

TEST_F(Bodies, AnEmptyBodyIsDoneAtOnce) {
  ExpectLength(0);
  EXPECT_TRUE(Feed("GET"));
  EXPECT_EQ(input.Peek(), "GET");
}

TEST_F(Bodies, TakesExactlyTheLengthWhateverTheBytes) {
  const std::string bytes = RandomBytes(1000);
  ExpectLength(bytes.size());
  EXPECT_TRUE(Feed(bytes + "GET"));
  EXPECT_EQ(body, bytes);
  EXPECT_EQ(input.Peek(), "GET");
}

TEST_F(Bodies, WaitsForTheLastByte) {
  ExpectLength(5);
  EXPECT_FALSE(Feed(""));
  EXPECT_FALSE(Feed("ab\r\n"));
  EXPECT_TRUE(Feed("e"));
  EXPECT_EQ(body, "ab\r\ne");
}

TEST_F(Bodies, HandsOverDataAsItArrivesSoThatTheCallerCanTakeItAway) {
  ExpectLength(5);
  EXPECT_FALSE(Feed("abc"));
  EXPECT_EQ(std::exchange(body, ""), "abc");
  EXPECT_TRUE(Feed("deGET"));
  EXPECT_EQ(body, "de");
}

TEST_F(Bodies, JoinsChunksWhoseSizesAreHex) {
  ExpectChunks();
  EXPECT_TRUE(Feed("a\r\n0123456789\r\n010\r\n0123456789abcdef\r\n0\r\n\r\nGET"));
  EXPECT_EQ(body, "01234567890123456789abcdef");
  EXPECT_EQ(input.Peek(), "GET");
}

TEST_F(Bodies, DataThatLooksLikeTheLastChunkIsData) {
  ExpectChunks();
  EXPECT_TRUE(Feed("7\r\n\r\n0\r\n\r\n\r\n0\r\n\r\n"));
  EXPECT_EQ(body, "\r\n0\r\n\r\n");
}

TEST_F(Bodies, ChunksMayArriveAByteAtATime) {
  const std::string bytes = "3;a=b\r\nabc\r\n2\r\nde\r\n0\r\nSum: 1\r\n\r\n";
  ExpectChunks();
  for (size_t at = 0; at < bytes.size(); ++at) {
    ASSERT_EQ(Feed(bytes.substr(at, 1)), at + 1 == bytes.size()) << "at byte " << at;
  }
  EXPECT_EQ(body, "abcde") << "extensions and trailers are no part of the body";
}

TEST_F(Bodies, ABadChunkSizeIs400) {
  for (const std::string size : {"", "x", "-1", "+1", "0x1", " 1", "1 1", ";a", "1;\r"}) {
    EXPECT_EQ(ChunksRefusal(size + "\r\n"), 400) << size;
  }
}

TEST_F(Bodies, ExtensionsThatFollowTheGrammarAreIgnored) {
  for (const std::string extensions :
       {";a", ";a=b", ";a;b=c;d", " ; a = b\t;\tc", R"(;a="")", R"(;a="b;c= \"\\";d)",
        ";a=\"\t\xff\""}) {
    const std::string chunks = "1" + extensions + "\r\nx\r\n0" + extensions + "\r\n\r\n";
    EXPECT_EQ(ChunksRefusal(chunks), kAccepted) << extensions;
    EXPECT_EQ(body, "x") << extensions;
  }
}

TEST_F(Bodies, AnythingElseAfterAChunkSizeIs400) {
  for (const std::string rest : {";",          " ",          "\t",
                                 "; ",         ";;a",        ";a;",
                                 ";a ",        ";=b",        ";a=",
                                 ";a=b c",     ";a b",       ";a=b=c",
                                 ";a,b",       ";\xff",      R"(;"a")",
                                 R"(;a=")",    R"(;a="b\")", R"(;a="b"c)",
                                 R"(;a=b"c")", ";a=\"\r\"",  ";a=\"\\\x7f\"",
                                 ";a=\"\n\""}) {
    EXPECT_EQ(ChunksRefusal("1" + rest + "\r\n"), 400) << rest;
    EXPECT_EQ(ChunksRefusal("0" + rest + "\r\n"), 400) << rest;
  }
}

TEST_F(Bodies, DiscardingFindsTheSameEnd) {
  Request request;
  request.is_chunked = true;
  BodyParser parser(request, 1000);
  input.Append("5\r\nabc");
  EXPECT_FALSE(parser.Discard(input));
  EXPECT_TRUE(input.empty()) << "what has arrived is not kept";
  input.Append("de\r\n0\r\n\r\nGET");
  EXPECT_TRUE(parser.Discard(input));
  EXPECT_EQ(input.Peek(), "GET");
}

TEST_F(Bodies, AChunkThatIsLongerThanItsSizeIs400) {
  EXPECT_EQ(ChunksRefusal("3\r\nabcde\r\n0\r\n\r\n"), 400);
}

TEST_F(Bodies, ALineThatEndsWithLfAloneIs400) {
  for (const char* bytes : {"1\na\r\n", "1\r\na\n", "0\r\n\n"}) {
    EXPECT_EQ(ChunksRefusal(bytes), 400) << bytes;
  }
}

TEST_F(Bodies, AnEndlessLineIs400) {
  EXPECT_EQ(ChunksRefusal("1;" + std::string(9000, 'a')), 400);
}

TEST_F(Bodies, TrailersAreCheckedLikeFields) {
  EXPECT_EQ(ChunksRefusal("0\r\nGET / HTTP/1.1\r\n"), 400);
}

TEST_F(Bodies, TrailersMayHave64KiB) {
  std::string bytes = "0\r\n";
  for (int line = 0; line < 64; ++line) bytes += "A:" + std::string(1022, 'a') + "\r\n";
  EXPECT_EQ(ChunksRefusal(bytes + "\r\n"), kAccepted);
  EXPECT_EQ(ChunksRefusal(bytes + "A:\r\n\r\n"), 431);
}

TEST_F(Bodies, ALengthPastTheLimitIs413BeforeAnyData) {
  EXPECT_EQ(RefusalOf([&] { ExpectLength(5, 5); }), kAccepted);
  EXPECT_EQ(RefusalOf([&] { ExpectLength(6, 5); }), 413);
}

TEST_F(Bodies, TheLimitCountsAllChunksTogether) {
  EXPECT_EQ(ChunksRefusal("3\r\nabc\r\n2\r\nde\r\n0\r\n\r\n", 5), kAccepted);
  EXPECT_EQ(ChunksRefusal("3\r\nabc\r\n3\r\n", 5), 413);
}

TEST_F(Bodies, AHugeChunkSizeDoesNotWrapAround) {
  EXPECT_EQ(ChunksRefusal("1\r\na\r\nffffffffffffffff\r\n"), 413);
  EXPECT_EQ(ChunksRefusal("10000000000000001\r\n"), 413);
}

// ---- Both parsers together.

const std::string kPipeline =
    "\r\nGET /a/../b%20c?d HTTP/1.1\r\nHost: x\r\nCookie: a=b\r\n\r\n"
    "POST /f HTTP/1.0\nContent-Length: 5\n\na=1\r\n"
    "PUT /g HTTP/1.1\r\nHost: x\r\nTransfer-Encoding: chunked\r\n\r\n"
    "3;e\r\nabc\r\n1\r\n\n\r\n0\r\nSum: 1\r\n\r\n";

TEST(Splitting, ACutAtAnyByteChangesNothing) {
  const ParsedStream whole = ParseStream(kPipeline);
  ASSERT_EQ(whole.requests.size(), 3u);
  for (size_t cut = 1; cut < kPipeline.size(); ++cut) {
    size_t size = cut;
    const auto next_size = [&] { return std::exchange(size, kPipeline.size()); };
    ASSERT_EQ(ParseStream(kPipeline, next_size).Describe(), whole.Describe()) << cut;
  }
}

TEST(Splitting, DamagedInputGivesTheSameResultInPiecesOfAnySize) {
  const std::string_view kDamage = "\r\n :;%/.019afx\t\x80";
  for (unsigned seed = 0; seed < 1000; ++seed) {
    std::mt19937 random(seed);
    std::string bytes = kPipeline;
    for (size_t edits = random() % 4; edits > 0; --edits) {
      const size_t at = random() % bytes.size();
      const size_t removed = random() % 3;
      const size_t added = random() % 3;
      bytes.replace(at, removed, added, kDamage[random() % kDamage.size()]);
    }
    const auto next_size = [&] { return 1 + random() % (1 + seed % 30); };
    ASSERT_EQ(ParseStream(bytes, next_size).Describe(), ParseStream(bytes).Describe())
        << "seed " << seed;
  }
}

}  // namespace
}  // namespace web
