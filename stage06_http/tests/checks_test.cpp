// The two checks that keep other sites' pages away from this server.
#include <gmock/gmock.h>

#include <stdexcept>

#include "http/support/checks/cross_site_check.h"
#include "http/support/checks/host_check.h"
#include "requests.h"

namespace web {
namespace {

using testing::HasSubstr;

int StatusOf(const std::optional<Response>& refusal) {
  return refusal ? refusal->status : kAccepted;
}

Request RequestFor(const std::string& host) {
  Request request = MakeRequest("GET", "/");
  request.host = host;
  return request;
}

TEST(HostChecks, PassNamesThatNoStrangerCanOwn) {
  for (const char* host :
       {"127.0.0.1", "192.168.1.5:8080", "[::1]", "[::ffff:1.2.3.4]:80", "laptop:8080",
        "localhost", "LOCALHOST.:80", "a.localhost", "a.b.LocalHost.:8080", ""}) {
    EXPECT_EQ(StatusOf(HostCheck()(RequestFor(host))), kAccepted) << host;
  }
}

TEST(HostChecks, RefuseEveryOtherName) {
  for (const char* host :
       {"other.example", "other.example.:80", "127.0.0.1.example", "1.2.3.4x",
        "localhost.example", "a.notlocalhost", "a.localhost.example:8080"}) {
    EXPECT_EQ(StatusOf(HostCheck()(RequestFor(host))), 421) << host;
  }
}

TEST(HostChecks, SayHowToAllowTheName) {
  const Response refusal = HostCheck()(RequestFor("a.example:8080")).value_or(Response{});
  EXPECT_THAT(refusal.error, testing::EndsWith("--allowed-host a.example"));
}

TEST(HostChecks, PassAnAddedNameInAnyCaseAndOnAnyPort) {
  const HostCheck check({"A.example", "*.b.example."});
  for (const char* host : {"a.EXAMPLE:81", "a.example.", "x.y.b.example", "localhost"}) {
    EXPECT_EQ(StatusOf(check(RequestFor(host))), kAccepted) << host;
  }
  for (const char* host : {"x.a.example", "xa.example", "b.example", "xb.example"}) {
    EXPECT_EQ(StatusOf(check(RequestFor(host))), 421) << host;
  }
  EXPECT_EQ(StatusOf(HostCheck({"*"})(RequestFor("other.example"))), kAccepted);
}

TEST(HostChecks, AnAddedNameThatCouldNeverMatchIsAnError) {
  for (const std::string name :
       {"", "a.example:80", "https://a.example", "*a.example", ".a.example", "a,b"}) {
    EXPECT_THAT([&] { HostCheck({name}); },
                testing::ThrowsMessage<std::invalid_argument>(HasSubstr("'" + name)));
  }
}

TEST(HostChecks, PassEveryNameFromTheTrustedProxy) {
  Request request = RequestFor("other.example");
  request.is_from_trusted_proxy = true;
  EXPECT_EQ(StatusOf(HostCheck()(request)), kAccepted);
}

int Send(const FieldList& fields, const std::string& method = "POST") {
  Request request = MakeRequest(method, "/", fields);
  request.host = "x";
  return StatusOf(RefuseCrossSite(request));
}

TEST(CrossSite, AProgramThatSendsNeitherFieldPasses) { EXPECT_EQ(Send({}), kAccepted); }

TEST(CrossSite, SecFetchSiteDecidesWhateverOriginSays) {
  for (const char* site : {"same-origin", "none"}) {
    EXPECT_EQ(Send({{"Sec-Fetch-Site", site}, {"Origin", "null"}}), kAccepted) << site;
  }
  for (const char* site : {"cross-site", "same-site", "unknown"}) {
    EXPECT_EQ(Send({{"Sec-Fetch-Site", site}, {"Origin", "http://x"}}), 403) << site;
    EXPECT_EQ(Send({{"Sec-Fetch-Site", site}}), 403) << site;
  }
}

TEST(CrossSite, OtherwiseOriginMustNameTheHostAndPort) {
  for (const char* own : {"http://x", "https://X"}) {
    EXPECT_EQ(Send({{"Origin", own}}), kAccepted) << own;
  }
  for (const char* other : {"http://y", "http://x:81", "http://x.y", "null", ""}) {
    EXPECT_EQ(Send({{"Origin", other}}), 403) << other;
  }
}

TEST(CrossSite, AnotherSiteMayOnlyRead) {
  const FieldList from_another_site = {{"Sec-Fetch-Site", "cross-site"}};
  for (const char* method : {"GET", "HEAD", "OPTIONS"}) {
    EXPECT_EQ(Send(from_another_site, method), kAccepted) << method;
  }
  for (const char* method : {"POST", "PUT", "DELETE", "PATCH"}) {
    EXPECT_EQ(Send(from_another_site, method), 403) << method;
  }
}

}  // namespace
}  // namespace web
