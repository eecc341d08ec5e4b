#include "http/support/http_date.h"

namespace web {

// The names of days and months are English as long as nobody calls setlocale().
constexpr const char* kDateFormat = "%a, %d %b %Y %H:%M:%S GMT";

std::string FormatHttpDate(time_t time) {
  tm parts{};
  gmtime_r(&time, &parts);
  char text[64];
  return {text, strftime(text, sizeof text, kDateFormat, &parts)};
}

std::optional<time_t> ParseHttpDate(const std::string& text) {
  for (const char* format :
       {kDateFormat, "%A, %d-%b-%y %H:%M:%S GMT", "%a %b %e %H:%M:%S %Y"}) {
    tm parts{};
    const char* const end = strptime(text.c_str(), format, &parts);
    // The first format would read a two-digit year as one in the first century.
    if (end != nullptr && *end == '\0' && parts.tm_year >= 0) return timegm(&parts);
  }
  return std::nullopt;
}

}  // namespace web
