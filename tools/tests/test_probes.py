"""Each stage removes the trouble that it claims to, and ./course diff shows it."""

import pytest
from coursetools.demos import public_api
from coursetools.demos.probes import run_probe

TROUBLES = {
    1: "the book has ['ada: hel', 'ada: one']",
    2: "0 of 100 were answered",
    3: "bob has no answer",
    4: "the book has []",
    5: "beside 8, no answer",
    6: "the answer is not HTTP: ERROR",
    7: "still open",
    8: "nobody logged in",
}


@pytest.mark.parametrize("stage", range(1, 9))
def test_the_stage_before_has_the_trouble(programs, stage):
    finding = run_probe(stage, programs / f"stage{stage - 1:02}_demo")
    assert finding.trouble and TROUBLES[stage] in finding.seen, finding


@pytest.mark.parametrize("stage", range(1, 9))
def test_the_stage_itself_does_not(programs, stage):
    finding = run_probe(stage, programs / f"stage{stage:02}_demo")
    assert not finding.trouble, finding


def test_diff_shows_files_api_demos_and_both_halves(learner, programs):
    learner.environment["COURSE_BUILD_DIR"] = str(programs.parent)
    output = learner.course("diff", 1)
    for part in ["src/buffer.cpp (", "TakeLine()", "--- stage01_buffer/chapter0.cpp",
                 "+  Buffer input;", "stage 00  TROUBLE", "stage 01  fine"]:
        assert part in output


@pytest.mark.parametrize("stages", [["0"], ["3", "3"], ["5", "2"]])
def test_diff_needs_an_earlier_stage_and_a_later(learner, stages):
    assert "an earlier stage and a later" in learner.course("diff", *stages, status=1)


def test_the_api_summary_has_only_what_is_public():
    header = """
enum class Colour { kRed };
class Pen {
  int hidden_;

 public:
  explicit Pen(int width);
  // Not(this).
  std::string Draw(int x,
                   std::function<void()> done) const { return Helper(x); }

 private:
  void Secret();
};
struct Options {
  int width = 1;
  std::function<void()> on_dry;
};
Pen& Lend(const char* to);
"""
    assert public_api.summary(header) == [
        "class Pen: Draw()", "struct Options: width, on_dry", "enum Colour, Lend()"]
