// PendingFile is a file that is being written and that nobody can see yet. Commit() puts
// it in place in one step. Without that it vanishes, and the old file stays whole.
//
// An upload owns it, and one thread at a time uses it. It blocks, and throws
// std::system_error.
#pragma once

#include <filesystem>
#include <string_view>

#include "buffer/unique_fd.h"

namespace web {

class PendingFile {
 public:
  // `scratch` is a folder on the same file system as the place that it will go to.
  explicit PendingFile(const std::filesystem::path& scratch);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  void Write(std::string_view bytes);

  // When this returns, the file survives a power cut.
  void Commit(const std::filesystem::path& destination);

  // Deletes what crashed runs left in `scratch`.
  static void Sweep(const std::filesystem::path& scratch);

 private:
  const std::filesystem::path temporary_;  // Its name on the way, if it has one.
  UniqueFd file_;
  bool is_named_ = false;
};

UniqueFd OpenFolder(const std::filesystem::path& folder);

// A new or deleted name is safe on disk only once its folder has been synced.
void SyncFolder(const std::filesystem::path& folder);

}  // namespace web
