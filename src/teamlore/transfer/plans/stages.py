"""The order that a checklist lays down: spec-kit's `[P]`, cc-sdd's `(P)` and Kiro's waves."""

import json
import re
from collections.abc import Collection, Sequence
from contextlib import suppress

from teamlore.tasks.story import Story
from teamlore.text.markdown import Line
from teamlore.transfer.plans import fields


def in_sequence(stories: Sequence[Story], parallel: Sequence[str], optional: Collection[str]) -> list[Story]:
    """Each task follows those above it, but neighbours marked as parallel run together unless they share a file.

    `parallel` has, for each story, a name for the section that it may run in parallel in, or nothing.
    """
    found, earlier, stage = [], list[Story](), list[Story]()
    for story, section, last in zip(stories, parallel, ["", *parallel], strict=False):
        if not section or section != last:
            earlier, stage = stage or earlier, []
        sharing = [each for each in stage if set(each.paths) & set(story.paths)]
        found.append(story._replace(follows=tuple(each.key for each in (*earlier, *sharing))))
        stage += [] if story.key in optional else [story]
    return found


def in_waves(stories: Sequence[Story], lines: Sequence[Line], optional: Collection[str]) -> list[Story]:
    """A wave follows the one before, and a task in no wave follows those above it. None waits for an optional one."""
    needed = [each.key for each in stories if each.key not in optional]
    follows, earlier = dict[str, tuple[str, ...]](), tuple[str, ...]()
    for wave in (waves := _waves(lines)):
        members = [each.key for each in stories if wave & {each.key, each.key.rpartition(".")[0]}]
        follows = dict.fromkeys(members, earlier) | follows
        earlier = tuple(key for key in members if key in needed) or earlier
    found, above = [], list[str]()
    for story in stories:
        found.append(story._replace(follows=follows.get(story.key, tuple(above))) if waves else story)
        above += [story.key] * (story.key in needed)
    return found


def _waves(lines: Sequence[Line]) -> list[set[str]]:
    code = "\n".join(line.text for line in lines if line.is_code)
    with suppress(ValueError, RecursionError):
        if start := re.search(r'"waves"\s*:\s*(?=\[)', code):
            waves = json.JSONDecoder(parse_float=str).raw_decode(code, start.end())[0]
            held = (wave.get("tasks") if isinstance(wave, dict) else wave for wave in waves)
            return [set(map(fields.scalar, fields.items(each))) - {""} for each in held]
    return []
