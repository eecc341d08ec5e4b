#include "http/router.h"

#include <gmock/gmock.h>

#include "requests.h"

namespace web {
namespace {

using testing::HasSubstr;

class Routing : public testing::Test {
 protected:
  Routing() {
    Add("GET", "/page");
    Add("POST", "/page");
    Add("PUT", "/files/*");
    Add("GET", "/f*");
  }

  Response Ask(const std::string& method, const std::string& path,
               const FieldList& fields = {}) const {
    const Request request = MakeRequest(method, path, fields);
    const Route* const route = router_.Find(request);
    return route ? route->handler(request) : router_.AnswerUnrouted(request);
  }

 private:
  void Add(const std::string& method, const std::string& path) {
    router_.Add(method, path, [=](auto&) { return Response::Text(method + " " + path); });
  }

  Router router_;
};

TEST_F(Routing, GoesByMethodAndPath) {
  EXPECT_EQ(Ask("GET", "/page").text, "GET /page");
  EXPECT_EQ(Ask("POST", "/page").text, "POST /page");
}

TEST_F(Routing, APathWithoutAStarMustMatchWhole) {
  for (const char* path : {"/pag", "/pages", "/page/", "/Page"}) {
    EXPECT_EQ(Ask("GET", path).status, 404) << path;
  }
}

TEST_F(Routing, AStarMatchesAnyRest) {
  EXPECT_EQ(Ask("PUT", "/files/a/b").text, "PUT /files/*");
  EXPECT_EQ(Ask("GET", "/files").text, "GET /f*");
}

TEST_F(Routing, TheFirstPathThatMatchesOwnsEveryMethod) {
  EXPECT_EQ(Ask("GET", "/files/a").status, 405);
}

TEST_F(Routing, GetAlsoAnswersHead) { EXPECT_EQ(Ask("HEAD", "/page").text, "GET /page"); }

TEST_F(Routing, AnotherKnownMethodIs405WithAllow) {
  const Response response = Ask("DELETE", "/page");
  EXPECT_EQ(response.status, 405);
  EXPECT_THAT(response.fields, HasSubstr("Allow: GET, HEAD, POST, OPTIONS\r\n"));
}

TEST_F(Routing, OptionsListsTheMethods) {
  const Response response = Ask("OPTIONS", "/files/a");
  EXPECT_EQ(response.status, 200);
  EXPECT_THAT(response.fields, HasSubstr("Allow: PUT, OPTIONS\r\n"));
  EXPECT_EQ(Ask("OPTIONS", "*").status, 200);
}

TEST_F(Routing, AnUnknownMethodIs501) {
  EXPECT_EQ(Ask("BREW", "/page").status, 501);
  EXPECT_EQ(Ask("get", "/page").status, 501);
}

using Parameters = std::map<std::string, std::string>;

TEST(Patterns, AParameterMatchesOneWholeSegment) {
  const PathPattern pattern("/posts/:id/likes/:user");
  EXPECT_EQ(pattern.Parameters("/posts/7/likes/a b"),
            (Parameters{{"id", "7"}, {"user", "a b"}}));
  EXPECT_TRUE(pattern.Matches("/posts/:/likes/*"));
  for (const char* path : {"/posts/7/likes", "/posts/7/likes/", "/posts/7/likes/a/",
                           "/posts/7/8/likes/a", "/posts/likes/a", "/post/7/likes/a"}) {
    EXPECT_FALSE(pattern.Matches(path)) << path;
  }
}

TEST(Patterns, AStarMayFollowParameters) {
  const PathPattern pattern("/:user/*");
  EXPECT_EQ(pattern.Parameters("/ann/a/b"), (Parameters{{"user", "ann"}}));
  EXPECT_TRUE(pattern.Matches("/ann/"));
  EXPECT_FALSE(pattern.Matches("/ann"));
}

TEST(Patterns, OneThatIsNotUnderstoodThrowsAndIsNamed) {
  for (
      const char* pattern :
      {"",       "posts",         "/posts/{id}", "/posts/<id>", "/posts/:", "/posts/:id?",
       "/:a-:b", "/a:b",          "/:id/:id",    "/*/edit",     "/**",      "/*.html",
       "/:id*",  "/a?b=c",        "/a#b",        "/a//b",       "/a/../b",  "/a/.",
       "/a%20b", "/posts/(\\d+)", "/posts/[id]", "/posts/$id"}) {
    try {
      Router().Add("GET", pattern, [](auto&) { return Response{}; });
      ADD_FAILURE() << pattern << " was accepted";
    } catch (const std::invalid_argument& error) {
      EXPECT_THAT(error.what(), HasSubstr('"' + std::string(pattern) + '"'));
    }
  }
}

TEST(Patterns, AMethodThatNoRequestWouldReachThrows) {
  for (const char* method : {"get", "", "GET POST", "*", "HEAD"}) {
    EXPECT_THROW(Router().Add(method, "/", nullptr), std::invalid_argument) << method;
  }
}

TEST(Patterns, TheNamesOfParametersMayDifferBetweenMethods) {
  Router router;
  router.Add("GET", "/posts/:id", nullptr);
  const Route& remove = router.Add("DELETE", "/posts/:post", nullptr);
  EXPECT_EQ(router.Find(MakeRequest("DELETE", "/posts/7")), &remove);
}

TEST(Requests, AQueryIsDecodedAsAFormIs) {
  Request request;
  request.query = "q=a+b%26c&empty=&q=second";
  EXPECT_EQ(request.Query("q"), "a b&c");
  EXPECT_EQ(request.Query("empty"), "");
  EXPECT_EQ(request.Query("missing"), std::nullopt);
}

TEST(Requests, AskingForAMissingParameterOrAttachmentThrows) {
  Request request;
  request.Attach(7);
  EXPECT_EQ(request.Attached<int>(), 7);
  EXPECT_THROW(request.Attached<std::string>(), std::logic_error);
  EXPECT_THROW(request.Param("id"), std::logic_error);
}

TEST(Requests, AllCookiesOfOneNameComeInOrder) {
  const Request request = MakeRequest(
      "GET", "/", {{"Cookie", "id=1; other=a,id=9; id=2"}, {"cookie", "xid=8;id=3"}});
  EXPECT_THAT(request.Cookies("id"), testing::ElementsAre("1", "2", "3"));
  EXPECT_THAT(request.Cookies("none"), testing::IsEmpty());
}

TEST(StatusPhrases, EveryRegisteredStatusHasOne) {
  const std::pair<int, int> registered[] = {
      {100, 103}, {200, 208}, {226, 226}, {300, 305}, {307, 308}, {400, 417},
      {421, 426}, {428, 429}, {431, 431}, {451, 451}, {500, 508}, {510, 511}};
  for (const auto& [first, last] : registered) {
    for (int status = first; status <= last; ++status) {
      EXPECT_NE(StatusPhrase(status), "") << status;
    }
  }
  EXPECT_EQ(StatusPhrase(401), "Unauthorized");
}

TEST(ResponseFields, AValueCannotBreakOutOfItsLine) {
  EXPECT_THROW(Response::Redirect(303, "/\r\nSet-Cookie: a=b"), std::invalid_argument);
}

}  // namespace
}  // namespace web
