"""Make docs/demo.png. It needs the dev extra, and Chromium on PATH."""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

from lattice_re.cli.common import add_extraction_arguments, quiet_libraries
from lattice_re.inference.loading import load_pipeline
from lattice_re.report.demo_analysis import Analyser
from lattice_re.report.demo_server import serve

INVENTED_TEXT = "青禾科技宣布收购远川物流，交易将于年内完成。青禾科技携手北辰乳业共建研发中心。"
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", metavar="MODEL")
    add_extraction_arguments(parser, entities_required=False)
    parser.add_argument("--text", default=INVENTED_TEXT)
    parser.add_argument("--names", nargs="+", default=[], help="Entity names to type into the page.")
    parser.add_argument("--output", type=Path, default=Path(__file__).with_name("demo.png"))
    args = parser.parse_args()
    chromium = shutil.which("chromium") or parser.error("chromium is not on PATH")

    quiet_libraries()
    analyser = Analyser(load_pipeline(args.model), args.entities, args.threshold)
    with serve(analyser) as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET_BROWSER)
        page = browser.new_page(viewport={"width": 1280, "height": 600}, device_scale_factor=1.5)
        page.goto(app.local_url)
        page.get_by_label("Text").fill(args.text)
        if args.names:
            page.get_by_label("Entity names").fill("\n".join(args.names))
        page.get_by_role("button", name="Extract").click()
        page.locator("#results .lattice").wait_for()
        page.mouse.move(0, 0)
        page.screenshot(path=args.output, full_page=True, animations="disabled")


if __name__ == "__main__":
    main()
