"""One thing that a document names, and what the words around it say about whether it ought to exist."""

import re
from typing import Literal, NamedTuple

# These only ever lower a finding. No error rests on them.
_ABSENT_BEFORE = (
    r"\b(?:removed|deleted|dropped|retired|renamed|replace[ds]|formerly|previously|no longer|used to|obsolete"
    r"|deprecated|superseded|optional(?:ly)?)\b|删除|移除|廃止|削除"
    r"|\b(?:no|not|never|old|legacy|former|was|were|without|avoid|instead of|rather than|remove|delete|rename|if"
    r"|whether|unless)(?: (?:an?|the|any|use|using|in|at|separate|root|there|is|has|add|create|commit))*\W*$"
)
_ABSENT_AFTER = (
    r"^\W*(?:\w+\W+){0,4}?(?:removed|deleted|retired|renamed|replaced|no longer|deprecated|gone|moved|is now)\b"
    r"|\b(?:git-?ignored|untracked|not (?:yet|committed|tracked|exist)|n't exist|at runtime|planned|to be \w+ed"
    r"|(?:if|when) (?:\w+ ){0,2}(?:exists?|present|available|needed|missing)|create (?:it|one|if))\b"
    r"|\((?:optional|new|future|todo)|^\W*(?:exists?\b|optional\b(?! \w+ (?:are|is)\b))|删除|移除|廃止|削除"
)
_PAST_HEADING = (
    r"change ?log|\bhistory\b|recent (?:changes|updates)|ruled out|rejected|alternatives|^\W*v?\d+[.-]\d+[.-]\d"
)
_PLAN_HEADING = (
    r"\b(?:planned|proposed|future|roadmap|todo|new files|outputs?|generated|target|suggested|recommended)\b"
)
_SAMPLE_HEADING = r"\b(?:examples?|samples?|naming|adding|creating)\b|示例"
_ELSEWHERE = (
    r"\b(?:create[sd]?|writ(?:e|es|ten)|generat\w+|outputs?|produc(?:e|es|ed)|emits?|sav(?:e|es|ed)|stored|stores"
    r"|persist\w*|scaffold\w*|download\w*|install(?:s|ed)|cop(?:y|ies|ied)|propos\w+|planned|future|upstream|external"
    r"|branch(?:es)?|(?:sibling|other|another|separate|target|their|your|user'?s?) (?:repo\w*|projects?|app)"
    r"|in the (?!same|main|current|root)[\w-]+ repo)\b|~/|生成|保存|输出|出力|创建|作成"
)
_SAMPLE = (
    r"\b(?:e\.?g|ex|examples?|for instance|such as|like|samples?|nam(?:ed|ing)|\w+[ _-]?case|good|bad|wrong|will|would"
    r"|new)\b|\b(?:refer|cite|spell|format).{0,40} as\W*$|[❌✗例]|如：|예시"
)


class Mention(NamedTuple):
    # In a code span, in plain words, as a link or @import, as a command's argument, in a drawing, or as a script.
    form: Literal["code", "word", "link", "import", "argument", "entry", "script"]
    name: str
    line: int
    before: str = ""  # The words on either side of it, without other names.
    after: str = ""
    lead: str = ""  # What introduces its list or its fence.
    heading: str = ""
    subject: bool = False  # It is what a list item, a table row or a heading is about.
    tool: str = ""  # For a script: the words that run it, such as `npm run`.

    @property
    def is_in_words(self) -> bool:
        """It stands in a sentence, where nothing but the words say what it is for."""
        return self.form in ("code", "word") and not self.subject

    @property
    def wording(self) -> Literal["", "sample", "elsewhere", "absent"]:
        """`absent` says that it need not be there. `elsewhere` puts it in another place or time."""
        before, lead = (_sentences(text)[-1] for text in (self.before, self.lead))
        after, heading = _sentences(self.after)[0], self.heading.lower()
        if any(re.search(_ABSENT_BEFORE, text) for text in (before, lead)):
            return "absent"
        if re.search(_ABSENT_AFTER, after) or re.search(_PAST_HEADING, heading):
            return "absent"
        # "Create each handler in `api/`" takes the folder for granted, and a link or a script is there to be used.
        is_a_given_folder = self.name[-1] == "/" and before.endswith(" in ")
        is_used = is_a_given_folder or self.form in ("link", "import", "script", "argument")
        is_made = re.search(r"\b(?:generated|created|written|branch)\b", after) or re.search(_PLAN_HEADING, heading)
        if not is_used and (is_made or re.search(_ELSEWHERE, f"{lead} {before}")):
            return "elsewhere"
        return "sample" if re.search(_SAMPLE_HEADING, heading) or re.search(_SAMPLE, f"{lead} {before}") else ""


class Missing(NamedTuple):
    mention: Mention
    places: tuple[str, ...] = ()  # Where it would be.
    was: str = ""  # The path that git saw go.
    commit: str = ""  # The last that had it, if it is surely the one that was meant.


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bex)[.!;]\s+(?=\S)|。", re.sub(r"`[^`]*`|\*", "", text).lower())
