"""What is sure is given in full, and the next few are named. Ties to code count beside words."""

import pytest
from support import context, import_rows


def adr(title, status="Accepted", more=""):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{title}, because it is safer. {more}\n"


def titles(records):
    return [each.title for each in records]


def commit(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    repo.commit()


@pytest.fixture
def cited(repo):
    files = {
        "docs/adr/0001-ledger.md": adr("The ledger is append-only"),
        "docs/adr/0002-mail.md": adr("Mail goes through an outbox"),
        "docs/adr/0003-kafka.md": adr("Events move to Kafka", "Proposed"),
        "src/pay/post.py": "# See ADR-1.\n",
        "src/pay/other.py": "pass\n",
        "src/web/page.py": "pass\n",
    }
    commit(repo, files)


def test_a_file_that_cites_an_adr_gets_it_and_its_neighbour_gets_the_title(lore, cited):
    for own in (lore.brief(paths=["src/pay/post.py"]), lore.brief("speed up src/pay/post.py")):
        assert (titles(own.records), own.also) == (["The ledger is append-only"], [])
    beside = lore.brief(paths=["src/pay/other.py"])
    assert (beside.records, titles(beside.also)) == ([], ["The ledger is append-only"])
    assert "append-only" in beside.text
    assert "safer" not in beside.text
    assert lore.brief(paths=["src/web/page.py"]).text == ""


def test_a_title_comes_once_in_a_window_and_the_record_can_still_follow(repo, lore, cited):
    def read(path):
        return context(repo.hook("PreToolUse", tool_name="Edit", tool_input={"file_path": str(repo.path / path)}))

    lore.brief()
    assert "append-only" in read("src/pay/other.py")
    assert read("src/pay/other.py") == ""
    assert "safer" in read("src/pay/post.py")
    repo.hook("SessionStart", source="compact")
    assert "append-only" in read("src/pay/other.py")


def test_a_proposed_adr_is_only_named_and_an_agents_proposal_is_not(repo, lore, agent, cited):
    agent.decide("Events move to Kafka at once", "Speed")
    repo.write("docs/adr/0004-more.md", adr("All Kafka events are signed"))
    brief = lore.brief("move the events to Kafka")
    assert (brief.records, titles(brief.also)) == ([], ["Events move to Kafka"])
    assert "(proposed, not in force)" in brief.text


def test_a_much_cited_adr_does_not_crowd_out_a_match_by_words(repo, lore, cited):
    commit(repo, {f"src/pay/part{n}.py": "# ADR-1\n" for n in range(40)})
    brief = lore.brief("send the mail through the outbox", paths=["src/pay/post.py"])
    assert titles(brief.records)[0] == "Mail goes through an outbox"
    assert lore.brief("rotate this picture").text == ""


def test_the_most_cited_rule_opens_a_brief_that_overflows(repo, lore, cited):
    import_rows(repo, [{"kind": "decision", "title": f"Newer rule {n}", "why": "So"} for n in range(40)])
    brief = lore.brief(budget=100)
    assert brief.omitted
    assert brief.records[0].title == "The ledger is append-only"


def test_a_files_own_adr_comes_before_those_that_its_whole_folder_cites(repo, lore, cited):
    files = {f"docs/adr/001{n}-wide.md": adr(f"Convention {n}") for n in range(6)}
    files |= {f"src/pay/part{n}.py": "# ADRs 10, 11, 12, 13, 14 and 15\n" for n in range(40)}
    commit(repo, files)
    for topic in (None, "speed this up"):
        assert titles(lore.brief(topic, paths=["src/pay/post.py"]).records) == ["The ledger is append-only"]


def test_a_bare_file_name_in_a_prompt_counts_if_one_file_has_it(repo, lore, cited):
    assert titles(lore.brief("speed up `post.py:3`").records) == ["The ledger is append-only"]
    commit(repo, {"src/web/post.py": "pass\n"})
    assert lore.brief("speed up post.py").text == ""
    assert titles(lore.brief("speed up pay/post.py").records) == ["The ledger is append-only"]


def test_a_tasks_brief_gives_first_what_its_files_cite(lore, cited):
    for task in (lore.task_add("Speed it up", paths=["src/pay/**"]), lore.task_add("Speed up post.py")):
        brief = lore.brief(task=task.id)
        assert titles(brief.records)[1:] == ["The ledger is append-only", "Mail goes through an outbox"]
        assert brief.text.count("Why:") == 1


def test_a_citation_of_a_superseded_adr_leads_to_its_successor(repo, lore, cited):
    old = adr("The ledger is append-only", "Superseded by [ADR-4](0004-edits.md)")
    commit(repo, {"docs/adr/0001-ledger.md": old, "docs/adr/0004-edits.md": adr("Entries can be corrected")})
    brief = lore.brief(paths=["src/pay/post.py"])
    assert titles(brief.records) == ["Entries can be corrected"]
    assert "(supersedes ADR-1, which src/pay/post.py still cites)" in brief.text
    new, old = lore.why("src/pay/post.py")
    assert (new.title, new.because) == (brief.records[0].title, f"it supersedes {old.id} (src/pay/post.py cites ADR-1)")


def test_titles_stay_within_the_budget(lore, cited):
    for budget in range(10, 200, 12):
        brief = lore.brief("mail outbox and Kafka events", paths=["src/pay/other.py"], budget=budget)
        assert len(brief.text.encode()) <= 4 * budget
        assert all(each.id in brief.text for each in brief.also)
    assert len(brief.also) == 2


def test_a_long_adr_is_not_given_for_everyday_words_that_it_holds_in_passing(repo, lore):
    padding = " ".join(f"clause{n}" for n in range(1500))
    commit(repo, {"docs/adr/0001-ledger.md": adr("The ledger is append-only", more=f"{padding} Show the last change.")})
    assert lore.brief("show the last change").records == []


@pytest.mark.parametrize("status", ["## Status\n\nAccepted", "**Status:** Accepted"])
def test_the_words_of_an_adrs_form_bring_up_no_adr(repo, lore, status):
    text = f"# Keep a changelog\n\n{status}\n\n## Context\n\nX\n\n## Decision\n\nBy hand.\n\n## Consequences\n\n"
    commit(repo, {"docs/adr/0001-changelog.md": text + "Reviewers grumble."})
    assert [lore.brief(prompt).text for prompt in ("accept", "status", "consequences")] == ["", "", ""]
    assert [each.title for each in lore.search("grumble")] == ["Keep a changelog"]


def test_of_two_equally_cited_adrs_the_one_that_more_neighbours_cite_is_named_first(repo, lore, cited):
    files = {f"src/pay/part{n}.py": "# ADR-2\n" for n in range(3)}
    commit(repo, files | {f"src/web/part{n}.py": "# ADR-1\n" for n in range(2)})
    assert titles(lore.brief(paths=["src/pay/other.py"]).also)[0] == "Mail goes through an outbox"
    assert titles(lore.brief(paths=["src/web/page.py"]).also) == ["The ledger is append-only"]


def test_a_note_that_matches_brings_no_title_of_a_rule_that_barely_does(lore):
    lore.decide("Mail goes through an outbox", "A crash must lose no invoice", cues=["smtp"])
    lore.note("The pdf invoice needs a warm font cache")
    brief = lore.brief("warm the font cache of the pdf exporter, so that the first invoice renders quickly")
    assert (titles(brief.records), brief.also) == (["The pdf invoice needs a warm font cache"], [])
