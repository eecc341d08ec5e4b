"""What has changed in a stage, as far as a learner's code must know: changes/*.json.

Entries are only ever added. A folder's record lists those that it has seen.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path

from coursetools.stages import Stage

FOLDER = Path(__file__).with_name("changes")


def _unseen(entries: dict[str, str], seen: dict[str, str]) -> dict[str, str]:
    return {key: value for key, value in entries.items() if seen.get(key) != value}


@dataclass(frozen=True)
class Changes:
    renamed: dict[str, str] = field(default_factory=dict)
    changed_rules: dict[str, str] = field(default_factory=dict)  # By the old name.
    renamed_earlier: dict[str, str] = field(default_factory=dict)  # In earlier stages.

    @staticmethod
    def of(stage: Stage) -> "Changes":
        changes = Changes()
        for path in sorted(FOLDER.glob("*.json")):
            for name, entries in json.loads(path.read_text()).items():
                if name == stage.name:
                    changes.renamed.update(entries.get("renamed", {}))
                    changes.changed_rules.update(entries.get("changed_rules", {}))
                elif name < stage.name:
                    changes.renamed_earlier.update(entries.get("renamed", {}))
        return changes

    def since(self, seen: "Changes") -> "Changes":
        return Changes(_unseen(self.renamed, seen.renamed),
                       _unseen(self.changed_rules, seen.changed_rules),
                       _unseen(self.renamed_earlier, seen.renamed_earlier))
