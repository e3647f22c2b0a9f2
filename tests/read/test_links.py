import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.scripted import pytorch_config
from triage.config import load_config
from triage.read.links import find_downloads, redact

SETTINGS = pytorch_config().playbook.downloads
seeded = settings(max_examples=400, derandomize=True, database=None, deadline=None)
FILE = "https://files.example.org/run/model.pt"


def redacted(body):
    return redact(body, SETTINGS).replace(SETTINGS.notice, "█")


@pytest.mark.parametrize(
    "address",
    [
        *(
            f"https://files.example.org/a{ending}"
            for ending in (".zip", ".pt", ".pth", ".pkl", ".safetensors", ".onnx", ".bin")
        ),
        "https://github.com/user-attachments/files/1/repro.zip",
        "HTTPS://FILES.EXAMPLE.ORG/A.PTH",
        "http://files.example.org:8080/a.pt?Expires=1&Signature=a%2Fb#top",
        "https://files.example.org/a%2Ept",
        "https://files.example.org/run_(1)/a.pt",
        "https://files.example.org/get?filename=a.zip",
        "https://files.example.org/bert模型.zip",
        "https://files.example.org/bob's.zip",
        "https://huggingface.co/a/b/raw/main/config.json",
        "ftp://files.example.org/a.bin",
        "www.example.org/a.zip",
        "https://drive.google.com/file/d/1a/view?usp=sharing",
        "drive.google.com/drive/folders/1a",
        "www.dropbox.com/s/a/b?dl=0",
        "https://1drv.ms/u/s!Ab",
        "we.tl/t-Ab",
        "mega.nz/#!Ab!Cd",
        "https://huggingface.co/lab/tagger/resolve/main/config.json",
        "hf.co/datasets/lab/set/tree/main",
        "https://huggingface.co/gpt2/blob/main/vocab.json",
        "https://download.pytorch.org.example.org/a.pth",
        "https://download.pytorch.org@files.example.org/a.pth",
        "https://files.example.org/download.pytorch.org/a.pth",
    ],
)
def test_1_5a_these_go(address):
    assert redacted(f"Get {address}, then run.") == "Get █, then run."


@pytest.mark.parametrize(
    "text",
    [
        'torch.load("model.pt")',
        "[the file](model.pt)",
        "https://www.exemplo.pt and https://exemplo.pt/ and www.exemplo.pt",
        "https://github.com/user-attachments/files/1/trace.txt https://files.example.org/run.log",
        "![shot](https://github.com/user-attachments/assets/3f1c)",
        "https://gist.github.com/someone/0a1b https://colab.research.google.com/drive/1a",
        "https://huggingface.co/docs/hub/tree/main https://huggingface.co/papers/2401.1 https://hf.co/lab/model.onnx",
        "https://drive.google.com.example.org/a https://notdropbox.com/s/a omega.nz/file/a",
        "https://download.pytorch.org/models/resnet18.pth",
        "I use dropbox.com for backups, see https://www.dropbox.com/.",
        "https://docs.pytorch.org/docs/stable/onnx.html#torch.onnx",
        "![plot](https://huggingface.co/datasets/a/b/resolve/main/a.png) https://docs.pytorch.org/tutorials/a.zip",
        "https://docs.example.org/search?q=torch.onnx",
        "https://www.dropbox.com/s/a/shot.PNG?raw=1 https://www.dropbox.com/s/a/run.log?dl=0",
        '![shot](https://drive.google.com/uc?id=1) <img width="9" src="https://1drv.ms/i/a">',
        "https://huggingface.co/a/b/blob/main/modeling.py#L10",
        "[logs](https://github.com/user-attachments/files/1/tlparse_out.zip)",
        "见https://example.org/issues/1里的model.pt报错",
    ],
)
def test_1_5a_these_stay(text):
    assert redacted(text) == text


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"a [the [best] weights]({FILE}).", "a █."),
        (f'a [w](<{FILE}> "A title") b', "a █ b"),
        (f"Look![w]({FILE})", "Look!█"),
        (f"[{FILE}]({FILE})", "█"),
        (f"[{FILE}](https://example.org/page)", "[█](https://example.org/page)"),
        (f"(see {FILE})!", "(see █)!"),
        (f"**{FILE}**; `{FILE}`; '{FILE}'", "**█**; `█`; '█'"),
        (f"<{FILE}>,", "█,"),
        (f"x <A class=b HREF='{FILE}'>the\n<b>file</b></a> y", "x █ y"),
        (f'<a href="https://example.org">{FILE}</a>', '<a href="https://example.org">█</a>'),
        (f"With [these][Data] and [data], not x[data] or [d][docs].\r\n\r\n[data]: {FILE} \"t\"\r\n",
         "With █ and █, not x[data] or [d][docs].\r\n\r\n█\r\n"),
        (f"```sh\r\nwget {FILE}\r\n```", "```sh\r\nwget █\r\n```"),
        (f"wget {FILE};python a.py; wget {FILE}&&ls", "wget █;python a.py; wget █&&ls"),
        (f"[w][1] `a = [1]`\n```\nb = [1]\n\nc = [1]\n```\nf([1])\n\n[1]: {FILE}",
         "█ `a = [1]`\n```\nb = [1]\n\nc = [1]\n```\nf([1])\n\n█"),
        (f"|{FILE}|{FILE},{FILE}|", "|█|█,█|"),
        (f"模型在{FILE}，谢谢", "模型在█，谢谢"),
        (f"请下载{FILE}然后运行main.py", "请下载█然后运行main.py"),
        ("在https://drive.google.com/file/d/a/view?usp=sharing加载后报错。", "在█加载后报错。"),
        ("https://we.tl/t-Abを読むとmodel.ptが落ちる", "█を読むとmodel.ptが落ちる"),
        ("https://we.tl/t-Ab—then run it🙂", "█—then run it🙂"),
        ("[模型](https://we.tl/模型)在此", "█在此"),
        (f"[rank0]: {FILE} loaded\n[rank0]: Traceback", "[rank0]: █ loaded\n[rank0]: Traceback"),
        (f"[rank0]: {FILE}\n[rank0]: Killed\n\nSee [rank0].", "[rank0]: █\n[rank0]: Killed\n\nSee [rank0]."),
        (f"Load [w][1]:\n\n    a = f(3, [1])\n\n[1]: {FILE}", "Load █:\n\n    a = f(3, [1])\n\n█"),
        (f"- [w]\r\n\r\n> [W]:\r\n> <{FILE}>\r\n", "- █\r\n\r\n> █\r\n"),
        (f"{{url: {FILE}}} {FILE}'s size, {FILE}...and wget {FILE}& ls", "{url: █} █'s size, █...and wget █& ls"),
        (f'print("{FILE}\\nnext")', 'print("█\\nnext")'),
        ('f"https://example.org/{run}/a&b.pt" we.tl/a?b=c.de&f=1', 'f"█" █'),
        ('[w](<https://example.org/my w.zip>) <a href="https://example.org/my w.zip">w</a>', "█ █"),
        ('[w](//example.org/w.zip) <a href="//example.org/w.zip">w</a> // w.zip', "█ █ // w.zip"),
        (f"a [w]({FILE} (A title)) b", "a █ b"),
        (f"See [w].\n```\n[w]: {FILE}\n```", "See [w].\n```\n[w]: █\n```"),
    ],
)  # fmt: skip
def test_1_5b_the_notice_takes_the_place_of_the_whole_link(body, expected):
    assert redacted(body) == expected


