"""The record of a folder that has none, because version 1.0.0 wrote none.

The archive is the practice/ folder as that version made it, with every stage and hunt.
"""

import tarfile
from pathlib import Path

from coursetools.learner.changes import Changes
from coursetools.learner.code import Files, decode, is_cpp
from coursetools.learner.cpp import words_of
from coursetools.learner.folders import Exercise, Record

ARCHIVE = Path(__file__).with_name("made-by-1.0.0.tar.xz")


def files_in_archive(archive: Path, folder: Path) -> Files:
    files = {}
    with tarfile.open(archive) as entries:
        for entry in entries:
            name = Path(entry.name)
            if name.is_relative_to(folder) and (file := entries.extractfile(entry)):
                files[name.relative_to(folder)] = decode(file.read())
    return files


def _phrases(files: Files) -> set[tuple[Path, tuple[str, ...]]]:
    """Every run of five tokens, with its file."""
    return {(name, words[i:i + 5]) for name in files if is_cpp(name)
            for words in [words_of(files[name])] for i in range(len(words))}


def guess_record(exercise: Exercise, learners: Files) -> Record:
    """A newer folder loses its record if it is copied without its hidden files."""
    name = f"bugs/{exercise.folder.name}" if exercise.is_hunt else exercise.stage.name
    released = files_in_archive(ARCHIVE, Path(name))
    theirs = _phrases(learners)
    if len(theirs & _phrases(exercise.given)) > len(theirs & _phrases(released)):
        return Record(exercise.given, Changes.of(exercise.stage))
    return Record(released, Changes())
