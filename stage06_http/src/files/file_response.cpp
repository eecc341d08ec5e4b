#include "http/files/file_response.h"

#include <fmt/format.h>

#include "http/support/text.h"

namespace web {

using namespace std::literals;

namespace {

struct Range {
  uint64_t begin;
  uint64_t end;  // One past the last byte.
};

// Task 8 [Ranges]: read "bytes=A-B", "bytes=A-" or "bytes=-N"; ignore anything else.
std::optional<Range> ParseRange(std::string_view text, uint64_t size) {
  if (!EqualsIgnoringCase(TakeUntil(text, '='), "bytes")) return std::nullopt;
  if (text.find('-') == std::string_view::npos) return std::nullopt;
  text = Trim(text);
  const std::string_view before_dash = TakeUntil(text, '-');
  const std::optional<uint64_t> first = ParseNumber(before_dash);
  const std::optional<uint64_t> last = ParseNumber(text);

  if (before_dash.empty() && last) return Range{size - std::min(*last, size), size};
  if (first && text.empty()) return Range{*first, size};
  if (first && last && *first <= *last) {
    return Range{*first, *last < size ? *last + 1 : size};
  }
  return std::nullopt;
}

std::optional<Range> WantedRange(const Request& request, const File& file) {
  const std::optional<std::string> range = request.fields.Get("Range");
  if (!range || request.method != "GET"sv || file.bytes.size == 0) return std::nullopt;
  // If-Range says: if this is no longer the version that I have a part of, send it all.
  // A date never matches, since a file can change twice in one second.
  const std::optional<std::string> version = request.fields.Get("If-Range");
  if (version && *version != file.validators.etag) return std::nullopt;
  return ParseRange(*range, file.bytes.size);
}

}  // namespace

Response RespondWithFile(const Request& request, const File& file) {
  const int status = CheckPreconditions(request, &file);
  if (status == 304) return {304, file.validators.fields};
  if (status == 412) {
    return Response::Error(412, "The file is not the version you asked for.");
  }

  Response response{.fields = file.fields, .file = file.bytes};
  const std::optional<Range> range = WantedRange(request, file);
  if (!range) return response;

  const uint64_t size = file.bytes.size;
  if (range->begin >= range->end) {
    return Response::Error(416, "The range lies outside the file.")
        .Add("Content-Range", fmt::format("bytes */{}", size));
  }
  response.status = 206;
  response.file.offset = range->begin;
  response.file.size = range->end - range->begin;
  response.Add("Content-Range",
               fmt::format("bytes {}-{}/{}", range->begin, range->end - 1, size));
  return response;
}

}  // namespace web
