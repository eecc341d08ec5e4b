// HTTP's dates, such as "Sun, 06 Nov 1994 08:49:37 GMT". Any thread may call these.
#pragma once

#include <ctime>
#include <optional>
#include <string>

namespace web {

std::string FormatHttpDate(time_t time);

// Also reads the two older forms that RFC 9110 requires. Nothing, if `text` is no date.
std::optional<time_t> ParseHttpDate(const std::string& text);

}  // namespace web
