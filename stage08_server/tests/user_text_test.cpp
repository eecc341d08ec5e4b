// Text that users choose: which names we take, and how it gets into a page.
#include <gmock/gmock.h>

#include "server/accounts/support/names.h"
#include "server/support/pages/layout.h"

namespace web {
namespace {

using namespace std::literals;
using testing::HasSubstr;
using testing::Not;

std::string Times(int count, const std::string& text) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST(Names, AreShownAsTypedWithoutTheSpacesAround) {
  EXPECT_EQ(UserName::Parse("\u3000 Mary  Ann\u00a0 ").value().shown, "Mary  Ann");
}

TEST(Names, ThatLookTheSameHaveOneKey) {
  for (const char* typed : {"Alice", " alice ", "ＡＬＩＣＥ", "ali\u200bce"}) {
    EXPECT_EQ(NameKey(typed), "alice") << typed;
  }
  EXPECT_EQ(NameKey("\u00c9"), NameKey("e\u0301"));
}

TEST(Names, AnAccentMakesAnotherName) { EXPECT_NE(NameKey("\u00e9"), NameKey("e")); }

TEST(Names, Have1To32CharactersOfAnySize) {
  for (const char* character : {"a", "中", "😀", "e\u0301"}) {
    EXPECT_TRUE(UserName::Parse(character)) << character;
    EXPECT_TRUE(UserName::Parse(Times(32, character))) << character;
    EXPECT_FALSE(UserName::Parse(Times(33, character))) << character;
  }
}

TEST(Names, MustHaveSomethingToSee) {
  for (const char* typed : {"", "  ", "\u3000", "\u200b", "\u2003"}) {
    EXPECT_FALSE(UserName::Parse(typed)) << typed;
  }
}

TEST(Names, MustBeUtf8) {
  for (const char* typed : {"\xff", "a\xe4\xb8", "\xc0\xaf", "\xed\xa0\x80"}) {
    EXPECT_FALSE(UserName::Parse(typed)) << testing::PrintToString(typed);
  }
}

TEST(Names, HaveNoCharacterThatControlsOrReorders) {
  for (const std::string& bad :
       {"\0"s, "\n"s, "\t"s, "\x7f"s, "\u0085"s, "\u2028"s, "\u202e\u202c"s}) {
    EXPECT_FALSE(UserName::Parse("a" + bad + "b")) << testing::PrintToString(bad);
  }
}

TEST(Names, ANewOneHasOnlyCodePointsThatUnicodeHasAssigned) {
  for (const char* typed : {"a\U00040000", "\U000dfffd", "a\ufdd0b"}) {
    EXPECT_FALSE(UserName::Parse(typed)) << typed;
    EXPECT_EQ(NameKey(typed), typed) << "an old account with this name needs its key";
  }
}

TEST(Names, NormalizingLeavesInvalidUtf8Alone) {
  EXPECT_EQ(NormalizeNfc("a\xff"), "a\xff");
}

TEST(Names, NormalizingLeavesLongTextAloneSinceItWouldTakeQuadraticTime) {
  const std::string start(4093, 'x');
  EXPECT_EQ(NormalizeNfc(start + "e\u0301"), start + "\u00e9");
  EXPECT_EQ(NormalizeNfc(start + "xe\u0301"), start + "xe\u0301");
}

constexpr PageFile kForm = {"form.html", R"(<input value="{{name}}"><p>{{error}}</p>)"};

Markup FilledForm(const Markup& name, const Markup& error) {
  return Markup::Fill(kForm, {{"name", name}, {"error", error}});
}

TEST(Templates, TextCannotLeaveItsElementOrAttribute) {
  const std::string html = FilledForm("\"><b>", "<b>x</b>").html();
  EXPECT_THAT(html, HasSubstr("value=\"&quot;&gt;&lt;b&gt;\""));
  EXPECT_THAT(html, HasSubstr("&lt;b&gt;x&lt;/b&gt;"));
}

TEST(Templates, AValueIsNeverExpandedAgain) {
  const std::string html = FilledForm("{{error}}", "{{name}}").html();
  EXPECT_THAT(html, HasSubstr("value=\"{{error}}\""));
  EXPECT_THAT(html, HasSubstr(">{{name}}<"));
}

TEST(Templates, MarkupInsideMarkupIsNotEscapedTwice) {
  const Markup form = FilledForm("a&b", "");
  EXPECT_THAT(Layout().Page("Title", form).text, HasSubstr(form.html()));
}

TEST(Templates, AMissingValueOrAnOpenBraceIsAnErrorThatNamesTheFile) {
  using testing::ThrowsMessage;
  EXPECT_THAT([] { Markup::Fill(kForm); },
              ThrowsMessage<std::invalid_argument>("form.html needs a value for name"));
  const auto fill = [] { Markup::Fill({"a.html", "{{a"}, {{"a", ""}}); };
  EXPECT_THAT(fill, ThrowsMessage<std::invalid_argument>("a.html has a {{ with no }}"));
}

TEST(Templates, TheLayoutLinksOnlyToWhatWasAdded) {
  Layout layout;
  EXPECT_THAT(layout.Page("Title", "text").text, HasSubstr("<nav>\n  </nav>"));
  layout.AddLink("/board", "Q&A", "Ask here.");
  EXPECT_THAT(layout.ErrorPage(404, ""), HasSubstr(R"(<a href="/board">Q&amp;A</a>)"));
  EXPECT_THAT(layout.cards().html(), HasSubstr("Ask here."));
}

TEST(Templates, APageIsNotCachedAndRunsOnlyOurScripts) {
  const std::string fields = Layout().Page("Title", "text").fields;
  EXPECT_THAT(fields, HasSubstr("Cache-Control: no-store\r\n"));
  EXPECT_THAT(fields, HasSubstr("Content-Security-Policy: default-src 'self'"));
}

TEST(Templates, AnErrorPageGivesItsReasonAsText) {
  const std::string html = Layout().ErrorPage(404, "<why>");
  EXPECT_THAT(html, HasSubstr("Not Found"));
  EXPECT_THAT(html, HasSubstr("&lt;why&gt;"));
  EXPECT_THAT(html, Not(HasSubstr("{{")));
}

}  // namespace
}  // namespace web
