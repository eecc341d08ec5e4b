#include "http/request.h"

#include "http/http_error.h"
#include "http/support/text.h"

namespace web {

std::optional<std::string> Fields::Get(std::string_view name) const {
  const auto text = [this](Span span) {
    return std::string_view(head.data() + span.start, span.size);
  };
  std::optional<std::string> joined;
  for (const Field& field : list) {
    if (!EqualsIgnoringCase(text(field.name), name)) continue;
    if (joined) {
      joined->append(", ").append(text(field.value));
    } else {
      joined.emplace(text(field.value));
    }
  }
  return joined;
}

Form Request::ReadForm() const {
  const std::string field = fields.Get("Content-Type").value_or("");
  std::string_view rest = field;
  if (!EqualsIgnoringCase(Trim(TakeUntil(rest, ';')),
                          "application/x-www-form-urlencoded")) {
    throw HttpError(415, "Send the form as application/x-www-form-urlencoded.");
  }
  return DecodeForm(body);
}

std::optional<std::string> Request::Cookie(std::string_view name) const {
  std::string cookies = fields.Get("Cookie").value_or("");
  std::replace(cookies.begin(), cookies.end(), ',', ';');  // Where Get() joined two.
  for (std::string_view rest = cookies; !rest.empty();) {
    std::string_view cookie = TakeUntil(rest, ';');
    if (Trim(TakeUntil(cookie, '=')) == name) return std::string(Trim(cookie));
  }
  return std::nullopt;
}

bool Request::IsFromAnotherSite() const {
  const std::optional<std::string> origin = fields.Get("Origin");
  if (!origin) return false;  // Browsers send it with every POST, PUT and DELETE.
  // Behind a proxy we cannot tell which scheme the browser used, so either will do.
  // An origin leaves out its scheme's usual port, which Host may spell out.
  const auto matches = [&](const std::string& scheme, const std::string& usual_port) {
    return EqualsIgnoringCase(*origin, scheme + host) ||
           EqualsIgnoringCase(*origin + usual_port, scheme + host);
  };
  return !matches("http://", ":80") && !matches("https://", ":443");
}

std::string ClientAddress(const Request& request, const std::string& peer,
                          const std::string& trusted_proxy) {
  if (peer != trusted_proxy) return peer;
  // Our proxy added the last entry. The client can have made up any before it.
  const std::string chain = request.fields.Get("X-Forwarded-For").value_or("");
  const std::string_view last =
      Trim(std::string_view(chain).substr(chain.rfind(',') + 1));
  if (last.empty() || last.size() > 64) return peer;
  return std::string(last);
}

}  // namespace web
