// The small functions on text: forms, paths, dates, numbers and types.
#include "http/support/text.h"

#include <gtest/gtest.h>

#include "http/message/url.h"
#include "http/support/http_date.h"
#include "http/support/mime_type.h"
#include "requests.h"
#include "support/bytes.h"

namespace web {
namespace {

using namespace std::literals;

TEST(Forms, SplitsFieldsAtAmpersands) {
  EXPECT_EQ(DecodeForm("a=1&bc=23&d=4"), (Form{{"a", "1"}, {"bc", "23"}, {"d", "4"}}));
}

TEST(Forms, PlusIsASpaceButAnEscapedPlusIsAPlus) {
  EXPECT_EQ(DecodeForm("a+b=1+2%2B3"), (Form{{"a b", "1 2+3"}}));
}

TEST(Forms, EscapesAreHexInEitherCase) {
  EXPECT_EQ(DecodeForm("%61=%E4%b8%Ad%10"), (Form{{"a", "中\x10"}}));
}

TEST(Forms, AnEscapedSeparatorDoesNotSplit) {
  EXPECT_EQ(DecodeForm("a%3Db=c%26d%3De"), (Form{{"a=b", "c&d=e"}}));
}

TEST(Forms, OnlyTheFirstEqualsSignSplitsAndNoSemicolonDoes) {
  EXPECT_EQ(DecodeForm("a=b=c;d=="), (Form{{"a", "b=c;d=="}}));
}

TEST(Forms, DecodesOnlyOnce) { EXPECT_EQ(DecodeForm("a=%2541"), (Form{{"a", "%41"}})); }

TEST(Forms, ABrokenEscapeStaysAsTyped) {
  for (const std::string text : {"%", "100%", "%4", "%zz", "%4z", "%-1", "% 1", "%0x"}) {
    EXPECT_EQ(DecodeForm("a=" + text + "&b=1"), (Form{{"a", text}, {"b", "1"}}));
  }
  EXPECT_EQ(DecodeForm("a=%%41"), (Form{{"a", "%A"}}));
}

TEST(Forms, NeverReadsPastItsInput) {
  EXPECT_EQ(DecodeForm("a=%41"sv.substr(0, 4)), (Form{{"a", "%4"}}));
}

TEST(Forms, ANameOrAValueMayBeEmpty) {
  EXPECT_EQ(DecodeForm("a&b=&=c"), (Form{{"a", ""}, {"b", ""}, {"", "c"}}));
}

TEST(Forms, EmptyFieldsAreSkipped) {
  EXPECT_EQ(DecodeForm("&&a=1&&"), (Form{{"a", "1"}}));
  EXPECT_EQ(DecodeForm(""), Form{});
}

TEST(Forms, OfTwoFieldsWithOneNameTheFirstCounts) {
  EXPECT_EQ(DecodeForm("a=1&a=2"), (Form{{"a", "1"}}));
}

TEST(Forms, EveryByteSurvivesEncoding) {
  const std::string bytes = RandomBytes(4000);
  EXPECT_EQ(DecodeForm("a=" + EncodePath(bytes)), (Form{{"a", bytes}}));
}

int PathRefusal(std::string_view raw) {
  return RefusalOf([&] { DecodePath(raw); });
}

TEST(Paths, APlainPathStaysAsItIs) {
  for (const char* path : {"/", "/a", "/a/b.txt", "/a/b/", "/a+b", "/a\\b"}) {
    EXPECT_EQ(DecodePath(path), path);
  }
}

TEST(Paths, AnEmptyPathIsTheRoot) { EXPECT_EQ(DecodePath(""), "/"); }

TEST(Paths, EscapesAreDecodedOnce) {
  EXPECT_EQ(DecodePath("/my%20file/%E4%b8%AD"), "/my file/中");
  EXPECT_EQ(DecodePath("/%252e%252e/x"), "/%2e%2e/x");
}

TEST(Paths, DotSegmentsAreResolved) {
  EXPECT_EQ(DecodePath("/a/b/c/./../../g"), "/a/g");
  EXPECT_EQ(DecodePath("/a/../b"), "/b");
  EXPECT_EQ(DecodePath("/./a"), "/a");
}

TEST(Paths, ADotSegmentAtTheEndNamesAFolder) {
  EXPECT_EQ(DecodePath("/a/b/.."), "/a/");
  EXPECT_EQ(DecodePath("/a/."), "/a/");
  EXPECT_EQ(DecodePath("/a/.."), "/");
}

TEST(Paths, EscapedDotsAreDotsToo) {
  EXPECT_EQ(DecodePath("/a/b/%2e%2E/%2e/c/.%2e/d"), "/a/d");
}

TEST(Paths, DotsInsideANameAreJustText) {
  for (const char* path : {"/a..b", "/..a", "/a../b", "/.../b", "/.a"}) {
    EXPECT_EQ(DecodePath(path), path);
  }
}

TEST(Paths, RepeatedSlashesBecomeOne) { EXPECT_EQ(DecodePath("//a///b//"), "/a/b/"); }

TEST(Paths, ClimbingAboveTheRootIsRefused) {
  for (const char* raw :
       {"/..", "/../x", "/a/../../a", "/%2e%2e/x", "//../x", "/./../x", "/a//../.."}) {
    EXPECT_EQ(PathRefusal(raw), 400) << raw;
  }
}

TEST(Paths, AnEscapedSlashOrNulIsRefused) {
  for (const char* raw : {"/a%2Fb", "/..%2f..%2fx", "/a%00.txt"}) {
    EXPECT_EQ(PathRefusal(raw), 400) << raw;
  }
}

TEST(Paths, ABrokenEscapeIsRefused) {
  for (const char* raw : {"/%", "/a%2", "/%zz", "/%2/0", "/%+1"}) {
    EXPECT_EQ(PathRefusal(raw), 400) << raw;
  }
}

TEST(Paths, DecodingUndoesEncoding) {
  const std::string path = "/a b/100%?#+/中\r\n";
  EXPECT_EQ(EncodePath(path), "/a%20b/100%25%3F%23%2B/%E4%B8%AD%0D%0A");
  EXPECT_EQ(DecodePath(EncodePath(path)), path);
}

constexpr time_t kSunday = 784111777;

TEST(Dates, AreWrittenInTheFixedForm) {
  EXPECT_EQ(FormatHttpDate(kSunday), "Sun, 06 Nov 1994 08:49:37 GMT");
}

TEST(Dates, AreReadInAllThreeForms) {
  EXPECT_EQ(ParseHttpDate("Sun, 06 Nov 1994 08:49:37 GMT"), kSunday);
  EXPECT_EQ(ParseHttpDate("Sunday, 06-Nov-94 08:49:37 GMT"), kSunday);
  EXPECT_EQ(ParseHttpDate("Sun Nov  6 08:49:37 1994"), kSunday);
}

TEST(Dates, GoOnPast2038) {
  EXPECT_EQ(ParseHttpDate(FormatHttpDate(5'000'000'000)), 5'000'000'000);
}

TEST(Dates, AnythingElseIsNoDate) {
  const std::string date = FormatHttpDate(kSunday);
  for (const std::string& text : {""s, "yesterday"s, "1994-11-06"s, date + ", " + date,
                                  "Sun, 06 Nov 1994 08:49:37 CET"s}) {
    EXPECT_EQ(ParseHttpDate(text), std::nullopt) << text;
  }
}

TEST(Numbers, AreDigitsOnly) {
  EXPECT_EQ(ParseNumber("007"), 7u);
  EXPECT_EQ(ParseNumber("fF", 16), 255u);
  for (const char* text : {"", "+1", "-1", " 1", "1 ", "1.0", "0x1", "a"}) {
    EXPECT_EQ(ParseNumber(text), std::nullopt) << text;
  }
}

TEST(Numbers, DoNotWrapAround) {
  EXPECT_EQ(ParseNumber("18446744073709551617"), UINT64_MAX);
}

TEST(ControlCharacters, AreFoundAtEveryPlaceInTextOfEveryLength) {
  for (size_t size = 1; size <= 50; ++size) {
    for (size_t place = 0; place < size; ++place) {
      std::string text(size, 'a');
      text[place] = "\0\n\x1f\x7f"[place % 4];
      ASSERT_TRUE(HasControl(text)) << "byte " << place << " of " << size;
    }
  }
}

TEST(ControlCharacters, AreNotTabsOrHighBytesOrBytesOutsideTheText) {
  for (size_t size = 0; size <= 50; ++size) {
    const std::string text = "\n" + std::string(size, "\t \x80\xff"[size % 4]) + "\n";
    ASSERT_FALSE(HasControl(std::string_view(text).substr(1, size))) << size;
  }
}

TEST(Html, EveryCharacterThatCouldEndTextIsEscaped) {
  EXPECT_EQ(EscapeHtml("<a b='\"'>&lt;中"), "&lt;a b=&#39;&quot;&#39;&gt;&amp;lt;中");
}

TEST(MimeTypes, GoByTheLastExtensionInAnyCase) {
  EXPECT_EQ(MimeType("/a.mp4"), "video/mp4");
  EXPECT_EQ(MimeType("/a.svg"), "image/svg+xml");
  EXPECT_EQ(MimeType("/a.min.json"), "application/json");
  EXPECT_EQ(MimeType("/a.wasm"), "application/wasm");
  EXPECT_EQ(MimeType("/a.JPG"), "image/jpeg");
  EXPECT_EQ(MimeType("/a.css"), "text/css; charset=utf-8");
}

TEST(MimeTypes, AnUnknownFileIsJustBytes) {
  for (const char* path : {"/a", "/a.", "/a.xyz", "/a.html/b", "/html"}) {
    EXPECT_EQ(MimeType(path), "application/octet-stream") << path;
  }
}

}  // namespace
}  // namespace web
