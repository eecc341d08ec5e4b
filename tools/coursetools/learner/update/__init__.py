"""Brings a learner's folder up to date when the course has changed since it was made."""

import sys
from dataclasses import replace

from coursetools.learner.changes import Changes
from coursetools.learner.code import Files, read_code, solutions
from coursetools.learner.cpp import UnbalancedError
from coursetools.learner.editor import FLAGS, editor_files
from coursetools.learner.folders import RECORD, Exercise, Record, passed_in, write_file
from coursetools.learner.testing import tests_on
from coursetools.learner.update import saving
from coursetools.learner.update.merge import NEW_TASK, Merge
from coursetools.learner.update.release import guess_record
from coursetools.learner.update.text import rename
from coursetools.learner.update.trial import merge_that_works
from coursetools.learner.update.versions import Versions
from coursetools.learner.workshop import BuildError, Work
from coursetools.project import CourseError
from coursetools.stages import paragraph, shown


def up_to_date(exercise: Exercise) -> Work:
    """Updates the folder if it needs that, and returns the code to build."""
    folder = exercise.folder
    with saving.locked(folder):
        if copy := saving.finish_interrupted(folder):
            _say(f"Finished an interrupted update. What was there is in {shown(copy)}.")
        while not _update(exercise):
            _say("A file was saved meanwhile, so the update starts again.")
        for name, text in editor_files(exercise.stage, folder).items():
            path = folder / name
            if not path.exists() or name == FLAGS and path.read_text() != text:
                write_file(path, text)
        return Work(exercise.stage, folder, exercise.code())


def _say(text: str) -> None:
    print(paragraph(text), file=sys.stderr, flush=True)


def _update(exercise: Exercise) -> bool:
    """Returns False, and changes nothing, if the learner edits the folder meanwhile."""
    folder, stage = exercise.folder, exercise.stage
    learners = read_code(folder)
    record = Record.read(folder) or guess_record(exercise, learners)
    today = replace(record, given=exercise.given, changes=Changes.of(stage))
    if record == today and (folder / RECORD).exists():
        return True
    if record == today:
        write_file(folder / RECORD, today.to_json())
        return True

    _say(f"The course has changed since {shown(folder)} was made. Carrying your code "
         "into today's files, which may need a build.")
    changes = today.changes.since(record.changes)
    try:
        versions = Versions(record.given, learners, exercise.given, changes)
    except UnbalancedError as error:
        raise CourseError(f"{shown(folder)}/{error}. Mend that and try again; "
                          "nothing was changed") from None
    rules = {rename(name, versions.renamed): rule
             for name, rule in changes.changed_rules.items() if not exercise.is_hunt}
    merge, set_aside = merge_that_works(exercise, versions, rules)
    files = merge.folder_files(exercise.handed_over)
    remarks = _remarks(exercise, merge, rules, set_aside)
    if _loses_the_fix(exercise, files):
        files = stage.code()
        remarks = ["You had mended this hunt, in code that the course has rewritten. "
                   "So the folder now has the course's own fix."]
    if read_code(folder) != learners:
        return False

    plan: saving.Plan = {name: None for name in learners if name not in files}
    plan |= {name: text for name, text in files.items() if text != learners.get(name)}
    if plan:
        copy = saving.keep_a_copy(folder)
        today = replace(today, earlier=copy.name)
        remarks.insert(0, f"Your folder as it was is kept whole in {shown(copy)}.")
    notes = record.notes | dict.fromkeys(merge.new_tasks, NEW_TASK) | set_aside
    notes |= {name: rules[name] for name in rules
              if name in merge.carried or name in merge.new_tasks}
    saving.save(folder, plan | {RECORD: replace(today, notes=notes).to_json()})
    for remark in remarks:
        _say(remark)
    print(file=sys.stderr, flush=True)
    return True


def _remarks(exercise: Exercise, merge: Merge, rules: dict[str, str],
             set_aside: dict[str, str]) -> list[str]:
    """About all but the tasks that are set aside, which `check` reports each time."""
    tasks, remarks = solutions(exercise.stage), []
    for name in dict.fromkeys(merge.left_behind):
        reason = rules.get(name, "The course has rewritten or removed it.")
        remarks.append(f"Your version of {name} is only in that copy. {reason}")
    if remarks and exercise.is_hunt:
        remarks.append("If your fix was there, please make it again in today's code.")
    for name, reason in set_aside.items():
        if name not in tasks and name in merge.carried:
            remarks.append(f"{name} is disabled. {reason}")
    for name in rules:
        if name in tasks and name in merge.carried and name not in set_aside:
            remarks.append(f"Your {name} is kept, but task {tasks[name].task} has a new "
                           f"rule. {rules[name]}")
    return remarks


def _loses_the_fix(exercise: Exercise, files: Files) -> bool:
    if not exercise.is_hunt or not passed_in(exercise.folder):
        return False
    work = Work(exercise.stage, exercise.folder, files)
    try:
        with tests_on(work, quiet=True) as tests:
            return bool(tests.run("*", slack=3).problem)
    except BuildError:
        return True
