"""The words that decision records use for their parts and their statuses, in several languages."""

import re
import unicodedata

_ROLES = {
    "status": "status, state, adr status, decision status, current status, status history, lifecycle, "
    "statut, estado, "
    "stato, etat, situacao, статус, 状态, 狀態, ステータス, 状態, 상태",
    "date": "date, decision date, date decided, decided on, date of decision, created, created on, created at, "
    "date created, creation date, timestamp, date accepted, accepted on, date proposed, proposed on, "
    "when, datum, fecha, data, dato, дата, 日期, 日付, 決定日, 作成日, 날짜",
    "author": "author, authors, deciders, decider, decision makers, decision maker, decided by, owner, owners, "
    "decision owner, proposed by, made by, who, autor, autoren, autores, auteur, auteurs, entscheider, "
    "decideurs, decisores, автор, 作者, 决策者, 決定者, 작성자",
    "tags": "tags, tag, keywords, labels, etiquetas, 标签, タグ",
    "supersedes": "supersedes, supercedes, replaces, obsoletes, ersetzt, remplace, reemplaza, substitui",
    "superseded_by": "superseded by, superceded by, supersededby, replaced by, obsoleted by, ersetzt durch, "
    "remplace par, remplacee par, reemplazado por, substituido por",
    "meta": "metadata, meta, header, info, links, related, related decisions, related adrs, relationships",
    "title": "title, titel, titre, titulo, 标题, タイトル",
    "summary": "summary, abstract, tl dr, tldr, y statement, description, overview, resumen, resumo, 概要, 摘要",
    "context": "context, context and problem statement, problem, problem statement, background, issue, "
    "question, kontext, kontext und problemstellung, contexte, contexto, contesto, hintergrund, контекст, "
    "背景, 上下文, コンテキスト, 文脈, 맥락, 배경, 컨텍스트",
    "decision": "decision, decisions, decision outcome, outcome, decision made, decision taken, final decision, "
    "decision statement, decision summary, proposed decision, decided, resolution, choice, chosen, chose, "
    "chosen option, chosen solution, chosen approach, chosen alternative, selected option, selected, "
    "what we decided, we decided, entscheidung, ergebnis der entscheidung, gewahlte option, decisao, "
    "decisione, besluit, beslissing, beslut, beslutning, decyzja, решение, 决策, 决定, 決策, 決定, "
    "決定事項, 決定内容, 意思決定, 决策结果, 결정, 결정 사항",
    "proposal": "what, proposal, solution, proposed solution, proposed design, proposed approach, "
    "recommendation, conclusion",
    "why": "why, rationale, reason, reasons, reasoning, justification, motivation, decision rationale, "
    "argument, begrundung, justificacion, justificativa, обоснование, 理由, 原因, 根拠, 근거, 이유",
    "options": "options, considered options, options considered, options evaluated, evaluated options, "
    "possible solutions, considered solutions, solutions considered, candidates, positions, optionen, "
    "betrachtete optionen, options envisagees, options considerees, opciones, opciones consideradas, "
    "opcoes, opcoes consideradas, варианты, рассмотренные варианты, 选项, 可选方案, 選択肢, 検討した選択肢",
    "alternatives": "alternatives, alternative, alternatives considered, alternative considered, "
    "considered alternatives, other options, other options considered, alternative approaches, "
    "alternative options, alternative solutions, alternatives evaluated, alternativen, "
    "betrachtete alternativen, alternativas, alternativas consideradas, alternatives envisagees, "
    "alternatives considerees, alternatieven, альтернативы, 备选方案, 替代方案, 代替案, 대안",
    "rejected": "rejected alternatives, alternatives rejected, rejected options, options rejected, ruled out, "
    "discarded options, discarded alternatives, options not chosen, alternatives considered and rejected, "
    "rejected approaches, verworfene alternativen, alternativas descartadas",
    "comparison": "pros and cons of the options, pros and cons of options, pros and cons of the alternatives, "
    "vor und nachteile der optionen",
    "consequences": "consequences, consequence, implications, impact, trade offs, tradeoffs, trade off, "
    "tradeoff, positive consequences, negative consequences, konsequenzen, consecuencias, consequencias, "
    "conseguenze, gevolgen, konsekvenser, konsekwencje, последствия, 后果, 影响, 結果, 影響, 결과",
    "other": "decision drivers, drivers, implementation, implementation details, references, notes, "
    "more information, confirmation, confidence, reversibility, risks, open questions, revisit, scope, "
    "review, review date, updated, last updated, technical story, consulted, informed",
}
ONE_LINE_ROLES = ("status", "date", "author", "tags", "supersedes", "superseded_by", "title")
OPTION_ROLES = ("options", "alternatives", "rejected", "comparison")

