"""Pretrained models by name, from a stand-in for Hugging Face on this machine."""

import hashlib
import http.server
import json
import shutil
import threading

import pytest
from huggingface_hub import constants, file_download

from launch import UserError
from launch.pretrained.hub import model_file, revision_of
from tests.launch.tasks.text import encoders

OLD, NEW = "a" * 40, "b" * 40


class Hub(http.server.BaseHTTPRequestHandler):
    """Serves MODEL/COMMIT/FILE under the server's folder. The last commit is `main`."""

    def do_HEAD(self):
        name, _, rest = self.path[1:].partition("/resolve/")
        revision, file = rest.split("/")
        model = self.server.folder / name
        commit = max(model.glob("*"), default=model) if revision == "main" else model / revision
        if name == "owner/busy":
            return self.refuse(418, "")
        if name == "owner/gated":
            return self.refuse(403, "GatedRepo")
        for path, kind in (model, "Repo"), (commit, "Revision"), (commit / file, "Entry"):
            if not path.exists():
                return self.refuse(404, f"{kind}NotFound")
        content = (commit / file).read_bytes()
        self.send_response(200)
        self.send_header("X-Repo-Commit", commit.name)
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("Content-Length", len(content))
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD() or b"")

    def refuse(self, status, code):
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("Content-Length", 0)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder = tmp_path / "hub"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        for module in constants, file_download:  # older releases copy it on import
            monkeypatch.setattr(module, "HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.chdir(tmp_path)
        encoders.save(server.folder / "owner/bert" / OLD)
        yield server.folder
        server.shutdown()


def test_a_presets_model_is_pinned_and_any_other_is_the_latest(hub):
    pinned = "e2da8e2f811d1448a5b465c236feacd80ffbac7b"
    for commit in pinned, "f" * 40:
        encoders.save(hub / "FacebookAI/roberta-base" / commit)
    encoders.save(hub / "owner/bert" / NEW)
    for name, commit in ("FacebookAI/roberta-base", pinned), ("owner/bert", NEW):
        assert revision_of(name, model_file(name, "--flag")) == commit


@pytest.mark.long
@pytest.mark.parametrize("section", ["encoder", "vectors"])
def test_a_model_outlasts_a_change_upstream(hub, tree, tmp_path, section):
    (tmp_path / "a.csv").write_text(
        "text,label\n" + "".join(f"good {n},x\nbad {n},y\n" for n in range(20))
    )
    train = "train", "--config=text/smoke", "--workdir=run", "--data=a.csv"
    train += f"--config.{section}.source=owner/bert", "--config.method=mean"
    assert tree(*train, "--config.steps=1").status == 0
    vocabulary = json.loads((tmp_path / "run/run.json").read_text())["vocabulary"]
    assert vocabulary["revisions"] == {"owner/bert": OLD}
    encoders.save(hub / "owner/bert" / NEW, seed=1)
    for words in (*train, "--config.steps=2"), ("parse", "--model=run", "good film"):
        shutil.rmtree(tmp_path / "cache")  # as on a new installation
        assert tree(*words).status == 0


@pytest.mark.parametrize(
    ("name", "revision", "phrase"),
    [
        ("models/my--bert", "", "models/my--bert: no such file$"),
        ("a/b/c", "", "a/b/c: no such file$"),
        ("owner/bret", "", "no such model on Hugging Face"),
        ("owner/gated", "", "is gated"),
        ("owner/busy", "", "answered 418"),
        ("owner/bert", NEW, f"no longer has its revision {NEW}"),
        ("owner/bert", "", r"has no tokenizer\.json.*AutoTokenizer"),
        (f"hub/owner/bert/{OLD}", "", r"tokenizer\.json: no such file.*AutoTokenizer"),
    ],
)
def test_each_failure_is_named(hub, name, revision, phrase):
    (hub / "owner/bert" / OLD / "tokenizer.json").unlink()
    with pytest.raises(UserError, match=phrase):
        model_file(name, "--flag", "tokenizer.json", revision)


def test_offline_only_the_cache_serves(hub, python):
    held = model_file("owner/bert", "--flag")
    # In a process of its own, since older releases read the variable only once.
    program = f"""
from launch.pretrained.hub import model_file
print(model_file("owner/bert", "--flag", revision="{OLD}"))
model_file("owner/bert", "--flag", "config.json")
"""
    stand_in = {"HF_HUB_CACHE": constants.HF_HUB_CACHE, "HF_ENDPOINT": constants.ENDPOINT}
    done = python("-c", program, HF_HUB_OFFLINE="1", **stand_in)
    assert done.out == f"{held}\n"
    refusal = "UserError: owner/bert: its config.json is not in the cache"
    assert f"{refusal}, and HF_HUB_OFFLINE is set" in done.err


def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(UserError, match="cannot be saved"):
        model_file("owner/bert", "--flag")
