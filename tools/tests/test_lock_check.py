"""tools/locks/check.sh must notice what it is for."""

import re
import subprocess

from coursetools.project import ROOT

SOURCE = """\
#include <condition_variable>
#include <mutex>

#include "log/guarded_by.h"

struct Counter {
  void Reset() REQUIRES(mutex_) { count_ = 0; }
  void WithGuard() { const std::lock_guard lock(mutex_); Reset(); }
  void WithWait() { std::unique_lock lock(mutex_); while (!count_) changed_.wait(lock); }

  int Reads() { return count_; }  // Wrong.
  void Calls() { Reset(); }  // Wrong.
  void TooLate() { std::unique_lock lock(mutex_); lock.unlock(); ++count_; }  // Wrong.
  void OtherMutex() { const std::lock_guard lock(other_); ++count_; }  // Wrong.
  void AfterScope() { { const std::lock_guard lock(mutex_); } ++count_; }  // Wrong.

  std::mutex mutex_, other_;
  std::condition_variable changed_;
  int count_ GUARDED_BY(mutex_) = 0;
};
"""


def test_it_reports_each_use_without_the_lock_and_no_other(tmp_path):
    file = tmp_path / "counter.cpp"
    file.write_text(SOURCE)
    run = subprocess.run(["bash", ROOT / "tools/locks/check.sh", file], text=True,
                         capture_output=True)
    reported = {int(line) for line in re.findall(r"cpp:(\d+):\d+: error", run.stderr)}
    assert run.returncode != 0
    assert reported == {number for number, line in enumerate(SOURCE.splitlines(), 1)
                        if line.endswith("// Wrong.")}, run.stderr
