"""Search by meaning, with a real model."""

import json
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from support import IN_CI, MACHINE, Server, context

from teamlore.errors import LoreError
from teamlore.recall import models

MODEL = "Xenova/all-MiniLM-L6-v2"
RULE = "Photos are shrunk on demand at the CDN"
PROMPT = "Generate smaller thumbnails for gallery pictures through the content delivery network"


@pytest.fixture(scope="module")
def model():
    pytest.importorskip("onnxruntime", reason="the semantic extra is not installed")
    files = ("onnx/model_quantized.onnx", "tokenizer.json")
    script = f"from teamlore.recall.models import _download as get; print([get({MODEL!r}, f) for f in {files}][-1])"
    done = subprocess.run([sys.executable, "-c", script], env=MACHINE, capture_output=True, text=True)
    if done.returncode:
        (pytest.fail if IN_CI else pytest.skip)(f"{MODEL} cannot be downloaded: {done.stderr[-200:]}")
    return Path(done.stdout.strip()).parent


@pytest.fixture
def rule(lore):
    lore.decide("Passwords are hashed with argon2", "It resists GPUs")
    return lore.decide(RULE, "Design keeps changing the image dimensions")


@pytest.mark.install
def test_one_command_gets_the_model_and_every_way_in_then_finds_by_meaning(repo, lore, model, rule):
    hub = {name: value for name, value in MACHINE.items() if re.search("(?i)^(HF|SSL|REQUESTS)_|_PROXY$", name)}
    repo.lore("semantic", env={**hub, "HF_HUB_CACHE": str(model.parents[2])})
    assert f'model = "{MODEL}"' in repo.read(".lore/config.toml")
    assert lore.search("resizing jpegs")[0].id == rule.id
    assert lore.search("resizing jpegs", explain=True)[0].explain.terms == []
    assert RULE in context(repo.hook("UserPromptSubmit", prompt=PROMPT, env={"HF_HUB_OFFLINE": "1"}))
    with Server(repo.path) as server:
        assert rule.id in server.call("search", query="resizing jpegs")
    assert lore.brief("Fix the typo in the changelog").records == []
    assert lore.doctor().semantic.ready
    lore.semantic(off=True)
    assert lore.search("resizing jpegs") == []


@pytest.mark.install
def test_only_changed_text_is_embedded_and_the_vectors_are_disposable(repo, lore, model, rule):
    embedded = lambda: repo.json("semantic", model)["embedded"]  # noqa: E731
    assert embedded() == 2
    (repo.path / ".lore/local/cache.db").unlink()
    assert embedded() == 0
    repo.write(rule.file, repo.read(rule.file).replace("keeps", "enjoys"))
    assert embedded() == 1
    next((repo.path / ".lore/local").glob("vectors-*.db")).write_bytes(b"ruined" * 500)
    assert repo.titles("search", "resizing jpegs")[0] == RULE
    assert "vectors" not in repo.status()


@pytest.mark.install
def test_a_conversation_is_searched_by_meaning_and_a_superseded_rule_gives_its_successor(repo, lore, model, rule):
    lore.import_(repo.write("../chat.jsonl", json.dumps({"role": "user", "content": "My puppy chewed the sofa"})))
    successor = lore.decide("Use the vendor's service", "Less to run", supersedes=rule.id)
    lore.semantic(str(model))
    assert lore.search("dog damaged furniture")[0].turn == 1
    assert lore.search("resizing jpegs")[0].id == successor.id


@pytest.mark.install
def test_without_a_usable_model_keywords_work_and_doctor_says_so(repo, lore, model, rule, tmp_path):
    repo.write(".lore/config.toml", f'format = 1\n[recall]\nmodel = "{MODEL}"\n')
    assert RULE in context(repo.hook("UserPromptSubmit", prompt="Shrink the photos at the CDN"))
    assert "Run `teamlore semantic`" in repo.lore("doctor").stdout

    copy = shutil.copytree(model, tmp_path / "model", ignore=shutil.ignore_patterns("model.onnx"))
    repo.lore("semantic", copy)
    (copy / "onnx/model_quantized.onnx").write_bytes(b"broken")
    assert repo.titles("search", "photos") == [RULE]
    assert "cannot be loaded" in repo.lore("doctor").stdout
    for name, said in ((tmp_path, "tokenizer.json"), ("./nowhere", "no folder")):
        assert said in repo.lore("semantic", name, code=1).stderr


@pytest.mark.parametrize(
    ("status", "code", "said"),
    [
        (404, "RepoNotFound", "no such model"),
        (404, "RevisionNotFound", "no revision 751bff"),
        (404, "EntryNotFound", "has no tokenizer.json"),
        (403, "GatedRepo", "gated"),
        (403, "", "status 403"),
    ],
)
def test_a_failed_download_of_the_pinned_revision_names_its_cause(store, tmp_path, monkeypatch, status, code, said):
    constants = pytest.importorskip("huggingface_hub.constants")
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        with pytest.raises(LoreError, match=said):
            models.fetch(store.place, MODEL)
        hub.shutdown()
    assert re.fullmatch(rf"/{MODEL}/resolve/[0-9a-f]{{40}}/tokenizer.json", asked[0])
