"""The page in real Chromium."""

import re
import shutil
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import serving

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
SENTENCE = "나는 어제 도서관에서 책을 읽었다."
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, server):
    """Whatever a test does, nothing is thrown, blocked, fetched from elsewhere or put in a URL."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults, urls = context.new_page(), [], []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda request: urls.append(request.url))
    page.goto(server.url)
    yield page
    context.close()
    assert not faults
    assert all(re.fullmatch(r"(blob:)?http://127\.0\.0\.1:\d+/[\w./-]*", url) for url in urls)


def enter(page, text, expected):
    page.get_by_label("Korean", exact=True).fill(text)
    expect(page.locator("#output")).to_contain_text(re.compile(expected, re.IGNORECASE))


def brightest(page, selector):
    script = (
        "words => words.map(word => [+word.style.getPropertyValue('--link'), word.textContent])"
    )
    return max(page.locator(f"{selector} .word").evaluate_all(script))[1]


def test_words_light_up_their_links_by_pointer_and_by_keyboard(page):
    enter(page, SENTENCE, "library")
    page.locator("#output .word", has_text="library").hover()
    assert brightest(page, "#mirror") == brightest(page, "#linked-source") == "도서관에서"
    page.locator("#mirror .word").last.hover(force=True)
    assert brightest(page, "#output") == "read"
    page.locator("#linked-source .word").first.focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator(":focus")).to_have_text("책을")
    assert re.match("a$|the$|book", brightest(page, "#output"))


def test_the_heatmap_follows_its_controls_and_downloads(page, server):
    enter(page, f"감사합니다. {SENTENCE}", "library")
    page.locator(".sentence").last.click()
    matrix = server.translate(SENTENCE, decoding="attention")["sentences"][0]["attention"]
    expect(page.locator(".cell")).to_have_count(5 * len(matrix["target_tokens"]))
    page.locator(".cell").nth(1).hover()
    expect(page.locator("#value")).to_contain_text(f"어제: {matrix['weights'][0][1]:.1f}"[:-1])
    page.locator("#heatmap").press("ArrowRight")
    expect(page.locator("#value")).to_contain_text("← 도서관에서")

    page.get_by_label("Level").select_option("morpheme")
    expect(page.locator("#heatmap text", has_text=re.compile("^에서$"))).to_be_visible()
    before = page.locator("#heatmap").text_content()
    page.locator("#head").select_option("5")
    expect(page.locator("#heatmap")).not_to_have_text(before)
    with page.expect_download() as download:
        page.get_by_text("Download SVG").click()
    assert "도서관" in ElementTree.parse(download.value.path()).getroot().itertext()


def test_examples_copy_alternatives_comparison_and_glossary(page):
    page.get_by_role("button", name="언어가 좋습니다.").click()
    expect(page.locator("#compare dt")).to_contain_text(
        ["Transformer", "LSTM ·", "LSTM with attention"]
    )
    expect(page.locator("#compare dd").last).to_have_text("I like languages.")
    page.get_by_text("Alternatives").click()
    expect(page.locator("#alternatives li").nth(2)).to_be_visible()
    page.get_by_role("button", name="Copy").click()
    assert (
        page.evaluate("() => navigator.clipboard.readText()")
        == page.locator("#output").inner_text()
    )
    page.get_by_text("Glossary").click()
    page.locator("#glossary").fill("도서관 = Bodleian")
    enter(page, SENTENCE, "Bodleian")
    page.locator("#glossary").fill("도서관")
    expect(page.get_by_role("alert")).to_contain_text("line 1 of the glossary")


def test_only_a_doubtful_sentence_is_marked(page):
    enter(page, "감사합니다.\n얄라셩 궂은비 휘뚜루 갈무리 쭉정이 너나들이 시나브로 몽니", "thank")
    expect(page.locator(".sentence")).to_have_class(
        [re.compile("^(?!.*unsure)"), re.compile("unsure")]
    )


def test_a_late_reply_never_replaces_a_newer_one(page):
    held = []
    page.route("**/translate", lambda route: route.continue_() if held else held.append(route))
    with page.expect_request("**/translate"):
        page.locator("#source").fill("감사합니다.")
    enter(page, SENTENCE, "library")
    held[0].continue_()
    page.wait_for_timeout(1000)
    expect(page.locator("#output")).to_contain_text("library")


def test_composition_is_not_disturbed(page):
    page.locator("#source").focus()
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.insertText", {"text": "도서"})
    for syllable in ("과", "관"):
        with page.expect_response("**/translate"):
            keyboard.send(
                "Input.imeSetComposition",
                {"text": syllable, "selectionStart": 1, "selectionEnd": 1},
            )
    expect(page.locator("#output")).to_contain_text(re.compile("library", re.IGNORECASE))
    expect(page.locator("#source")).to_have_value("도서관")


def test_markup_stays_text_and_a_phone_does_not_scroll_sideways(page, server):
    page.set_viewport_size({"width": 360, "height": 740})
    enter(
        page,
        f"👍 <img src=x onerror=alert(1)>를 https://a.kr/{'x' * 80}에서 봤다. 👍",
        "<img src=x",
    )
    expect(page.locator(".cell").first).to_be_visible()
    assert page.locator("main img").count() == 0
    assert page.evaluate("() => document.documentElement.scrollWidth") == 360
    assert "default-src 'none'" in server.get("/").headers["content-security-policy"]


def test_a_dropped_file_comes_back_translated_or_is_refused_in_words(page):
    def drop(name):
        script = """name => {
            const transfer = new DataTransfer();
            transfer.items.add(new File(["감사합니다."], name));
            return transfer;
        }"""
        page.dispatch_event("#drop", "drop", {"dataTransfer": page.evaluate_handle(script, name)})

    with page.expect_download() as download:
        drop("note.txt")
    assert download.value.suggested_filename == "note.en.txt"
    assert download.value.path().read_text().startswith("Thank")
    drop("note.pdf")
    expect(page.get_by_role("alert")).to_contain_text("Cannot translate .pdf files")


def test_the_key_is_asked_for_only_when_needed(page, tmp_path):
    expect(page.get_by_label("API key")).to_be_hidden()
    with serving(tmp_path, api_keys="sesame") as guarded:
        page.goto(guarded.url)
        page.get_by_label("API key").fill("sesame")
        enter(page, "감사합니다.", "thank")
    page.locator("#source").fill("우산")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


def test_the_docs_work_offline_and_their_example_runs(page, server):
    page.goto(f"{server.url}/docs")
    operation = page.locator(".opblock-post").first
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text("park")
