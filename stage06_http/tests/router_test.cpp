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

TEST(ResponseFields, AValueCannotBreakOutOfItsLine) {
  EXPECT_THROW(Response::Redirect(303, "/\r\nSet-Cookie: a=b"), std::invalid_argument);
}

}  // namespace
}  // namespace web
