// Two rules of HTTP's grammar that the parsers need, and that are only detail.
// These functions keep no state, so any thread may call them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace web {

// Whether `text` is a name, an IPv4 address or an [IPv6] address, with or without a port.
bool IsHost(std::string_view text);

// The size that a chunk's first line gives, as in "1a" or "1a;name=value". Returns
// nothing if the line breaks the grammar of RFC 9112, section 7.1.
std::optional<uint64_t> ParseChunkSize(std::string_view line);

}  // namespace web
