// The fields of a request that have a small syntax of their own.
#include "http/request.h"
#include "http/support/text.h"

namespace web {

std::vector<std::string> Request::Cookies(std::string_view name) const {
  std::vector<std::string> values;
  // Not fields.Get(): it joins with a comma, which another app's cookie may hold.
  for (const Fields::Field& field : fields.list) {
    if (!EqualsIgnoringCase(fields.Text(field.name), "Cookie")) continue;
    for (std::string_view rest = fields.Text(field.value); !rest.empty();) {
      std::string_view cookie = TakeUntil(rest, ';');
      if (Trim(TakeUntil(cookie, '=')) == name) values.emplace_back(Trim(cookie));
    }
  }
  return values;
}

std::optional<std::string> Request::Cookie(std::string_view name) const {
  std::vector<std::string> values = Cookies(name);
  if (values.empty()) return std::nullopt;
  return std::move(values.front());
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
