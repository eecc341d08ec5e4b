#include "http/files/file_response.h"

#include <fmt/format.h>

#include "http/support/http_date.h"
#include "http/support/text.h"

namespace web {

using namespace std::literals;

namespace {

enum class Comparison { kStrong, kWeak };  // A weak one also accepts W/"tag".

bool TagListMatches(std::string_view list, const File* file, Comparison comparison) {
  if (file == nullptr) return false;
  if (list == "*") return true;
  while (!list.empty()) {
    std::string_view tag = Trim(TakeUntil(list, ','));
    if (comparison == Comparison::kWeak && tag.starts_with("W/")) tag.remove_prefix(2);
    if (tag == file->etag) return true;
  }
  return false;
}

bool OnlyReads(const Request& request) {
  return request.method == "GET"sv || request.method == "HEAD"sv;
}

std::optional<time_t> DateField(const Request& request, std::string_view name) {
  const std::optional<std::string> text = request.fields.Get(name);
  return text ? ParseHttpDate(*text) : std::nullopt;
}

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
  if (version && *version != file.etag) return std::nullopt;
  return ParseRange(*range, file.bytes.size);
}

}  // namespace

int CheckPreconditions(const Request& request, const File* file) {
  // In each pair the tag is exact, so the date counts only when there is no tag.
  if (const auto tags = request.fields.Get("If-Match")) {
    if (!TagListMatches(*tags, file, Comparison::kStrong)) return 412;
  } else if (const auto date = DateField(request, "If-Unmodified-Since")) {
    if (file && file->modified > *date) return 412;
  }
  const bool only_reads = OnlyReads(request);
  if (const auto tags = request.fields.Get("If-None-Match")) {
    if (TagListMatches(*tags, file, Comparison::kWeak)) return only_reads ? 304 : 412;
  } else if (const auto date = DateField(request, "If-Modified-Since")) {
    if (only_reads && file && file->modified <= *date) return 304;
  }
  return 200;
}

Response CheckUntaggedPage(const Request& request, Response response) {
  if (response.status != 200 || !OnlyReads(request) ||
      response.fields.find("ETag: ") != std::string::npos) {
    return response;
  }
  if (request.fields.Get("If-Match").value_or("*") != "*") {
    return Response::Error(412, "This page has no tag to match.");
  }
  if (request.fields.Get("If-None-Match") == "*") response.status = 304;
  return response;
}

Response RespondWithFile(const Request& request, const File& file) {
  const int status = CheckPreconditions(request, &file);
  if (status == 304) return {304, file.validators};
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
