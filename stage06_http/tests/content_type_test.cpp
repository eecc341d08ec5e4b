#include "http/support/files/content_type.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace web {
namespace {

using namespace std::literals;

bool SaysUtf8(std::string_view path, std::string_view bytes) {
  return ContentType(path, bytes).ends_with("; charset=utf-8");
}

TEST(Charsets, APageThatDeclaresAnotherEncodingGetsNone) {
  for (const std::string& page : {
           R"(<meta charset="gbk">)"s,
           "<!DOCTYPE html><HTML lang=zh><META\nCharset = 'Shift_JIS'/>"s,
           "<meta/charset=big5>"s,
           R"(<meta http-equiv="Content-Type" content="text/html; charset=gb2312">)"s,
           R"(<meta content='text/html;CHARSET = "gbk"' http-equiv=content-type>)"s,
           "<!-- <meta charset=utf-8> --><meta name=a content='>'><meta charset=gbk>"s,
           "<title>a < b</title><script>'<body>'</script><meta charset=gbk>"s,
           "<!--><body><meta charset=gbk>"s,
           "<head><!--" + std::string(5000, '-') + "--><meta charset=gbk>",
           R"(<?xml version="1.0" encoding="gbk"?><html>)"s,
           "\xFF\xFE<\0p\0>\0"s,
           "\xFE\xFF\0<\0p\0>"s,
       }) {
    EXPECT_EQ(ContentType("/a.html", page), "text/html") << page;
  }
}

TEST(Charsets, APageThatDeclaresNothingElseIsUtf8) {
  for (const std::string& page : {
           ""s,
           "<p>中文, é and 😀: charset=gbk"s,
           "<meta charset=UTF-8><meta charset=gbk>\xFF"s,
           "\xEF\xBB\xBF<meta charset=gbk>"s,
           "<!-- <meta charset=gbk> -->"s,
           "<script charset=gbk>'<meta charset=gbk>'</script>"s,
           "<textarea><meta charset=gbk></textarea>"s,
           "<a title='<meta charset=gbk>'>"s,
           "<meta name=description content='charset=gbk'>"s,
           "<meta charset=''><metal charset=gbk><meta data-charset=gbk>"s,
           "<body>" + std::string(1024, ' ') + "<meta charset=gbk>",
           R"(<?xml version="1.0"?><p encoding="gbk">)"s,
       }) {
    EXPECT_TRUE(SaysUtf8("/a.html", page)) << page;
  }
}

TEST(Charsets, AStyleSheetDeclaresItsEncodingOnlyAtItsStart) {
  EXPECT_EQ(ContentType("/a.css", R"(@charset "gbk";)"), "text/css");
  EXPECT_TRUE(SaysUtf8("/a.css", R"(@charset "utf-8";)"));
  EXPECT_TRUE(SaysUtf8("/a.css", R"(/* @charset "gbk"; */)"));
}

TEST(Charsets, OtherTextCannotDeclareOne) {
  EXPECT_TRUE(SaysUtf8("/a.txt", "<meta charset=gbk>"));
  EXPECT_TRUE(SaysUtf8("/a.js", R"(@charset "gbk";)"));
}

TEST(Charsets, XmlIsLeftToItsOwnRules) {
  for (const char* path : {"/a.xml", "/a.svg", "/a.xhtml"}) {
    EXPECT_FALSE(SaysUtf8(path, "<a/>")) << path;
  }
}

TEST(Charsets, TextThatIsNotUtf8IsNotCalledUtf8) {
  for (const char* path : {"/a.html", "/a.css", "/a.js", "/a.txt"}) {
    EXPECT_FALSE(SaysUtf8(path, "in GBK: \xD6\xD0\xCE\xC4")) << path;
    EXPECT_FALSE(SaysUtf8(path, "caf\xE9 in Latin-1")) << path;
  }
}

TEST(Charsets, Utf8MayBeCutAnywhere) {
  const std::string_view text = "<p title='é'>plain text 中文 😀 and more plain text";
  for (size_t size = 0; size <= text.size(); ++size) {
    EXPECT_TRUE(SaysUtf8("/a.html", text.substr(0, size))) << size;
  }
}

TEST(Charsets, BrokenMarkupThatNamesNoCharsetIsUtf8) {
  const char* const kPieces[] = {"<", ">",    "<meta",   " ",  "=",   "'",    "\"",
                                 "/", "<!--", "<script", "中", "-->", "<?xml"};
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    std::string page;
    while (random() % 20 != 0) page += kPieces[random() % std::size(kPieces)];
    ASSERT_TRUE(SaysUtf8("/a.html", page)) << page;
  }
}

}  // namespace
}  // namespace web