def test_a_character_reference_of_any_length_is_only_text():
    assert redacted(f"{FILE}?a&#{'9' * 5000} and &#{'9' * 5000}") == f"█ and &#{'9' * 5000}"


PIECES = [FILE, "we.tl/a", "https://example.org/a", "www.", "[", "]", "(", ")", "](", "<", ">", "<a href=", "</a>", '"']
PIECES += ["[a]", "[a]: ", " ", "\n", "\r\n", ".", ",", "!", "\\", "x", "İ", ".zip", "/", SETTINGS.notice]
bodies = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)


@seeded
@given(bodies)
def test_redaction_is_idempotent(body):
    once = redact(body, SETTINGS)
    assert redact(once, SETTINGS) == once


@seeded
@given(st.lists(st.text(st.characters(exclude_characters="/.[]<>()"), max_size=20), min_size=1, max_size=5), st.data())
def test_redaction_changes_nothing_but_links(texts, data):
    links = st.sampled_from([FILE, f"[a b]({FILE})", f"<{FILE}>", f'<a href="{FILE}">a</a>', "we.tl/t-1"])
    body = texts[0] + "".join(f" {data.draw(links)} {text}" for text in texts[1:])
    assert redact(body, SETTINGS) == f" {SETTINGS.notice} ".join(texts)


@seeded
@given(bodies)
def test_links_are_in_order_and_apart(body):
    edges = [edge for link in find_downloads(body, SETTINGS) for edge in (link.start, link.end)]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(body) for edge in edges)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"[repro.zip]({FILE}): crashes", "\\█: crashes"),
        (f"Files\r\n\r\n- {FILE}: crashes\r\n- {FILE}: hangs", "Files\r\n\r\n- \\█: crashes\r\n- \\█: hangs"),
        (f"[repro.zip]({FILE}): it crashes at once", "█: it crashes at once"),
        (f"See {FILE}: crashes", "See █: crashes"),
        (f"```\n{FILE}: crashes\n```", "```\n█: crashes\n```"),
    ],
)
def test_1_5b_the_notice_is_escaped_only_where_it_would_define_a_link(body, expected):
    assert redacted(body) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (f"Get {FILE},then run.", "Get █,then run."),
        (f"Get {FILE},v2 is fine.", "Get █,v2 is fine."),
        (f"Get {FILE}?dl=1,thanks!", "Get █,thanks!"),
        ("Get https://drive.google.com/file/d/1a/view,please.", "Get █,please."),
        ("Get https://drive.google.com/file/d/1a/view,python3 it.", "Get █,python3 it."),
        ("Get https://files.example.org/a,b/c,d.zip now.", "Get █ now."),
        (f"Get {FILE}?parts=1,2 now.", "Get █ now."),
        ("Get [it](https://drive.google.com/open?id=a,b) now.", "Get █ now."),
    ],
)
def test_1_5b_a_word_glued_on_with_a_comma_is_no_part_of_the_address(body, expected):
    assert redacted(body) == expected


def test_1_5b_the_notice_does_not_become_a_link_to_what_follows_it():
    settings = load_config().playbook.downloads
    assert MarkdownIt().renderInline(redact(f"[it]({FILE})(1MB)", settings)) == f"{settings.notice}(1MB)"
