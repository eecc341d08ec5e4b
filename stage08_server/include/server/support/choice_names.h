// The words that users type for each choice, in the order of its enum's values.
#pragma once

#include <string_view>

namespace web {

inline constexpr std::string_view kModelNames[] = {"loops", "pool", "proactor"};
inline constexpr std::string_view kTriggerNames[] = {"lt", "et"};
inline constexpr std::string_view kFileIoNames[] = {"auto", "mmap"};
inline constexpr std::string_view kLogLevelNames[] = {"debug", "info", "warn", "error",
                                                      "off"};

}  // namespace web
