"""Draw the first screen of the demo's report for the README. It needs Chromium on the PATH.

python -m benchmarks.demo_screenshot
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.processes import run

PICTURE = Path(__file__).parent.parent / "docs" / "figures" / "demo-report.png"
WIDTH = 1100


def main():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        run("demo", "comnivore", "demo", "--out", folder)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 900}, device_scale_factor=1.5)
        page.goto(Path(folder, "model-report.html").as_uri())
        first = page.locator("section").first.bounding_box()
        height = first["y"] + first["height"] + 24
        page.screenshot(path=PICTURE, clip={"x": 0, "y": 0, "width": WIDTH, "height": height})
    print(f"Wrote {PICTURE}: {PICTURE.stat().st_size // 1000} KB.")


if __name__ == "__main__":
    main()
