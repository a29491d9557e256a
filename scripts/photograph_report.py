"""Take the README's picture of the report that `make demo` writes. Needs Chromium and pngquant on PATH."""

import shutil
import subprocess
from pathlib import Path

import typer
from playwright.sync_api import sync_playwright


def main(report: Path = Path("out/report.html"), picture: Path = Path("docs/report.png")) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 800}, device_scale_factor=1.5)
        page.goto(report.resolve().as_uri())
        page.get_by_role("navigation").get_by_text("Graph").click()
        page.locator("#details .fact", has_text="USED-FOR").first.click()
        page.mouse.move(0, 0)
        image = page.screenshot(animations="disabled")
    subprocess.run(["pngquant", "--force", "--nofs", "--output", picture, "-"], input=image, check=True)


if __name__ == "__main__":
    typer.run(main)
