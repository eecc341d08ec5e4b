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

}  // namespace web
