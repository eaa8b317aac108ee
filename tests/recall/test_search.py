import pytest
from support import Server, context, import_rows

FOUND = {
    "retries": "We retry each webhook",
    "normalisation": "Normalize before hashing",
    "getUserById": "get_user_by_id is cached",
    "invoice total": "invoiceTotal rounds down",
    "billing": "See src/billing/tax.py",
    "src/reports/pdf.ts": "Fonts load in src/reports/pdf.ts",
    "time zone": "The timezone comes from the profile",
    "cafe": "Le café ferme tôt",
    "C++": "The codec is in C++",
    "don't": "Don't squash merges",
    "multi-agent": "A multi-agent run needs worktrees",
    "a:b": "Keys look like a:b",
    "why?": "Say why in each commit",
    "50%": "Sample 50% of traces",
    "@team": "Ping @team first",
    "f(x": "f(x) is pure",
    "NOT": "Flags are NOT cached",
    "--force": "Push with --force only alone",
    "连接池": "数据库连接池必须限制大小",
    "连接": "数据库连接池必须限制大小",
    "接続": "データベース接続プールを制限する",
    "プール": "データベース接続プールを制限する",
    "연결": "데이터베이스 연결풀의 크기를 제한한다",
    "ПУЛ": "Ограничить пул соединений",
    "how do the xylophone fonts load?": "Fonts load in src/reports/pdf.ts",
}


def test_a_record_that_holds_the_word_is_found(repo, lore):
    import_rows(repo, [{"kind": "note", "title": title} for title in FOUND.values()])
    assert {query: next((hit.title for hit in lore.search(query)), None) for query in FOUND} == FOUND
    assert repo.titles("search", "--force") == ["Push with --force only alone"]


@pytest.mark.parametrize(
    "query", ['"', "*", "", "'; DROP TABLE records; --", "a AND (", "NEAR(a b)", "word " * 5000, "\ud800", "\0"]
)
def test_no_query_is_syntax(lore, query):
    lore.note("Unrelated")
    assert lore.search(query) == lore.brief(query).records == []


def test_the_whole_identifier_outranks_its_parts(lore):
    lore.note("The user id is in the session, and the user can get it")
    lore.note("Slow path\ngetUserById makes two queries")
    assert lore.search("getUserById")[0].title == "Slow path"


def test_relevance_works_for_the_first_record_and_when_all_share_the_words(repo, lore):
    first = lore.decide("Webhook retries back off", "The receiver rate-limits us")
    assert [each.id for each in lore.brief("Change the webhook retry delay").records] == [first.id]
    import_rows(
        repo, [{"kind": "note", "title": f"Incident {n}", "body": "A webhook retry ran late"} for n in range(60)]
    )
    special = lore.note("Webhook retry for Stripe is capped")
    assert lore.brief("webhook retry").records
    assert lore.search("stripe webhook retry")[0].id == special.id
    assert lore.brief("Centre the logo").text == ""


def test_a_match_on_a_superseded_decision_gives_its_successor(repo, lore):
    a = lore.decide("Queue jobs with Celery", "Celery is well known")
    b = lore.decide("Use a broker", "Simple", supersedes=a.id)
    c = lore.decide("Keep work in Postgres", "One transaction", supersedes=b.id)
    assert [hit.id for hit in lore.search("celery", limit=1)] == [each.id for each in lore.list()] == [c.id]
    assert [each.id for each in lore.brief("add a celery queue").records] == [c.id]
    assert "Celery" not in context(repo.hook("SessionStart"))
    assert [(hit.status, hit.superseded_by) for hit in lore.search("celery", all=True)] == [("superseded", [b.id])]
    assert "status: superseded" in repo.read(a.file)
    with Server(repo.path) as server:
        assert c.id in server.call("search", query="celery", limit=1)
        assert f"superseded by {b.id}" in server.call("read", id=a.id)
    lore.reject(c.id)
    assert ([each.id for each in lore.list()], lore.inbox()) == ([b.id], [])


def test_a_proposal_supersedes_nothing_and_neither_does_a_lone_hint(repo, lore, agent):
    rule = lore.decide("Use npm", "It ships with Node")
    proposal = agent.decide("Use bun", "Speed", supersedes=rule.id)
    repo.write(rule.file, repo.read(rule.file).replace("status: accepted", "status: superseded"))
    assert [each.id for each in lore.brief().records] == [rule.id]
    assert {each.id for each in lore.inbox()} == {rule.id, proposal.id}
    lore.accept(proposal.id)
    assert ([each.id for each in lore.list()], lore.inbox()) == ([proposal.id], [])


def test_cycles_and_dead_links_are_reported_and_lift_nothing(repo, lore):
    links = {"aaaa": "bbbb", "bbbb": "aaaa", "cccc": "gone"}
    import_rows(
        repo,
        [{"kind": "decision", "id": new, "title": f"Rule {new}", "supersedes": [old]} for new, old in links.items()],
    )
    assert len(lore.search("rule")) == 3
    assert sorted(
        "circle" in each.message or each.message for each in lore.doctor().problems if "gone" not in each.message
    ) == [True, True]
    assert any("gone" in each.message for each in lore.doctor().problems)
