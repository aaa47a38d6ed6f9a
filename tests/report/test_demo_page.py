import socket
import sys

import pytest
from support import PAIRS, TINY

import lattice_re
from lattice_re.inference.loading import pipeline_of
from lattice_re.report.demo_analysis import Analyser
from lattice_re.report.demo_server import serve

gradio = pytest.importorskip("gradio")
expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


def submit(page, text, names=None):
    page.get_by_label("Text").fill(text)
    if names is not None:
        page.get_by_label("Entity names").fill(names)
    page.get_by_role("button", name="Extract").click()


def test_markup_stays_text_from_pasting_to_attention(page, port, tokenizer, markup):
    model = lattice_re.create_model("lan", tokenizer, [f"{markup}甲", f"{markup}乙"], **TINY).eval()
    text = f"青禾科技收购{markup}。"
    with serve(Analyser(pipeline_of(model, "cpu"), {"青禾科技": markup}), port) as app:
        page.goto(app.local_url)
        submit(page, text, markup)
        expect(page.locator("#results mark")).to_have_text(["青禾科技", markup])
        expect(page.locator("#results small")).to_have_text([markup])
        expect(page.locator("#results .graph .label")).to_contain_text([markup, markup])
        expect(page.locator("#results tbody td:nth-child(2)")).to_contain_text([markup, markup])
        assert sorted(page.locator("#results tbody td:first-child").all_text_contents()) == [markup, "青禾科技"]

        expect(page.locator("#pair .word")).to_have_text(["青禾科技", "收购", "青禾", "科技"])
        assert "".join(page.locator("#pair .token").all_text_contents()) == text
        other_head = page.locator("#results tbody td:first-child").nth(1).text_content()
        page.get_by_label("Pair to look at").click()
        expect(page.get_by_role("option")).to_contain_text([markup, markup])
        assert page.locator("img[src=x], b, strong, .katex").count() == 0
        page.get_by_role("option").nth(1).click()
        expect(page.locator("#pair .token.first").first).to_have_text(other_head[0])

        submit(page, "字" * 2001)
        expect(page.locator("#results .error")).to_have_text("The text has 2,001 characters; the limit is 2,000.")
        expect(page.locator("#pair .token")).to_have_count(0)
        page.goto("about:blank")  # an open page would hold up the server's exit


def test_a_tagger_alone_shows_entities(page, port, saved):
    tagger, text = lattice_re.load_pipeline(saved["tagger"], device="cpu"), PAIRS[0]["text"]
    with serve(Analyser(tagger), port) as app:
        page.goto(app.local_url)
        submit(page, text)
        expect(page.locator("#results h2")).to_have_text(["Entities"])
        assert page.locator("#results mark").all_text_contents() == [x["text"] for x in tagger(text)] != []
        expect(page.get_by_label("Entity names")).to_be_hidden()
        page.goto("about:blank")


def test_the_command_stays_private_whatever_the_environment_says(cli, port, saved, monkeypatch, tmp_path):
    variables = {"SHARE": "True", "ANALYTICS_ENABLED": "True", "SERVER_NAME": "127.0.0.2", "ALLOWED_PATHS": tmp_path}
    for name, value in variables.items():
        monkeypatch.setenv(f"GRADIO_{name}", str(value))
    monkeypatch.setenv("http_proxy", "http://proxy.invalid")
    monkeypatch.setenv("no_proxy", "")
    tunnels, apps = [], []
    monkeypatch.setattr(gradio.networking, "setup_tunnel", lambda *args, **kwargs: tunnels.append(args))
    monkeypatch.setattr(gradio.Blocks, "block_thread", lambda app: apps.append(app))
    done = cli("demo", saved["aglstm"], "--port", port)
    assert (done.code, done.out) == (0, f"http://127.0.0.1:{port}/\n")
    [app] = apps
    assert app.server.config.host == "127.0.0.1"
    assert not (tunnels or app.share or app.analytics_enabled or app.allowed_paths)


def test_bad_options_give_one_line(cli, port, saved, monkeypatch):
    assert "between 1 and 65535" in cli("demo", saved["lan"], "--port", 70000).error()
    assert "between 0 and 1" in cli("demo", saved["lan"], "--threshold", 2).error()
    assert "is a tagger" in cli("demo", saved["tagger"], "--entities", saved["tagger"]).error()
    with socket.create_server(("127.0.0.1", port)):
        assert f"cannot listen on port {port}" in cli("demo", saved["lan"], "--port", port).error()
    monkeypatch.setitem(sys.modules, "gradio", None)
    assert "[demo]" in cli("demo", saved["lan"]).error()
