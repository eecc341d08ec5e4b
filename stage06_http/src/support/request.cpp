#include "http/request.h"

#include "http/http_error.h"
#include "http/support/text.h"

namespace web {

std::optional<std::string> Fields::Get(std::string_view name) const {
  std::optional<std::string> joined;
  for (const Field& field : list) {
    if (!EqualsIgnoringCase(Text(field.name), name)) continue;
    if (joined) {
      joined->append(", ").append(Text(field.value));
    } else {
      joined.emplace(Text(field.value));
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

const std::string& Request::Param(const std::string& name) const {
  const auto found = parameters.find(name);
  if (found == parameters.end()) throw std::logic_error("the route has no :" + name);
  return found->second;
}

std::optional<std::string> Request::Query(const std::string& name) const {
  Form form = DecodeForm(query);
  if (!form.contains(name)) return std::nullopt;
  return std::move(form[name]);
}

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