_STATUSES = {
    "superseded": r"super[sc]ee?ded|replaced|obsoleted by|ersetzt|abgelost|remplacee?|reemplazad[oa]|"
    r"sustituid[oa]|substituid[oa]|sostituit[oa]|vervangen|заменен[оа]?",
    "deprecated": r"deprecated|obsoleted?|retired|archived|outdated|reverted|reversed|revoked|inactive|expired|"
    r"rolled back|rescinded|repealed|overturned|overruled|undone|discontinued|sunset(?:ted)?|historical|"
    r"no longer \w+|veraltet|depreciee?|obsolet[oa]|deprecad[oa]|устарел[оа]?",
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed|dropped|discarded|denied|won t (?:do|fix)|"
    r"(?:not|never) (?:accepted|approved|adopted)|abgelehnt|verworfen|rejetee?|refusee?|rechazad[oa]|rejeitad[oa]|"
    r"rifiutat[oa]|afgewezen|отклонен[оа]?",
    "proposed": r"proposed|proposal|draft|pending|tbd|tbc|todo|on hold|wip|in progress|incomplete|open|review|"
    r"re ?opened|suspended|paused|under (?:review|discussion)|in review|"
    r"discussion|consideration|deferred|postponed|undecided|rfc|awaiting|not yet|to be|vorgeschlagen|entwurf|"
    r"proposee?|brouillon|propuest[oa]|borrador|propost[oa]|rascunho|voorgesteld|предложен[оа]?|черновик",
    "accepted": r"accepted|accept|approved|adopted|agreed|decided|executed|implemented|active|done|completed?|"
    r"final|finali[sz]ed|amended|confirmed|ratified|current|in effect|in force|in use|locked|shipped|"
    r"resolved|applied|akzeptiert|angenommen|beschlossen|entschieden|acceptee?|approuvee?|adoptee?|validee?|"
    r"aceptad[oa]|aprobad[oa]|aceit[oa]|aprovad[oa]|accettat[oa]|approvat[oa]|geaccepteerd|принят[оа]?",
}
# These scripts put no space between words.
_UNSPACED = {
    "superseded": "取代|替代|置換|置き換え|대체",
    "deprecated": "废弃|弃用|廃止|非推奨|폐기",
    "rejected": "拒绝|否决|却下|不採用|거부|기각",
    "proposed": "提议|提案|草案|草稿|待定|未承認|承認待ち|検討中|保留|제안",
    "accepted": "接受|采纳|批准|通过|承認|採用|採択|決定|승인|채택|수락",
}
_STATUS = "|".join(rf"(?P<{name}>\b(?:{words})\b|{_UNSPACED[name]})" for name, words in _STATUSES.items())
_ROLE_OF = {name: role for role, names in _ROLES.items() for name in names.split(", ")}
IN_PART = (
    r"(?i)\b(?:partly|partial(?:ly)?|in[- _]part|parts? of|portions?|sections?|aspects?|clauses?|teilweise|"
    r"partiellement|parcialmente)\b|§|部分|一部"
)


def fold(text: str) -> str:
    """Lower-case words, without Latin accents, punctuation or emoji."""
    if not text.isascii():
        text = re.sub("(?<=[a-zA-Z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def role_of(label: str) -> str:
    """The part of a record that a heading or a label names, or an empty string."""
    if len(label) > 80:
        return ""
    name = fold(re.sub(r"\([^()]*\)|（[^（）]*）|<!--.*|^\s*:\w+:|\{#.*", "", label).replace("&", " and "))
    name = re.sub(r"^(?:\d+ )*(?:the )?", "", name)
    if name in _ROLE_OF:
        return _ROLE_OF[name]
    # "Decision and rationale" is a decision.
    first, joined, rest = re.sub(r"\s*/\s*", " and ", name).partition(" and ")
    role = _ROLE_OF.get(first, "")
    return role if joined and (rest in _ROLE_OF or role in ("context", *OPTION_ROLES)) else ""


def statuses_in(text: str) -> list[tuple[int, int, str]]:
    """Each status that `text` names, with its start and end in the folded text."""
    return [(*match.span(), match.lastgroup or "") for match in re.finditer(_STATUS, fold(text))]


def is_status(text: str) -> bool:
    """Whether `text` is a status and nothing more."""
    return len(text) < 40 and bool(re.fullmatch(_STATUS, fold(text)))


def own_words(body: str) -> str:
    """A record's text without the headings and the status that every record has, which say nothing of its subject."""
    return "\n".join(line for line in body.split("\n") if not _is_form(line))


def _is_form(line: str) -> bool:
    label, _, value = line.partition(":")
    return is_status(line) or (bool(role_of(label)) and (not value.strip("*_ ") or is_status(value)))
