// PathPattern says which paths a route answers. It never changes, so any thread may use
// it.
//
//     /posts        only that path
//     /posts/:id    any one segment in place of ":id", but not an empty one
//     /files/*      any path that starts with "/files/"
//
// It is compared with the decoded path, so write "/a b" and not "/a%20b".
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace web {

class PathPattern {
 public:
  // Throws std::invalid_argument, with the reason, if `text` is not such a pattern.
  explicit PathPattern(std::string text);

  bool Matches(std::string_view path) const {
    if (has_parameters()) return MatchSegments(path, nullptr);
    return is_prefix_ ? path.starts_with(shape_) : path == shape_;
  }

  bool has_parameters() const { return !names_.empty(); }

  // For "/posts/:id" and the path "/posts/7", this is {id: "7"}. The path must match.
  std::map<std::string, std::string> Parameters(std::string_view path) const;

  // Whether both match the same paths. The names of their parameters may differ.
  bool operator==(const PathPattern& other) const {
    return shape_ == other.shape_ && is_prefix_ == other.is_prefix_;
  }

 private:
  bool MatchSegments(std::string_view path, std::vector<std::string_view>* values) const;

  std::string shape_;  // The pattern without the names and the star: "/posts/:".
  bool is_prefix_ = false;
  std::vector<std::string> names_;
};

// Throws std::invalid_argument if no request could reach a route for `method`.
void CheckRouteMethod(std::string_view method);

}  // namespace web
