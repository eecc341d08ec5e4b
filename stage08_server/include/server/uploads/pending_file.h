// PendingFile is a file that is being written and that nobody can see yet. Commit() puts
// it in place in one step. Without Commit() it is deleted, and the old file stays whole.
//
// One thread at a time uses it. Its methods block, and a full disk is HttpError 507.
#pragma once

#include <filesystem>
#include <string_view>

#include "buffer/unique_fd.h"

namespace web {

class PendingFile {
 public:
  // `folder` must be on the same file system as the destination.
  explicit PendingFile(const std::filesystem::path& folder);
  ~PendingFile();

  void Write(std::string_view bytes);

  // If this returns, the file is stored. If it throws, `destination` has not changed.
  void Commit(const std::filesystem::path& destination);

 private:
  const std::filesystem::path temporary_;  // Its name just before the rename.
  UniqueFd file_;
  bool is_named_ = false;  // Whether `temporary_` exists.
};

}  // namespace web
