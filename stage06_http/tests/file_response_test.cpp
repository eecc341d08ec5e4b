#include "http/files/file_response.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include "http/support/http_date.h"
#include "requests.h"
#include "site_folder.h"

namespace web {
namespace {

using testing::HasSubstr;

constexpr time_t kModified = 1'000'000'000;

class FileTest : public testing::Test {
 protected:
  File Make(std::string_view bytes, time_t modified = kModified) {
    const std::filesystem::path path = folder_.Put("a", bytes);
    struct stat info = StatOf(path);
    info.st_ctime = modified;
    return {UniqueFd(open(path.c_str(), O_RDONLY)), info, "a/b", FileAccess::kCopy};
  }
  Response Get(const FieldList& fields) {
    return RespondWithFile(MakeRequest("GET", "/a", fields), file);
  }

 private:
  SiteFolder folder_;

 protected:
  File file = Make("0123456789");
  const std::string earlier = FormatHttpDate(kModified - 1);
  const std::string date = FormatHttpDate(kModified);
  const std::string later = FormatHttpDate(kModified + 1);
};

class Ranges : public FileTest {
 protected:
  // The status, and then the bytes of the file that would be sent.
  std::string Ask(const std::string& range) {
    const Response response = Get({{"Range", range}});
    const Slice& part = response.file;
    if (part.offset > 10 || part.size > 10 - part.offset) return "past the end";
    return std::to_string(response.status) + " " +
           std::string(file.bytes.memory + part.offset, part.size);
  }
};

TEST_F(Ranges, BothEndsAreIncluded) {
  EXPECT_EQ(Ask("bytes=2-4"), "206 234");
  EXPECT_EQ(Ask("bytes=0-0"), "206 0");
  EXPECT_EQ(Ask("bytes=9-9"), "206 9");
}

TEST_F(Ranges, AnOpenRangeRunsToTheEnd) {
  EXPECT_EQ(Ask("bytes=7-"), "206 789");
  EXPECT_EQ(Ask("bytes=0-"), "206 0123456789");
}

TEST_F(Ranges, ASuffixCountsFromTheEnd) { EXPECT_EQ(Ask("bytes=-3"), "206 789"); }

TEST_F(Ranges, ASuffixLongerThanTheFileIsAllOfIt) {
  EXPECT_EQ(Ask("bytes=-11"), "206 0123456789");
}

TEST_F(Ranges, AnEndPastTheFileIsCutToIt) {
  for (const std::string end :
       {"10", "4294967296", "18446744073709551615", "99999999999999999999999"}) {
    EXPECT_EQ(Ask("bytes=8-" + end), "206 89") << end;
  }
}

TEST_F(Ranges, ARangeWithNoByteOfTheFileIs416) {
  for (const std::string range : {"10-", "10-20", "11-", "-0", "18446744073709551617-"}) {
    EXPECT_EQ(Ask("bytes=" + range), "416 ") << range;
  }
}

TEST_F(Ranges, ContentRangeGivesTheWholeSize) {
  EXPECT_THAT(Get({{"Range", "bytes=2-"}}).fields,
              HasSubstr("Content-Range: bytes 2-9/10\r\n"));
  EXPECT_THAT(Get({{"Range", "bytes=10-"}}).fields,
              HasSubstr("Content-Range: bytes */10\r\n"));
}

TEST_F(Ranges, TheUnitMayBeInAnyCase) { EXPECT_EQ(Ask("Bytes=1-2"), "206 12"); }

TEST_F(Ranges, AnythingElseIsIgnored) {
  for (const char* range :
       {"", "bytes", "bytes=", "bytes=-", "bytes=5", "bytes=4-3", "bytes=a-3",
        "bytes=1-b", "bytes=--1", "bytes=1-2-3", "bytes=0-1,4-5", "lines=1-2", "1-2"}) {
    EXPECT_EQ(Ask(range), "200 0123456789") << range;
  }
}

TEST_F(Ranges, OnlyGetHasRanges) {
  const Request head = MakeRequest("HEAD", "/a", {{"Range", "bytes=1-2"}});
  EXPECT_EQ(RespondWithFile(head, file).status, 200);
}

TEST_F(Ranges, AnEmptyFileIsSentWhole) {
  file = Make("");
  EXPECT_EQ(Get({{"Range", "bytes=0-"}}).status, 200);
}

TEST_F(Ranges, IfRangeGivesAPartOnlyOfTheSameVersion) {
  const auto status = [&](const std::string& version) {
    return Get({{"Range", "bytes=1-2"}, {"If-Range", version}}).status;
  };
  EXPECT_EQ(status(file.validators.etag), 206);
  EXPECT_EQ(status(date), 200) << "a date does not prove that it is the same version";
  for (const std::string& other :
       {"W/" + file.validators.etag, earlier, later, {"\"old\""}}) {
    EXPECT_EQ(status(other), 200) << other;
  }
}

using Conditionals = FileTest;

TEST_F(Conditionals, IfNoneMatchComparesWeakly) {
  for (const std::string& tags : {file.validators.etag,
                                  "W/" + file.validators.etag,
                                  "\"a\",, " + file.validators.etag,
                                  {"*"}}) {
    EXPECT_EQ(Get({{"If-None-Match", tags}}).status, 304) << tags;
  }
  EXPECT_EQ(Get({{"If-None-Match", "\"old\""}}).status, 200);
}

TEST_F(Conditionals, IfMatchComparesStrongly) {
  EXPECT_EQ(Get({{"If-Match", "\"a\", " + file.validators.etag}}).status, 200);
  EXPECT_EQ(Get({{"If-Match", "*"}}).status, 200);
  EXPECT_EQ(Get({{"If-Match", "W/" + file.validators.etag}}).status, 412);
}

TEST_F(Conditionals, A304HasTheTagAndNoBody) {
  const Response response = Get({{"If-None-Match", file.validators.etag}});
  EXPECT_THAT(response.fields, HasSubstr("ETag: " + file.validators.etag));
  EXPECT_EQ(response.file.size, 0u);
}

TEST_F(Conditionals, IfModifiedSinceIs304OnlyForTheSameSecond) {
  EXPECT_EQ(Get({{"If-Modified-Since", earlier}}).status, 200);
  EXPECT_EQ(Get({{"If-Modified-Since", date}}).status, 304);
  EXPECT_EQ(Get({{"If-Modified-Since", later}}).status, 200)
      << "an older file is another file";
}

TEST_F(Conditionals, IfUnmodifiedSinceIs412BeforeThatSecond) {
  EXPECT_EQ(Get({{"If-Unmodified-Since", earlier}}).status, 412);
  EXPECT_EQ(Get({{"If-Unmodified-Since", date}}).status, 200);
}

TEST_F(Conditionals, ABadDateIsIgnored) {
  EXPECT_EQ(Get({{"If-Modified-Since", "soon"}}).status, 200);
  EXPECT_EQ(Get({{"If-Unmodified-Since", "soon"}}).status, 200);
}

TEST_F(Conditionals, ATagOverridesADate) {
  EXPECT_EQ(Get({{"If-None-Match", "\"old\""}, {"If-Modified-Since", date}}).status, 200);
  EXPECT_EQ(
      Get({{"If-Match", file.validators.etag}, {"If-Unmodified-Since", earlier}}).status,
      200);
}

TEST_F(Conditionals, GoInTheOrderIfMatchIfNoneMatchRange) {
  EXPECT_EQ(Get({{"If-None-Match", "*"}, {"If-Match", "\"old\""}}).status, 412);
  EXPECT_EQ(Get({{"Range", "bytes=99-"}, {"If-None-Match", "*"}}).status, 304);
}

TEST_F(Conditionals, AWriteIsRefusedWith412AndNever304) {
  const auto put = [](const FieldList& fields, const File* old) {
    return CheckPreconditions(MakeRequest("PUT", "/a", fields), old);
  };
  EXPECT_EQ(put({{"If-None-Match", "*"}}, &file), 412);
  EXPECT_EQ(put({{"If-None-Match", "*"}}, nullptr), 200);
  EXPECT_EQ(put({{"If-Match", "*"}}, nullptr), 412);
  EXPECT_EQ(put({{"If-Modified-Since", later}}, &file), 200);
}

TEST_F(Conditionals, LastModifiedIsNeverInTheFuture) {
  const std::string fields = Make("a", time(nullptr) + 3600).fields;
  const size_t date_start = fields.find("Last-Modified: ") + 15;
  EXPECT_LE(ParseHttpDate(fields.substr(date_start, 29)).value(), time(nullptr));
}

TEST_F(Conditionals, TextWithNoDateGoesByItsTagAlone) {
  file = File({.memory = "abc", .size = 3}, "a/b", Validators::OfContent("abc"));
  EXPECT_EQ(Get({{"If-None-Match", Validators::OfContent("abc").etag}}).status, 304);
  EXPECT_EQ(Get({{"If-None-Match", Validators::OfContent("abd").etag}}).status, 200);
  EXPECT_EQ(Get({{"If-Modified-Since", date}}).status, 200);
  EXPECT_EQ(Get({{"If-Unmodified-Since", earlier}}).status, 200);
}

}  // namespace
}  // namespace web
